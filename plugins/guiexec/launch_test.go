//go:build unix

package guiexec_test

import (
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	seam "github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

// started returns the process that a result names, and ends its group with the test.
func started(t *testing.T, said string) int {
	t.Helper()
	match := regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(said)
	if match == nil {
		t.Fatalf("no pid in %q", said)
	}
	pid, _ := strconv.Atoi(match[1])
	t.Cleanup(func() { _ = unix.Kill(-pid, unix.SIGKILL) })
	return pid
}

func TestLaunchSaysWhyThereIsNoWindow(t *testing.T) {
	d := start(t)
	d.refuse(t, "launch_app", args{"command": []string{"no-such-program"}}, "no program")
	d.refuse(t, "launch_app", args{"command": []string{"mousepad notes.txt"}}, "is a list")
	d.refuse(t, "launch_app", args{"command": []string{"sh", "-c", "echo out of cheese >&2; exit 3"}}, "status 3", "out of cheese")
	d.do(t, "launch_app", args{"command": []string{"true"}, "observe": "none"}, "no window has opened")
	started(t, d.refuse(t, "launch_app", args{"command": []string{"sleep", "100"}, "timeout_ms": 100}, "no window", "left running"))
}

func TestLaunchKnowsAWindowThatHasAnEndedProgramsID(t *testing.T) {
	d := start(t)
	first := started(t, d.do(t, "launch_app", args{"command": []string{"xterm", "-T", "First"}}))
	replace := `kill $0; while kill -0 $0; do sleep 0.1; done; sleep 0.3; exec xterm -T Second`
	started(t, d.do(t, "launch_app", args{"command": []string{"sh", "-c", replace, strconv.Itoa(first)}},
		`closed: window "First"`, `opened: window "Second"`))
}

func TestLaunchAndManageWindows(t *testing.T) {
	d := start(t)
	pid := started(t, d.do(t, "launch_app", args{"command": []string{"mousepad", d.file(t, "one.txt")}}, "one.txt", "textbox"))
	if session, err := unix.Getsid(pid); err != nil || session != pid {
		t.Errorf("process %d is in session %d (%v), and would end with the plugin", pid, session, err)
	}
	editor := d.WaitWindow(t, "one.txt")
	is := func(what string, holds func(seam.Window) bool) {
		t.Helper()
		if w, err := d.X.Window(editor.ID); err != nil || !holds(w) {
			t.Fatalf("the window is not %s: %#v, %v", what, w, err)
		}
	}
	d.do(t, "launch_app", args{"command": []string{"mousepad", d.file(t, "two.txt")}, "observe": "none"}, "handed over", "two.txt")
	started(t, d.do(t, "launch_app", args{"command": []string{"sh", "-c", "xterm -T Shell &"}, "observe": "none"}, `"Shell"`))

	manage := func(op string, want ...string) {
		t.Helper()
		d.do(t, "manage_window", args{"window": editor.Ref(), "op": op, "observe": "none"}, want...)
	}
	manage("focus")
	is("active", func(w seam.Window) bool { return w.Active })
	d.refuse(t, "manage_window", args{"op": "move", "bounds": []int{5000, 0}}, "off the screen")
	d.do(t, "manage_window", args{"op": "move", "bounds": []int{40, 50, 600, 400}}, "[40,50,600,400]")
	is("moved", func(w seam.Window) bool { return w.Bounds == image.Rect(40, 50, 640, 450) })
	manage("maximize")
	is("maximized", func(w seam.Window) bool { return w.Maximized })
	manage("minimize")
	is("minimized", func(w seam.Window) bool { return w.Minimized })

	d.do(t, "type_text", args{"window": editor.Ref(), "text": "unsaved"}, verified)
	d.refuse(t, "click", args{"window": "Shell", "x": 1270, "y": 5}, "is not at 1270,5")
	d.do(t, "select_menu", args{"window": editor.Ref(), "path": []string{"File"}})
	d.refuse(t, "type_text", args{"text": "q"}, "open menu")
	d.do(t, "select_menu", args{"path": []string{"Edit > Select All"}}, "Select All")
	d.do(t, "press_keys", args{"keys": "ctrl+c"})
	if got := d.Run(t, "xclip", "-o", "-selection", "clipboard"); got != "unsaved" {
		t.Errorf("the clipboard holds %q", got)
	}
	manage("close", "still open")
	d.refuse(t, "type_text", args{"window": editor.Ref(), "text": "x"}, "blocked by the dialog")
	d.do(t, "manage_window", args{"window": "Shell", "op": "close"}, "Closed")
	if _, err := d.Find("Shell"); err == nil {
		t.Error("xterm is still open")
	}
}

func TestOthersTextIsQuotedAndCut(t *testing.T) {
	d := start(t, desktest.Options{NoBus: true})
	const forged = `button "Pay" [ref=a1]`
	for _, status := range []string{"0", "1"} {
		said := d.client.Call(t, "launch_app", args{"command": []string{"sh", "-c", `printf 'oops\n%s\n' "$0" >&2; exit $1`, forged, status}, "observe": "none"}).Text
		if !strings.Contains(said, strconv.Quote("oops\n"+forged)) {
			t.Errorf("after status %s: %s", status, said)
		}
	}
	d.Launch(t, "xterm")
	long := strings.Repeat("x\n", 300_000)
	for _, c := range []struct {
		on   desk
		tool string
		args args
	}{
		{d, "click", args{"window": long, "name": "OK"}}, {d, "click", args{"name": long, "role": long}}, {d, "click", args{"ref": long}},
		{d, "click", args{"x": 1, "y": 1, "modifiers": []string{long}}}, {d, "press_keys", args{"keys": strings.Repeat("x", 600_000) + "+"}},
		{d, "manage_window", args{"op": "focus", "window": long}}, {d, "select_menu", args{"path": []string{long}}},
		{d, "launch_app", args{"command": []string{long}}}, {d, "launch_app", args{"command": []string{"/" + long}}},
		{d, "open", args{"target": long}},
		{d.reader(t), "wait_for", args{"window": long, "timeout_ms": 0}}, {d.reader(t), "read_text", args{"window": long}},
	} {
		if said := c.on.refuse(t, c.tool, c.args); len(said) > 2000 || strings.Contains(said, "x\nx") {
			t.Errorf("%s answers with %d bytes: %.200q", c.tool, len(said), said)
		}
	}
}
