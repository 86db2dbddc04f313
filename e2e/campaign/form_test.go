package campaign

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/browsertest"
	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// A toolkit is one form, and what can be done to it.
type toolkit struct {
	name      string
	start     func(*testing.T) form
	moves     []move
	noDialogs bool
}

const (
	inside = "/mnt/work"
	python = "/usr/bin/python3"
)

var toolkits = []toolkit{
	{name: "gtk3", moves: formMoves, start: program(python, inside+"/form_gtk.py", inside, "3.0")},
	{name: "gtk4", moves: formMoves, start: program(python, inside+"/form_gtk.py", inside, "4.0")},
	{name: "qt", moves: formMoves, start: program(python, inside+"/form_qt.py", inside)},
	{name: "chromium", moves: formMoves, start: page(browsertest.Chromium)},
	{name: "firefox", moves: formMoves, start: page(browsertest.Firefox)},
	{name: "tk", moves: pixelMoves, start: program("wish", inside+"/form.tcl", inside)},
	{name: "calc", moves: sheetMoves, start: program(python, inside+"/form_calc.py", inside), noDialogs: true},
}

// A state is what a form holds, by the names of its elements. A button has the count of its clicks.
type state = map[string]string

// A form is running on a desktop of its own. It answers ask without the tools under test.
type form struct {
	*hosttest.Client
	ask func(request) state
}

// A request is "state", "dismiss", or a "freeze" or "dialog" that comes after a delay. Times are in ms.
type request struct {
	op            string
	delay, length int
}

func page(browser string) func(*testing.T) form {
	return func(t *testing.T) form {
		b := browsertest.Start(t, browser, 1, os.DirFS("testdata"), "form.html")
		return form{b.Client, func(r request) (s state) {
			if err := json.Unmarshal(b.Eval(t, fmt.Sprintf("ask(%q, %d, %d)", r.op, r.delay, r.length)), &s); err != nil {
				t.Fatal(err)
			}
			return s
		}}
	}
}

func program(command ...string) func(*testing.T) form {
	return func(t *testing.T) form {
		w := newWitness(t)
		client := hosttest.Start(t, hosttest.Bundled+fmt.Sprintf(`
desktop "xvfb" {
  warm    = 0
  network = "none"
  mount {
    source   = %q
    target   = %q
    writable = true
  }
}`, w.dir, inside)).Connect(t)
		patience := hosttest.Patience.Milliseconds()
		client.Call(t, "launch_app", hosttest.Args{"command": command, "timeout_ms": patience, "observe": "none"})
		first := "Remove"
		if _, isSheet := w.ask(request{op: "state"})["A1"]; isSheet {
			first = "A1"
		}
		client.Call(t, "wait_for", hosttest.Args{"name": first, "timeout_ms": patience})
		return form{client, w.ask}
	}
}

// A witness is the other end of testdata/witness.py.
type witness struct {
	t    *testing.T
	dir  string
	sent int
}

func newWitness(t *testing.T) *witness {
	dir, err := os.MkdirTemp("", "campaign")
	w := &witness{t: t, dir: dir}
	w.check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	w.check(os.CopyFS(dir, os.DirFS("testdata")))
	w.check(os.Chmod(dir, 0o777)) // the desktop may run as another user
	w.send(request{op: "state"})
	return w
}

func (w *witness) check(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *witness) send(r request) {
	w.sent++
	path := filepath.Join(w.dir, "request")
	w.check(os.WriteFile(path+".new", fmt.Appendf(nil, "%d %s %d %d", w.sent, r.op, r.delay, r.length), 0o644))
	w.check(os.Rename(path+".new", path))
}

func (w *witness) ask(r request) state {
	w.send(r)
	var lines []string
	poll.Until(w.t, "the form's reply", func() bool {
		reply, _ := os.ReadFile(filepath.Join(w.dir, "reply"))
		lines = strings.Split(string(reply), "\n")
		return lines[0] == strconv.Itoa(w.sent)
	})
	s := state{}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, "=")
		s[name] = strings.ReplaceAll(value, `\n`, "\n")
	}
	return s
}
