package forms

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/internal/poll"
)

// A fixture is a program of testdata on a desktop. It writes what happens to it to a file, a line each.
type fixture struct {
	desktop
	read int // lines that the test has had
}

// open runs a program of testdata, with the file of events as its first argument.
func (d desktop) open(t *testing.T, interpreter, program string, arguments ...string) *fixture {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", program))
	if err != nil {
		t.Fatal(err)
	}
	d.write(t, program, string(source))
	d.write(t, "events", "")
	d.launch(t, slices.Concat([]string{interpreter, inside + "/" + program, inside + "/events"}, arguments)...)
	return &fixture{desktop: d}
}

func (f *fixture) unread() []string {
	content, _ := os.ReadFile(filepath.Join(f.dir, "events"))
	lines := strings.Split(string(content), "\n")
	return lines[f.read : len(lines)-1]
}

// wantEvents waits for exactly these events.
func (f *fixture) wantEvents(t *testing.T, want ...string) {
	t.Helper()
	poll.Until(t, "the events "+strings.Join(want, ", "), func() bool { return len(f.unread()) >= len(want) })
	got := f.unread()
	f.read += len(got)
	if !slices.Equal(got, want) {
		t.Errorf("the events (-want +got):\n%s", cmp.Diff(want, got))
	}
}

// wantLast waits until the latest event is want, and returns all that came.
func (f *fixture) wantLast(t *testing.T, want string) (got []string) {
	t.Helper()
	defer func() {
		if f.read += len(got); t.Failed() {
			t.Logf("the events: %q", got)
		}
	}()
	poll.Until(t, "the event "+want, func() bool {
		got = f.unread()
		return len(got) > 0 && got[len(got)-1] == want
	})
	return got
}
