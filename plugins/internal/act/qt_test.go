package act_test

import (
	"os"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

func TestQt(t *testing.T) {
	r := start(t)
	r.Launch(t, "featherpad", "--standalone")
	r.shows(t, `menuitem "File"`, `button "Save" disabled`, `tab "Untitled" selected`)
	r.golden(t, "qt5-editor")
	fails(t, errOf(r.reach(t, named("Save"))), `button "Save" is disabled`)
	r.checkEditing(t, ui.Target{Role: "textbox"})
	r.set(t, named("Match Case (F5)"), "true")

	r.menu(t, "Options", "Preferences")
	lacks(t, r.shows(t, `dialog "Preferences" modal`, `combobox "Tab position:" value="North"`), `spinbutton "Window Settings"`)
	r.golden(t, "qt5-preferences")
	r.set(t, named("Tab position"), "West")
	r.set(t, named("Close window on closing its last tab"), "true") // out of view
	r.click(t, named("Close"))
	poll.Until(t, "the settings to be saved", func() bool {
		saved, _ := os.ReadFile(r.Home + "/.config/featherpad/fp.conf")
		return strings.Contains(string(saved), "tabPosition=2") && strings.Contains(string(saved), "closeWithLastTab=true")
	})
}
