package guiexec_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

// python starts a fixture, and waits for an element of it.
func (d desk) python(t *testing.T, file, element string) *desktest.App {
	app := d.Launch(t, "/usr/bin/python3", fixture(t, file)) // the one that has the toolkits
	d.reader(t).do(t, "wait_for", args{"name": element, "timeout_ms": patience})
	return app
}

func hasPrinted(t *testing.T, app *desktest.App, want string) {
	t.Helper()
	poll.Until(t, want, func() bool { return strings.Contains(app.Stdout(), want) })
}

func TestHabitsOfGTKPrograms(t *testing.T) {
	d := start(t)
	app, reader := d.python(t, "habits_gtk.py", "Date"), d.reader(t)
	t.Run("a field commits when it is left, and the focus stays", func(t *testing.T) {
		d.do(t, "type_text", args{"name": "Payee", "text": "Ada"})
		d.do(t, "set_value", args{"name": "Date", "value": "Monday"}, "; verified")
		hasPrinted(t, app, "date Monday\n")
		d.refuse(t, "set_value", args{"name": "Date", "value": "never"}, "did not keep", `"today"`)
		d.do(t, "type_text", args{"text": "m"}, `textbox "Payee"`, `value="Adam"`)
	})
	t.Run("a label that is tied to the wrong field names the one beside it", func(t *testing.T) {
		d.do(t, "set_value", args{"name": "Code", "value": "BER"}, "; verified")
		d.do(t, "set_value", args{"name": "Town", "value": "Berlin"}, "; verified")
		hasPrinted(t, app, "Code BER\nTown Berlin\n")
	})
	t.Run("text that a small widget draws itself is not absent", func(t *testing.T) {
		reader.refuse(t, "wait_for", args{"text": "remains", "gone": true, "timeout_ms": 1}, "still there")
		reader.do(t, "ui_detection", args{"query": "remains"}, `"Nothing remains"`)
		reader.do(t, "read_text", nil, "Nothing remains")
	})
	t.Run("a field is left before a choice that it would undo", func(t *testing.T) {
		d.do(t, "type_text", args{"name": "First name", "text": "Ada"})
		d.do(t, "set_value", args{"name": "Title", "value": "Dr"}, "; verified")
		d.do(t, "click", args{"name": "Greet"})
		hasPrinted(t, app, "title Dr\n")
	})
	t.Run("a drop-down that shows more than it tells", func(t *testing.T) {
		reader.do(t, "read_text", args{"name": "Summary"}, "Balance", "Net assets")
	})
	t.Run("a cell's editor is not left, and not verified", func(t *testing.T) {
		d.do(t, "click", args{"name": "Open register"})
		d.do(t, "set_value", args{"name": "Amount", "value": "5"}, "is not verified")
	})
	t.Run("OCR does not stand in for an element of another role", func(t *testing.T) {
		d.refuse(t, "click", args{"name": "Greet", "role": "checkbox"}, "no checkbox")
	})
	t.Run("a value that is refused leaves the focus where it was", func(t *testing.T) {
		d.do(t, "type_text", args{"name": "Payee", "text": "Ada", "replace": true})
		d.refuse(t, "set_value", args{"name": "Date", "value": strings.Repeat("long ", 9)}, "did not take")
		d.do(t, "type_text", args{"text": "m"}, `textbox "Payee"`)
	})
	t.Run("text is selected after a picture", func(t *testing.T) {
		d.do(t, "select_text", args{"name": "Notes", "text": "then"}, "; verified")
		d.do(t, "type_text", args{"text": "and"}, "; verified")
		hasPrinted(t, app, "notes #first task #and more\n")
		d.do(t, "type_text", args{"text": "new", "replace": true}, "; verified")
		hasPrinted(t, app, "notes new\n")
	})
	t.Run("a popover's check box is not called unticked", func(t *testing.T) {
		d.do(t, "click", args{"name": "Popover"})
		d.do(t, "set_value", args{"name": "Wrap", "value": "false"}, "; not verified")
		d.do(t, "press_keys", args{"keys": "Escape"})
	})
	t.Run("a button's menu", func(t *testing.T) {
		d.do(t, "select_menu", args{"path": []string{"Menu", "Wrap"}})
		hasPrinted(t, app, "wrap false\n")
	})
	t.Run("text is not known to be absent from a picture", func(t *testing.T) {
		reader.do(t, "wait_for", args{"text": "Total", "gone": true}, "not searched", "picture")
		reader.do(t, "ui_detection", args{"query": "Total"}, "not searched", "picture")
		reader.do(t, "read_text", nil, "not read", "picture")
	})
}

func TestHabitsOfQtPrograms(t *testing.T) {
	d := start(t)
	app, reader := d.python(t, "habits_qt.py", "Payee"), d.reader(t)
	t.Run("a field commits when it is left", func(t *testing.T) {
		d.do(t, "set_value", args{"name": "Payee", "value": "Ada"}, "; verified")
		hasPrinted(t, app, "payee Ada\n")
	})
	t.Run("a tree's refs last", func(t *testing.T) {
		ref := regexp.MustCompile(`"place 1" \[ref=(\w+)`).FindStringSubmatch(reader.do(t, "ui_detection", nil))[1]
		d.do(t, "press_keys", args{"keys": "shift"}, "Nothing changed.")
		d.do(t, "click", args{"name": "place 57"})
		d.do(t, "click", args{"ref": ref})
		hasPrinted(t, app, "place 57\nplace 1\n")
	})
	t.Run("a row out of view is found and reached", func(t *testing.T) {
		reader.refuse(t, "wait_for", args{"name": "file 277", "gone": true, "timeout_ms": 1}, "still there")
		d.do(t, "click", args{"name": "file 277"})
		d.do(t, "click", args{"name": "file 3"})
		hasPrinted(t, app, "file 277\nfile 3\n")
	})
	t.Run("a row that is partly in view is scrolled clear", func(t *testing.T) {
		d.do(t, "click", args{"name": "icon 0"})
		d.do(t, "click", args{"name": "icon 2"})
		hasPrinted(t, app, "icon 0 whole\nicon 2 whole\n")
	})
	t.Run("a dock behind another does not show", func(t *testing.T) {
		if tree := reader.do(t, "ui_detection", nil, "Text in front"); strings.Contains(tree, "Text behind") {
			t.Error(tree)
		}
	})
	t.Run("a toggle that is named after its state", func(t *testing.T) {
		d.do(t, "set_value", args{"name": "Read-write", "value": "true"}, "not verified", `now called "Read-only"`)
	})
	t.Run("a number in a tool bar", func(t *testing.T) {
		d.do(t, "set_value", args{"name": "Page", "value": "2"}, "is not verified")
		d.do(t, "type_text", args{"name": "Page", "text": "3", "replace": true}, "; verified", `"3 / 9"`)
	})
}

func TestWhatQtLeavesUntold(t *testing.T) {
	d := start(t)
	app, reader := d.python(t, "untold_qt.py", "Subfolder"), d.reader(t)
	t.Run("a group's check box", func(t *testing.T) {
		d.do(t, "set_value", args{"name": "Subfolder", "value": "false"}, "; verified")
		hasPrinted(t, app, "subfolder False\n")
	})
	t.Run("a display, and a drop-down without a choice", func(t *testing.T) {
		if tree := reader.do(t, "ui_detection", nil, `text "4.5"`, `combobox "Binding"`); strings.Contains(tree, `value="Binding"`) {
			t.Error(tree)
		}
	})
	t.Run("a button that shows a key's press before it acts", func(t *testing.T) {
		d.do(t, "press_keys", args{"keys": "F5"}, `text "zero"`)
	})
	t.Run("a view's current row does not have the keyboard", func(t *testing.T) {
		d.do(t, "click", args{"name": "Shopping"})
		if reply := d.do(t, "type_text", args{"text": "milk"}); strings.Contains(reply, `into listitem "Shopping"`) {
			t.Error(reply)
		}
	})
	t.Run("a hidden column, and a button that passes its focus on", func(t *testing.T) {
		d.do(t, "click", args{"name": "Editor"})
		tree := reader.do(t, "ui_detection", args{"offscreen": true}, `columnheader "Album"`)
		if strings.Contains(tree, "Hidden year") || strings.Count(tree, "focused") != 1 {
			t.Error(tree)
		}
	})
	t.Run("a path that begins with another is saved to", func(t *testing.T) {
		if err := errors.Join(os.Mkdir(d.Home+"/d", 0o755), os.WriteFile(d.Home+"/doc7.lyx", nil, 0o644)); err != nil {
			t.Fatal(err)
		}
		d.do(t, "click", args{"name": "Export"})
		reader.do(t, "wait_for", args{"name": "File name:", "timeout_ms": patience})
		path := d.Home + "/doc8.lyx"
		d.do(t, "set_value", args{"name": "File name:", "value": path}, "; verified")
		d.do(t, "click", args{"name": "Save"})
		hasPrinted(t, app, "export "+path+"\n")
	})
	t.Run("a menu that is in no tree", func(t *testing.T) {
		d.do(t, "click", args{"name": "Add"}, "a menu or popup opened")
		reader.do(t, "ui_detection", nil, `menuitem "New Entry"`)
		d.do(t, "click", args{"name": "New Entry"})
		d.do(t, "select_menu", args{"path": []string{"Add", "Import"}}, "not verified")
		hasPrinted(t, app, "New Entry\nImport\n")
	})
}

func TestWhatGTKTakesForScrolledAway(t *testing.T) {
	d := start(t)
	app, reader := d.python(t, "scrolled_gtk.py", "Top"), d.reader(t)
	reader.do(t, "ui_detection", args{"query": "button"}, `"Top"`, "more may match out of view")
	reader.do(t, "wait_for", args{"name": "Anna", "gone": true}, "not searched", "collapsed rows")
	reader.do(t, "ui_detection", args{"query": "fold"}, `"Below the fold"`)
	d.do(t, "click", args{"name": "Down"})
	reader.do(t, "ui_detection", nil, `textbox "Payee"`)
	d.do(t, "type_text", args{"name": "Payee", "text": "Ada"}, "; verified")
	d.do(t, "click", args{"name": "Pay"})
	hasPrinted(t, app, "pay Ada\n")
}

func TestRowsOfLongTables(t *testing.T) {
	d := start(t)
	for file, row := range map[string]string{"files_gtk.py": "file %d", "habits_qt.py": "place %d"} {
		t.Run(file, func(t *testing.T) {
			app, reader := d.python(t, file, fmt.Sprintf(row, 1)), d.reader(t)
			reader.refuse(t, "wait_for", args{"name": fmt.Sprintf(row, 55), "gone": true, "timeout_ms": 1}, "still there")
			// Scrolling leaves a row under the header, by a different amount each time.
			for notches := range 5 {
				d.do(t, "click", args{"name": fmt.Sprintf(row, 30), "observe": "none"})
				d.do(t, "scroll", args{"name": fmt.Sprintf(row, 30), "direction": "down", "amount": 1 + notches})
				top := regexp.MustCompile(strings.Replace(row, "%d", `\d+`, 1)).FindString(reader.do(t, "ui_detection", nil))
				d.do(t, "click", args{"name": top, "observe": "none"})
				prints(t, app, top)
			}
		})
	}
}

func TestARowIsDraggedByItsName(t *testing.T) {
	d := start(t)
	app := d.python(t, "files_gtk.py", "file 1")
	to := regexp.MustCompile(`"file 5" \[ref=(\w+)`).FindStringSubmatch(d.reader(t).do(t, "ui_detection", nil))[1]
	d.do(t, "drag", args{"name": "file 2", "to_ref": to})
	hasPrinted(t, app, "on the name\n")
}

func TestASplashThatClosesIsNoFailure(t *testing.T) {
	d := start(t)
	d.do(t, "launch_app", args{"command": []string{"/usr/bin/python3", fixture(t, "splash_gtk.py")}}, "Started")
	d.reader(t).do(t, "wait_for", args{"window": "Ledger", "timeout_ms": patience})
}

func TestATooltipTakesNoClick(t *testing.T) {
	d := start(t)
	app := d.python(t, "tooltip_gtk.py", "Upper")
	d.do(t, "pointer", args{"op": "move", "name": "Upper"})
	poll.Until(t, "the tooltip", func() bool {
		popups, _ := d.X.Popups()
		return len(popups) > 0
	})
	d.do(t, "click", args{"name": "Lower"})
	prints(t, app, "Lower")
}

func TestAClickThatADialogCutsShortCostsNoLaterOne(t *testing.T) {
	d := start(t)
	app := d.python(t, "interrupted_gtk4.py", "Add")
	d.refuse(t, "set_value", args{"name": "Size", "value": "Large"}, `opened: window "Notice"`)
	d.do(t, "click", args{"name": "Dismiss"}, "closed")
	d.do(t, "click", args{"name": "Add"})
	prints(t, app, "Add")
}
