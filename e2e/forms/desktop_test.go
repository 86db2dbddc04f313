package forms

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

type args = hosttest.Args

// inside is where a desktop sees its test's directory.
const inside = "/mnt/work"

type desktop struct {
	*hosttest.Client
	host *hosttest.Host
	dir  string
	task *task
}

func start(t *testing.T, network string) desktop { return startSized(t, network, "1280x800") }

func startSized(t *testing.T, network, screen string) desktop {
	dir, err := os.MkdirTemp("", "forms")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o777); err != nil { // the desktop may run as another user
		t.Fatal(err)
	}
	host := hosttest.Start(t, hosttest.Bundled+fmt.Sprintf(`
record { dir = "recordings" }
desktop "xvfb" {
  warm    = 0
  screen  = %q
  network = %q
  mount {
    source   = %q
    target   = %q
    writable = true
  }
}`, screen, network, dir, inside))
	d := desktop{host.Connect(t), host, dir, &task{network: network}}
	t.Cleanup(func() {
		if t.Failed() {
			tree, err := d.Do(context.Background(), "ui_detection", nil)
			t.Logf("the active window (%v):\n%s", err, tree.Text)
		}
	})
	return d
}

// do calls a tool that must succeed and say each of want.
func (d desktop) do(t *testing.T, tool string, a args, want ...string) string {
	t.Helper()
	text := d.Call(t, tool, a).Text
	t.Logf("%s: %.600s", tool, text)
	hosttest.Contains(t, text, want...)
	return text
}

func (d desktop) launch(t *testing.T, command ...string) {
	t.Helper()
	d.do(t, "launch_app", args{"command": command, "timeout_ms": hosttest.Patience.Milliseconds()}, "window")
}

func (d desktop) waitFor(t *testing.T, a args) string {
	t.Helper()
	a["timeout_ms"] = hosttest.Patience.Milliseconds()
	return d.do(t, "wait_for", a)
}

// ref is that of the first element in a tool's answer.
func ref(t *testing.T, text string) string {
	t.Helper()
	found := regexp.MustCompile(`\[ref=(\w+)\]`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("no ref in %q", text)
	}
	return found[1]
}

// write makes a file that the desktop may change.
func (d desktop) write(t *testing.T, name, content string) {
	t.Helper()
	d.task.given = append(d.task.given, file{name, content})
	path := filepath.Join(d.dir, name)
	if err := errors.Join(os.WriteFile(path, []byte(content), 0o666), os.Chmod(path, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// wantFile waits until the desktop has written a file with the content.
func (d desktop) wantFile(t *testing.T, name, want string) {
	t.Helper()
	d.task.wanted = append(d.task.wanted, file{name, want})
	var got []byte
	defer func() {
		if t.Failed() {
			t.Logf("%s holds %q, want %q", name, got, want)
		}
	}()
	poll.Until(t, name+" is written", func() bool {
		got, _ = os.ReadFile(filepath.Join(d.dir, name))
		return string(got) == want
	})
}
