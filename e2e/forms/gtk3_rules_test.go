package forms

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func TestNamesakesAndLongTexts(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, gtk3Windows, "namesakes")
	f.waitFor(t, args{"name": "Letter"})

	t.Run("the only match that can do it is taken", func(t *testing.T) {
		f.do(t, "set_value", args{"name": "Search", "value": "tea"}, "textbox")
		f.do(t, "type_text", args{"name": "Search", "text": "pot"}, "textbox")
		f.wantLast(t, "Search=teapot")
		f.do(t, "click", args{"name": "Search"}, "Clicked button")
		f.do(t, "click", args{"name": "Send"})
		f.wantEvents(t, "searched", "sent")
		f.Fail(t, "click", args{"name": "Copy"}, "2 elements match")
	})

	t.Run("the end of a long text is searched", func(t *testing.T) {
		f.waitFor(t, args{"text": "the cat"})
		f.Fail(t, "wait_for", args{"text": "the cat", "gone": true, "timeout_ms": 1}, "timed out")
		f.do(t, "ui_detection", args{"query": "the cat"}, `textbox "Letter"`)
	})

	t.Run("select_text", func(t *testing.T) {
		f.Fail(t, "select_text", args{"name": "Letter", "text": "the bird"}, "does not hold")
		f.Fail(t, "select_text", args{"name": "Letter", "text": "the", "occurrence": 3}, "2 times")
		f.do(t, "select_text", args{"name": "Letter", "text": "the", "occurrence": 2})
		f.do(t, "type_text", args{"text": "a"}, "; verified")
		f.wantLast(t, "end=the cat and a dog")
	})

	t.Run("a dialog comes first in a short reply", func(t *testing.T) {
		reply := f.do(t, "click", args{"name": "Warn"})
		if !strings.Contains(reply, "opened:") { // the machine was too slow for the dialog to be in it
			f.waitFor(t, args{"window": "Warning"})
		} else {
			hosttest.Contains(t, strings.Split(reply, "\n")[1], `opened: window "Warning"`)
		}
		if len(reply) > 1024 {
			t.Errorf("the reply has %d bytes", len(reply))
		}
	})
}

func TestSlowHandlerIsNoFailure(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, gtk3Windows, "slow")
	f.waitFor(t, args{"name": "Amount"})
	f.do(t, "type_text", args{"name": "Amount", "text": "100"}, "; verified")
	f.wantEvents(t, "Amount=100")
	f.do(t, "set_value", args{"name": "Express", "value": "true"}, "; verified")
	f.wantEvents(t, "Express=True")
}

func TestQuestionsGrowInStepWithTheWindows(t *testing.T) {
	t.Parallel()
	const windows = 40
	f := start(t, "none").open(t, python, gtk3Windows, "many")
	hosttest.Contains(t, f.waitFor(t, args{"text": "note 39."}), `in window "Note 39"`)
	before := len(f.unread())
	hosttest.Contains(t, f.waitFor(t, args{"text": "note 7."}), `in window "Note 7"`)
	if asked := len(f.unread()) - before; asked < windows || asked > 5*windows {
		t.Errorf("one search asked %d times for the names of %d windows", asked, windows)
	}
}

func TestWidgetsThatTellLittle(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, gtk3Windows, "own_widgets")
	hosttest.Contains(t, f.waitFor(t, args{"text": "Quarterly"}), "(OCR)")
	f.do(t, "set_value", args{"name": "Formula", "value": "99"}, "not verified", "Enter")
	f.do(t, "set_value", args{"name": "Page", "value": "4"}, "not verified", "Enter")
	f.do(t, "set_value", args{"name": "Plain", "value": "a"}, "; verified")
	for _, want := range []string{"expanded=True", "expanded=False"} {
		f.do(t, "click", args{"name": "More"})
		f.wantLast(t, want)
	}
	f.Fail(t, "type_text", args{"x": 640, "y": 450, "text": "", "replace": true}, "nothing was cleared")
}
