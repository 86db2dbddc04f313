package act_test

import (
	"image"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/ui"
)

func TestGTK4(t *testing.T) {
	r := start(t)
	app := r.Launch(t, "gnome-text-editor", "--standalone")
	lacks(t, r.shows(t, `button "Menu"`, "textbox"), "Gtk", "Adw", "EditorSourceView", "Could Not Open File")
	r.golden(t, "gtk4-editor")
	r.checkEditing(t, ui.Target{Role: "textbox"})
	menu := r.find(t, named("Menu"))

	if _, err := r.X.MoveResize(t.Context(), app.Window.ID, app.Window.Bounds.Sub(app.Window.Bounds.Min).Add(image.Pt(411, 97))); err != nil {
		t.Fatal(err)
	}
	r.reconnect(t)
	r.click(t, ui.Target{Ref: menu.Ref})
	r.shows(t, `menuitem "Preferences"`)
	r.golden(t, "gtk4-editor-menu")

	// The popover is open already, and lies where GTK does not say.
	r.menu(t, "Find/Replace")
	r.shows(t, `button "Close search"`)
	r.menu(t, "Menu", "Save As")
	r.shows(t, `dialog "Save As"`, `button "Cancel"`)
	r.set(t, named("Line Ending"), "Windows (CR+LF)")
	// The list of encodings is long, and this one is out of view.
	r.set(t, named("Character Encoding"), "Greek (ISO-8859-7)")
}
