package guiexec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

func TestKeysGoWhereTheyWereMeantOrStop(t *testing.T) {
	d := start(t)
	const python = "/usr/bin/python3" // the one that has gi
	editor := func(t *testing.T, more ...string) *desktest.App {
		app := d.Launch(t, append([]string{python, fixture(t, "interrupt.py")}, more...)...)
		d.reader(t).do(t, "wait_for", args{"name": "Notes", "timeout_ms": patience})
		return app
	}
	for name, c := range map[string]struct {
		call args
		want string
	}{
		"a line break": {args{"text": strings.Repeat("abcdefg\n", 40)}, "15 of 320 characters"},
		"a space":      {args{"text": strings.Repeat("abcdefg ", 40)}, "15 of 320 characters"},
		"submit":       {args{"text": "abcdefghij", "submit": true}, "Enter was not pressed"},
		"observe none": {args{"text": strings.Repeat("abcdefg\n", 40), "observe": "none"}, "15 of 320 characters"},
	} {
		t.Run("a dialog is not answered by "+name, func(t *testing.T) {
			app := editor(t)
			c.call["name"], c.call["method"] = "Notes", "keys"
			d.refuse(t, "type_text", c.call, c.want, `window "Update"`)
			if err := d.X.Ping(t.Context(), app.Window.ID); err != nil || app.Stdout() != "" {
				t.Errorf("the editor printed %q: %v", app.Stdout(), err)
			}
		})
	}
	t.Run("another program grabs the keyboard", func(t *testing.T) {
		app := editor(t, fixture(t, "prompt.py"))
		d.refuse(t, "type_text", args{"name": "Notes", "method": "keys", "text": "abcdefghij\nsecret\n"}, "10 of 18 characters", "the keyboard has gone")
		d.refuse(t, "type_text", args{"name": "Notes", "method": "keys", "text": "secret\n"}, "was not sent", "the keyboard has gone")
		d.refuse(t, "type_text", args{"window": "Editor", "method": "keys", "text": "secret\n"}, "was not sent", "the keyboard has gone")
		d.do(t, "type_text", args{"text": "z"}) // without a target, text is for whoever has the keyboard
		poll.Until(t, "the prompt to get its key", func() bool { return strings.Contains(app.Stderr(), "key z") })
		if got := strings.Count(app.Stderr(), "key "); got != 1 {
			t.Errorf("the prompt got %d keys: %s", got, app.Stderr())
		}
	})
	t.Run("a key is held", func(t *testing.T) {
		app := d.Launch(t, "wish", fixture(t, "keys.tcl"))
		xproto.ChangeKeyboardControl(d.X.X, xproto.KbAutoRepeatMode, []uint32{xproto.AutoRepeatModeOff}) // a repeat is reported as a release and a press
		d.do(t, "press_keys", args{"keys": "Right", "hold_ms": 200, "observe": "none"}, "200ms")
		poll.Until(t, "the release", func() bool { return app.Stdout() != "" })
		var ms int
		if _, err := fmt.Sscanf(app.Stdout(), "Right %d", &ms); err != nil || ms < 199 {
			t.Errorf("it printed %q", app.Stdout())
		}
		d.refuse(t, "press_keys", args{"keys": "a b", "hold_ms": 60_000}, "at most")
	})
}
