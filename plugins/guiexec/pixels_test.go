package guiexec_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/uicollector"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

// reader is the same desktop, with the tools that read it.
func (d desk) reader(t *testing.T) desk { return desk{d.Desktop, sdktest.Start(t, uicollector.New())} }

func fixture(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// prints waits until the program's last line is want.
func prints(t *testing.T, app *desktest.App, want string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("it printed %q, want %q", app.Stdout(), want)
		}
	}()
	poll.Until(t, "the program's output", func() bool { return strings.HasSuffix("\n"+app.Stdout(), "\n"+want+"\n") })
}

var patience = desktest.Patience.Milliseconds()

func TestWindowsWithoutATreeAreReadByOCR(t *testing.T) {
	d := start(t)
	r := d.reader(t)
	form := d.Launch(t, "wish", fixture(t, "form.tcl"))
	r.do(t, "wait_for", args{"text": "Nothing sent", "timeout_ms": patience}, "(OCR)")

	t.Run("a form is filled in by name, and nothing is called verified", func(t *testing.T) {
		r.do(t, "ui_detection", nil, `textbox "Customer"`, `value="old"`, `button "Send"`, "read from pixels by OCR")
		d.do(t, "type_text", args{"name": "Customer", "text": "er"}, "(OCR)", "; not verified")
		d.do(t, "set_value", args{"name": "Town", "role": "textbox", "value": "Bergen"}, "; not verified", "Bergen")
		d.do(t, "type_text", args{"name": "Remarks", "text": "Zoë\nrings", "replace": true}, "; not verified")
		d.refuse(t, "set_value", args{"name": "Gift wrap", "value": "true"}, "use click")
		d.refuse(t, "type_text", args{"name": "Nothing sent yet", "text": "x"}, "no field")
		d.refuse(t, "click", args{"name": "Sent"}, "closest", "Send")
		d.do(t, "click", args{"name": "Gift wrap", "role": "checkbox"}, "(OCR)")
		d.do(t, "click", args{"name": "Send", "observe": "none"})
		prints(t, form, "older/Bergen/Zoë\nrings/1")
		r.do(t, "wait_for", args{"text": "Nothing sent", "gone": true, "timeout_ms": patience}, "OCR", "not verified")
		r.do(t, "read_text", nil, "Town  Bergen\n", "Thank you", "read from pixels by OCR")
	})
	t.Run("text that is on no key replaces a selection", func(t *testing.T) {
		for _, field := range []string{"Customer", "Town"} {
			d.do(t, "click", args{"name": field, "count": 3, "observe": "none"})
			poll.Until(t, "the selection", func() bool {
				selected, _ := d.Command("xclip", "-o").Output()
				return string(selected) == map[string]string{"Customer": "older", "Town": "Bergen"}[field]
			})
			d.do(t, "type_text", args{"text": map[string]string{"Customer": "Zoë", "Town": "Århus"}[field], "observe": "none"})
		}
		d.do(t, "click", args{"name": "Send", "observe": "none"})
		prints(t, form, "Zoë/Århus/Zoë\nrings/1")
	})
	t.Run("menus", func(t *testing.T) {
		d.do(t, "select_menu", args{"path": []string{"File", "Export", "Plain text"}})
		prints(t, form, "export")
		d.do(t, "select_menu", args{"path": []string{"File", "Save As"}}, "not verified")
		prints(t, form, "save as")
	})
	t.Run("a ref ends with its line", func(t *testing.T) {
		ref := regexp.MustCompile(`"Delete" \[ref=(\w+)`).FindStringSubmatch(r.do(t, "ui_detection", nil, `"Delete" [ref=`))[1]
		d.do(t, "click", args{"ref": ref})
		prints(t, form, "delete Order 17")
		d.do(t, "click", args{"name": "Next"})
		r.do(t, "wait_for", args{"name": "Order 42", "timeout_ms": patience})
		d.refuse(t, "click", args{"ref": ref}, "stale")
	})
	t.Run("what is covered is not absent, nor another window's text its own", func(t *testing.T) {
		d.Launch(t, "xterm", "-T", "Terminal", "-geometry", "100x40+50+50", "-e", "sh", "-c", "echo 'the build     has finished'; sleep 600")
		r.do(t, "wait_for", args{"window": "Terminal", "text": "build has finished", "timeout_ms": patience}, "(OCR)")
		r.refuse(t, "wait_for", args{"window": "Order", "text": "Thank you", "gone": true, "timeout_ms": 0}, "covered")
		if text := r.do(t, "read_text", args{"window": "Order"}, "covered"); strings.Contains(text, "finished") {
			t.Errorf("the form reads %q", text)
		}
		d.do(t, "click", args{"window": "Order", "name": "Delete"})
		prints(t, form, "delete Order 42")
	})
	t.Run("without tesseract", func(t *testing.T) {
		t.Setenv("PATH", "")
		r.refuse(t, "ui_detection", args{"window": "Order"}, "has no accessibility tree", "tesseract-ocr", "screenshot")
	})
}

// As over VNC: the theme is the stock one, whose ring around the focused field is thick, and fades in and out.
func TestAGTKFormWithoutItsTree(t *testing.T) {
	d := start(t)
	r := d.reader(t)
	app := d.Launch(t, "env", "NO_AT_BRIDGE=1", "zenity", "--forms", "--add-entry=Name", "--add-entry=City")
	r.do(t, "wait_for", args{"name": "City", "timeout_ms": patience})
	if tree := r.do(t, "ui_detection", nil, `textbox "Name"`, `textbox "City"`); strings.Contains(tree, "value=") {
		t.Errorf("an empty field has a value:\n%s", tree)
	}
	for _, keys := range []string{"Tab", "shift+Tab", "Tab", "shift+Tab"} {
		d.do(t, "press_keys", args{"keys": keys}, "The screen changed")
	}
	d.do(t, "type_text", args{"name": "Name", "text": "Zoë Ångström"})
	d.do(t, "press_keys", args{"keys": "Tab"})
	r.do(t, "wait_for", args{"text": "Zoë Ångström", "timeout_ms": patience}, `textbox "Name"`)
	d.do(t, "click", args{"name": "OK"})
	if got := app.Wait(t); got != "Zoë Ångström|\n" {
		t.Errorf("got %q", got)
	}
}
