package serve

import (
	"os"
	"path/filepath"
)

// officeSettings switch off LibreOffice's greetings to a new user. Its tip of the
// day is a modal dialog that opens some seconds late, and takes what is being typed.
// Calc's AutoInput would turn a typed "apple" into the "Apple" of a cell above.
const officeSettings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay" oor:op="fuse"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion" oor:op="fuse"><value>99.9</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Input"><prop oor:name="AutoInput" oor:op="fuse"><value>false</value></prop></item>
</oor:items>
`

// gtkSettings switch animations off, so that an action is over once its outcome is drawn. Chromium and
// Firefox follow them too, and tell their pages that reduced motion is preferred.
const gtkSettings = "[Settings]\ngtk-enable-animations=false\n"

// furnish prepares a home in which every application will run for the first time.
// A mount may have put the user's own settings there, or made it read-only; it is then left as it is.
func furnish(home string) {
	config := filepath.Join(home, ".config")
	if os.Mkdir(config, 0o700) != nil {
		return
	}
	for name, settings := range map[string]string{
		"libreoffice/4/user/registrymodifications.xcu": officeSettings,
		"gtk-3.0/settings.ini":                         gtkSettings,
		"gtk-4.0/settings.ini":                         gtkSettings,
	} {
		if path := filepath.Join(config, name); os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = os.WriteFile(path, []byte(settings), 0o600)
		}
	}
}
