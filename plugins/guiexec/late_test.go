package guiexec_test

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

func TestWhatComesLate(t *testing.T) {
	d := start(t)
	launch := func(t *testing.T) *desktest.App { return d.python(t, "late.py", "Ask") }
	t.Run("a button that has done nothing yet is waited for", func(t *testing.T) {
		launch(t)
		d.do(t, "click", args{"name": "Ask"}, `opened: window "Question"`)
	})
	t.Run("a small change is not yet the answer of a dialog's button", func(t *testing.T) {
		launch(t)
		d.do(t, "click", args{"name": "Ask"})
		d.reader(t).do(t, "wait_for", args{"name": "Keep", "timeout_ms": patience})
		d.do(t, "click", args{"name": "Keep"}, `closed: window "Question"`)
	})
	t.Run("text that shows is not yet the answer to Enter", func(t *testing.T) {
		launch(t)
		d.do(t, "type_text", args{"name": "Sum", "text": "1+1", "submit": true}, "Worked out")
	})
	t.Run("a dialog after the first change is told once, by the next reply at the latest", func(t *testing.T) {
		launch(t)
		told := d.do(t, "click", args{"name": "Work"}, "Working")
		d.reader(t).do(t, "wait_for", args{"window": "Question", "timeout_ms": patience})
		for range 2 {
			told += d.do(t, "press_keys", args{"keys": "End"})
		}
		if strings.Count(told, `opened: window "Question"`) != 1 {
			t.Error(told)
		}
	})
	t.Run("keys without a target do not overtake it", func(t *testing.T) {
		app := launch(t)
		d.do(t, "click", args{"name": "Work"})
		d.do(t, "type_text", args{"text": "a b", "submit": true})
		hasPrinted(t, app, "Work\nanswer a b\n")
	})
	t.Run("a button that is about to be enabled is not refused", func(t *testing.T) {
		app := launch(t)
		d.refuse(t, "click", args{"name": "Locked"}, "is disabled")
		d.do(t, "click", args{"name": "Unlock"})
		d.do(t, "click", args{"name": "Locked"})
		hasPrinted(t, app, "Unlock\nLocked\n")
	})
	t.Run("a label in a status bar is not called gone", func(t *testing.T) {
		launch(t)
		d.reader(t).refuse(t, "wait_for", args{"text": "Comparing", "gone": true, "timeout_ms": 100}, "still there")
		d.reader(t).do(t, "wait_for", args{"text": "Copying", "gone": true}, "gone: ")
	})
	t.Run("a label in a status bar is read, found and clicked", func(t *testing.T) {
		launch(t)
		d.reader(t).do(t, "ui_detection", nil, "the status bar may show more")
		d.reader(t).do(t, "ui_detection", args{"query": "Comparing"}, `"Comparing folders"`, "(OCR)")
		d.reader(t).do(t, "read_text", nil, "Ready", "Comparing folders", "by OCR")
		d.do(t, "click", args{"name": "Comparing folders"}, "(OCR)")
	})
}

func TestEnterSavesInAFileChooser(t *testing.T) {
	d := start(t)
	d.do(t, "launch_app", args{"command": []string{"mousepad"}})
	d.do(t, "type_text", args{"text": "milk"})
	for i, name := range []string{"one.txt", "two.txt"} {
		path := d.Home + "/" + name
		d.do(t, "select_menu", args{"path": []string{"File", "Save As"}})
		d.reader(t).do(t, "wait_for", args{"window": "Save As", "name": "Name:", "timeout_ms": patience})
		d.do(t, "type_text", args{"name": "Name", "text": path, "replace": true, "submit": i == 0})
		if i == 1 {
			d.do(t, "press_keys", args{"keys": "Enter"})
		}
		holds(t, path, "milk")
	}
}
