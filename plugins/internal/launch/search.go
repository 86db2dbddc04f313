package launch

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	// handOverWait is how long a running instance gets to show the window that
	// a program asked it for before it exited.
	handOverWait = 3 * time.Second
	// foreignWait is how long a new window that does not name the program as
	// its process is passed over for one that does.
	foreignWait = time.Second
)

// A search looks for a started program's window.
type search struct {
	process   *process
	name      string
	args      []string
	before    []desk.Window
	isPending func(pid int) bool

	window             *desk.Window // the best so far
	foreignAt, endedAt time.Time
}

// done looks at the windows, and reports whether there is no more to wait for.
func (s *search) done(windows []desk.Window) bool {
	exited := s.process.hasExited()
	var foreign, reused *desk.Window
	for _, w := range windows {
		old := slices.IndexFunc(s.before, w.Is)
		switch {
		case !w.Visible || slices.Contains([]string{"splash", "notification", "tooltip"}, w.Type):
		case old >= 0:
			if Resembles(w, s.name) && reacted(s.before[old], w) {
				reused = &w
			}
		case s.process.owns(w.PID):
			s.window = &w
			return true
		case s.isPending(w.PID):
		case exited, Resembles(w, s.name), s.namesDocument(w), !s.hadWindow(w.PID):
			foreign = &w // of a running instance, of a child that left the session, or naming no process
		}
	}
	if exited && !s.process.state().Success() {
		s.window = nil
		return true
	}
	if s.window = foreign; foreign != nil {
		return exited || since(&s.foreignAt) > foreignWait
	}
	if !exited || s.process.hasChildren() {
		return false
	}
	if s.window = reused; reused != nil {
		return since(&s.endedAt) > foreignWait
	}
	return since(&s.endedAt) > handOverWait
}

// reacted reports whether a window has changed as it would when it is handed a document.
func reacted(was, now desk.Window) bool { return now.Title != was.Title || now.Active && !was.Active }

// namesDocument reports whether a window's title has the name of a file that the program was given.
func (s *search) namesDocument(w desk.Window) bool {
	return slices.ContainsFunc(s.args, func(arg string) bool { return filepath.IsAbs(arg) && strings.Contains(w.Title, filepath.Base(arg)) })
}

// hadWindow reports whether a process is known to have had a window before the launch.
func (s *search) hadWindow(pid int) bool {
	return pid != 0 && slices.ContainsFunc(s.before, func(w desk.Window) bool { return w.PID == pid })
}

// Resembles reports whether a window is named like one of a program.
func Resembles(w desk.Window, program string) bool {
	return strings.Contains(strings.ToLower(w.App+" "+w.Instance), strings.ToLower(program))
}

// since returns the time since it was first called with t.
func since(t *time.Time) time.Duration {
	if t.IsZero() {
		*t = time.Now()
	}
	return time.Since(*t)
}
