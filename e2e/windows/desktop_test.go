//go:build wine

package windows

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/form"
)

func TestNotepad(t *testing.T) {
	r := newRig(t).start(t, attached)
	r.openNotepad(t, "first.txt", "")
	const lines = hardText + "\n\tsecond line\n"
	Contains(t, r.act(t, "type_text", Args{"text": lines, "method": "keys"}), "as keys; verified by reading it back")
	Contains(t, r.act(t, "type_text", Args{"text": lines}), "by insertion; verified by reading it back")
	r.act(t, "select_text", Args{"text": "second", "occurrence": 2})
	r.act(t, "press_keys", Args{"keys": "ctrl+c"})
	Contains(t, r.look(t, "get_clipboard", nil), "second")
	r.act(t, "set_clipboard", Args{"text": "第三\n🙃"})
	r.act(t, "press_keys", Args{"keys": "ctrl+v End A shift+b ? é"})
	want := lines + hardText + "\n\t第三\n🙃 lineAB?é\n"
	Contains(t, r.look(t, "read_text", Args{"role": "textbox"}), want[:len(want)-1])

	// Closing it asks whether to save, in a dialog that blocks the window.
	Contains(t, r.act(t, "manage_window", Args{"op": "close"}), "dialog")
	r.Fail(t, "action__click", Args{"window": "first.txt", "role": "textbox"}, "covered by the modal dialog")
	r.act(t, "click", Args{"name": "Yes"})
	r.saved(t, "first.txt", bom+strings.ReplaceAll(want, "\n", "\r\n"))
	r.look(t, "wait_for", Args{"window": "first.txt", "gone": true})

	r.write(t, "second.txt", bom+"plain")
	Contains(t, r.act(t, "open", Args{"target": r.path("second.txt")}), "with notepad")
	r.act(t, "press_keys", Args{"keys": "alt+f a"})
	r.look(t, "wait_for", Args{"window": "Save As"})
	r.act(t, "set_value", Args{"name": "File name", "value": r.path("cöpy.txt")})
	r.act(t, "click", Args{"name": "Save", "role": "button"})
	r.saved(t, "cöpy.txt", bom+"plain")
}

func TestClassicControls(t *testing.T) {
	r := newRig(t).start(t, attached)
	r.openFixture(t, "classic")
	tree := r.look(t, "ui_detection", nil)
	Contains(t, tree, `textbox "Name"`, `combobox "Country"`, `value="Austria"`, `checkbox "Subscribe"`, `slider "Volume"`,
		`option "Entry 0"`, `columnheader "Size"`, `cell "101 KB"`, `treeitem "Fruit"`, `tab "Advanced"`, `"All is well"`, "more out of view")

	for _, c := range []struct{ name, value, recorded string }{
		{"Name", hardText, hardText},
		{"Password", "sécret", "sécret"},
		{"Country", "日本", "日本"},
		{"Font", "Sans", "Sans"},
		{"Font", "Mono", "Mono"},
		{"Subscribe", "true", "1"},
		{"Subscribe", "false", "0"},
		{"Express", "true", "1"},
		{"Volume", "42", "42"},
	} {
		Contains(t, r.act(t, "set_value", Args{"name": c.name, "value": c.value, "observe": "none"}), "; verified")
		r.recorded(t, c.name, c.recorded)
	}
	if tree := r.look(t, "ui_detection", nil) + r.look(t, "read_text", nil); strings.Contains(tree, "sécret") {
		t.Errorf("the password shows:\n%s", tree)
	}
	r.Fail(t, "action__set_value", Args{"name": "Country", "value": "Atlantis"}, "has no option", "Austria")
	r.Fail(t, "action__type_text", Args{"name": "Code", "text": "123456"}, "does not hold what was typed")
	r.recorded(t, "Code", "1234")
	r.Fail(t, "action__click", Args{"name": "Locked"}, "is disabled")

	// Most of these are out of view.
	for _, c := range []struct{ name, control, recorded string }{
		{"Entry 3", "List", "3"}, {"Entry 77", "List", "77"}, {"145 KB", "Table", "45"}, {"report-2.txt", "Table", "2"},
		{"Apple 25", "Tree", "Apple 25"}, {"Advanced", "Tab", "1"},
	} {
		r.act(t, "click", Args{"name": c.name, "observe": "none"})
		r.recorded(t, c.control, c.recorded)
	}
	r.act(t, "click", Args{"name": "Country"})
	r.act(t, "click", Args{"name": "Côte d'Ivoire"})
	r.recorded(t, "Country", "Côte d'Ivoire")

	ref := regexp.MustCompile(`checkbox "Subscribe" \[ref=(\w+)\]`).FindStringSubmatch(tree)[1]
	Contains(t, r.act(t, "click", Args{"ref": ref}), "checked")
	r.recorded(t, "Subscribe", "1")
	r.act(t, "manage_window", Args{"op": "close"})
	r.Fail(t, "action__click", Args{"ref": ref}, "is stale")
}

func TestElementsOfUIAutomation(t *testing.T) {
	r := newRig(t).start(t, attached)
	r.openFixture(t, "drawn")
	tree := r.look(t, "ui_detection", nil)
	// Wine tells no check, so the box must not be shown as one that is unticked.
	Contains(t, tree, `button "`+form.DrawnButton, `textbox "`+form.DrawnField, `button "`+form.DrawnBox)
	r.act(t, "click", Args{"ref": regexp.MustCompile(form.DrawnBox + `" \[ref=(\w+)\]`).FindStringSubmatch(tree)[1]})
	r.recorded(t, form.DrawnBox, "true")
	Contains(t, r.act(t, "type_text", Args{"name": form.DrawnField, "text": hardText}), "not verified")
	r.recorded(t, form.DrawnField, hardText)

	r.act(t, "click", Args{"name": "Freeze"})
	r.recorded(t, "Freeze", "begun")
	r.Fail(t, "data_collection__ui_detection", Args{"window": "Fixture"}, "not responding")
	r.openNotepad(t, "beside.txt", "")
	Contains(t, r.act(t, "type_text", Args{"text": "it goes on"}), "verified by reading it back")
}

type window struct {
	Title, App        string
	Bounds            [4]int
	Active, Minimized bool
}

func (r *rig) window(t *testing.T, title string) window {
	t.Helper()
	var list struct{ Windows []window }
	r.Call(t, "data_collection__list_windows", nil).Decode(t, &list)
	for _, w := range list.Windows {
		if strings.Contains(w.Title, title) {
			return w
		}
	}
	t.Fatalf("there is no window %s among %v", title, list.Windows)
	return window{}
}

func (r *rig) screen(t *testing.T) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(r.Call(t, "data_collection__screenshot", Args{"format": "png"}).Images[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestWindowsAndPointer(t *testing.T) {
	r := newRig(t).start(t, attached)
	r.openFixture(t, "blank")
	r.openNotepad(t, "blank.txt", "")
	r.Fail(t, "action__launch_app", Args{"command": []string{"no-such-program"}}, "there is no program")
	r.write(t, "script.bat", "@echo %1\r\n")
	r.Fail(t, "action__launch_app", Args{"command": []string{r.path("script.bat"), "a&b"}}, "is a batch file")

	isPaper := func() bool { // the middle of Notepad's page, beside the fixture
		red, green, blue, _ := r.screen(t).At(1050, 400).RGBA()
		return red&green&blue == 0xffff
	}
	r.act(t, "manage_window", Args{"op": "move", "bounds": []int{900, 200, 300, 400}})
	if w := r.window(t, "Notepad"); w.Bounds != [4]int{900, 200, 300, 400} || w.App != "notepad" || !isPaper() {
		t.Errorf("after a move: %+v", w)
	}
	r.act(t, "manage_window", Args{"op": "minimize"})
	if w := r.window(t, "Notepad"); !w.Minimized || isPaper() {
		t.Errorf("after minimize: %+v", w)
	}
	r.act(t, "manage_window", Args{"op": "maximize", "window": "Notepad"})
	if w := r.window(t, "Notepad"); w.Bounds[2] < 1280 || !isPaper() {
		t.Errorf("after maximize: %+v", w)
	}

	// The fixture is now covered, and has to be raised.
	r.act(t, "click", Args{"window": "Fixture", "name": "Subscribe"})
	r.recorded(t, "Subscribe", "1")
	r.act(t, "click", Args{"x": 500, "y": 420, "button": "right", "modifiers": []string{"ctrl"}})
	r.recorded(t, "Right button with Ctrl", "true")
	r.act(t, "click", Args{"x": 500, "y": 420, "button": "right"})
	r.recorded(t, "Right button with Ctrl", "false")
	r.act(t, "drag", Args{"x": 400, "y": 400, "to_x": 600, "to_y": 430})
	r.recorded(t, "Dragged", "(200,30)")
	r.act(t, "click", Args{"name": "Entry 0"})
	r.act(t, "scroll", Args{"name": "Entry 0", "direction": "down", "amount": 5})
	Contains(t, r.look(t, "ui_detection", nil), `"Entry 16"`)
}
