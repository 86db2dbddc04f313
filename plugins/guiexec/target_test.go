package guiexec_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestResultsCarryTheirTarget(t *testing.T) {
	d := start(t)
	d.do(t, "launch_app", args{"command": []string{"zenity", "--forms", "--title=Who", "--add-entry=User", "--add-password=Secret"}})
	// target checks the _meta of a call, and returns its point, which must be the one in the reply.
	target := func(tool string, a args, key string, want args) (x, y any) {
		t.Helper()
		r := d.client.Call(t, tool, a)
		var got args
		if err := json.Unmarshal(r.Meta[key], &got); err != nil {
			t.Fatalf("%s %v has no %s: %v\n%s", tool, a, key, err, r.Text)
		}
		x, y = got["x"], got["y"]
		if x != nil && !strings.Contains(r.Text, fmt.Sprintf("at %v,%v", x, y)) {
			t.Errorf("%s has the point %v,%v, and says: %s", tool, x, y, r.Text)
		}
		delete(got, "x")
		delete(got, "y")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s %v:\n%s", tool, a, diff)
		}
		return x, y
	}
	const key = "deskhost/target"
	user := args{"role": "textbox", "name": "User", "window": "Who", "app": "Zenity"}
	secret := args{"role": "textbox", "name": "Secret", "window": "Who", "app": "Zenity", "password": true}

	x, y := target("click", args{"name": "user"}, key, user)
	if x == nil || y == nil {
		t.Fatal("a click has no point")
	}
	target("click", args{"x": x, "y": y}, key, user)
	target("click", args{"x": x, "y": y, "observe": "none"}, key, args{})
	target("set_value", args{"name": "User", "value": "two\nlines"}, key, user) // which fails
	target("type_text", args{"text": "ann\thunter2"}, key, args{"role": "textbox", "name": "User", "window": "Who", "app": "Zenity", "password": true})
	target("press_keys", args{"keys": "x"}, key, secret)
	target("type_text", args{"text": "y"}, key, secret)
	target("drag", args{"name": "Secret", "to_x": x, "to_y": y}, "deskhost/drop", user)
	target("manage_window", args{"op": "close"}, key, args{"window": "Who", "app": "Zenity"})
}
