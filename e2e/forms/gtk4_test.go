package forms

import (
	"regexp"
	"strconv"
	"testing"
)

const python = "/usr/bin/python3"

// Each version of GTK 4 measures boxes in its own way, and 4.18 leaves out all padding.
func TestClicksLandInPaddedGTK4(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, "padded_gtk4.py")
	f.waitFor(t, args{"name": "K9"})
	for _, name := range []string{"K1", "K5", "K9", "Keep", "Drop", "Row 1", "Row 35", "Row 2"} {
		f.do(t, "click", args{"name": name})
		f.wantEvents(t, name)
	}
	f.do(t, "click", args{"name": "K6", "button": "right"})
	f.wantEvents(t, "right K6")
	f.do(t, "type_text", args{"name": "City", "text": "Oslo", "submit": true}, "; verified")
	f.do(t, "set_value", args{"name": "Agree", "value": "true"}, "; verified")
	f.do(t, "set_value", args{"role": "combobox", "value": "Large"}, "; verified")
	f.do(t, "select_menu", args{"path": []string{"Edit", "Copy"}})
	f.wantEvents(t, "City=Oslo", "Agree=True", "Size=Large", "Copy")

	t.Run("select_text", func(t *testing.T) {
		f.do(t, "set_value", args{"name": "Name", "value": "a 👩‍💻 b"})
		f.do(t, "select_text", args{"name": "Name", "text": "👩‍💻"})
		f.do(t, "type_text", args{"text": "or", "submit": true}, "; verified")
		f.wantEvents(t, "Name=a or b")
	})

	t.Run("bounds are where the element is", func(t *testing.T) {
		tree := f.do(t, "ui_detection", args{"query": "K8", "bounds": true})
		var box [4]int
		for i, number := range regexp.MustCompile(`"K8".*bounds=\[(\d+),(\d+),(\d+),(\d+)]`).FindStringSubmatch(tree)[1:] {
			box[i], _ = strconv.Atoi(number)
		}
		f.do(t, "click", args{"x": box[0] + box[2]/2, "y": box[1] + box[3]/2})
		f.wantEvents(t, "K8")
	})

	t.Run("a box that nothing bears out is hit or refused", func(t *testing.T) {
		if reply := f.Try(t, "click", args{"name": "Unseen 2", "button": "right"}); reply.IsError {
			reply.WantError(t, "does not tell exactly where")
		} else {
			f.wantEvents(t, "right Unseen 2")
		}
		f.do(t, "click", args{"name": "Unseen 1"}) // by its action, if need be
		f.wantEvents(t, "Unseen 1")
	})
}
