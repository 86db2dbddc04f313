package office

import "github.com/deskhost/deskhost/plugins/manifest"

// Needs is what both office plugins need in a desktop.
var Needs = []manifest.Need{
	{
		Check:  "command -v soffice",
		Advice: "LibreOffice is missing; install the packages libreoffice-writer, libreoffice-calc, libreoffice-impress and libreoffice-gtk3",
	},
	{Check: interpreter + " -I -c 'import uno'", Advice: errNoBinding.Error()},
}
