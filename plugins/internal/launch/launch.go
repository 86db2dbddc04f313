// Package launch is the desk.Launcher of a desktop whose programs run on this machine:
// it starts a program, and works out which window is its own.
package launch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A Launcher starts programs. It is safe for concurrent use.
type Launcher struct {
	windows desk.Windows
	pending sync.Map // the *process of each launch under way, so that none is given another's window
}

// New returns a Launcher that looks for programs' windows among windows.
func New(windows desk.Windows) *Launcher { return &Launcher{windows: windows} }

// Launch implements desk.Launcher.
func (l *Launcher) Launch(ctx context.Context, argv []string, timeout time.Duration) (desk.Launched, error) {
	before, err := l.windows.List()
	if err != nil {
		return desk.Launched{}, err
	}
	p, err := start(argv)
	if err != nil {
		return desk.Launched{}, err
	}
	defer func() { go p.release() }()
	l.pending.Store(p, nil)
	defer l.pending.Delete(p)

	s := &search{process: p, name: filepath.Base(argv[0]), args: argv[1:], before: before, isPending: l.isPending}
	err = l.windows.Await(ctx, timeout, func() (bool, error) {
		windows, err := l.windows.List()
		return err == nil && s.done(windows), err
	})
	r := desk.Launched{Name: s.name, PID: p.pid(), Window: s.window, Stderr: p.stderr()}
	logged := apps.Launch{App: apps.App{Command: argv}, PID: r.PID}
	if r.Window != nil {
		logged.Window = uint64(r.Window.ID)
	}
	apps.Log(logged)
	switch timedOut := errors.Is(err, desk.ErrTimeout); {
	case err != nil && !timedOut:
		return r, err
	case r.Window != nil:
		r.HandedOver = p.hasExited() && !p.owns(r.Window.PID)
	case timedOut:
		return r, fmt.Errorf("%s (pid %d) has shown no window in %s, and was left running; wait_for can wait longer%s", r.Name, r.PID, timeout, r.StderrNote())
	case !p.state().Success():
		return r, fmt.Errorf("%s ended with %s before it showed a window%s", r.Name, p.state(), r.StderrNote())
	}
	return r, nil
}

// isPending reports whether a process belongs to a launch that is under way.
func (l *Launcher) isPending(pid int) bool {
	for p := range l.pending.Range {
		if p.(*process).owns(pid) {
			return true
		}
	}
	return false
}
