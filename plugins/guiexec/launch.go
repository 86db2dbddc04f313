package guiexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultLaunchWait = 45 * time.Second // clients give up on a silent call at 60
	maxLaunchWait     = 10 * time.Minute
	// handOverWait is how long a running instance gets to show the window that
	// a program asked it for before it exited.
	handOverWait = 3 * time.Second
	// strangerWait is how long a new window that does not name the program as
	// its process is passed over for one that does.
	strangerWait = time.Second
)

type launchArgs struct {
	Command   []string `json:"command" jsonschema:"the program and its arguments; no shell"`
	TimeoutMS int      `json:"timeout_ms,omitempty" jsonschema:"how long to wait for a window, default 45000"`
	observation
}

// launchApp sends no input, so it takes no turn: other calls go on while it waits.
func (e *executor) launchApp(ctx context.Context, in launchArgs) (sdk.Result, error) {
	if err := e.allow.Check(in.Command); err != nil {
		return sdk.Result{}, err
	}
	s, err := e.connect()
	if err != nil {
		return sdk.Result{}, err
	}
	before, err := s.x.Windows()
	if err != nil {
		return sdk.Result{}, err
	}
	watch, err := s.watch(ctx, in.observation)
	if err != nil {
		return sdk.Result{}, err
	}
	defer watch.close()
	a, err := startApp(in.Command)
	if err != nil {
		return sdk.Result{}, err
	}
	defer func() { go a.release() }()

	l := &launch{app: a, name: filepath.Base(in.Command[0]), before: before, others: &e.launches}
	e.launches.apps.Store(a, nil)
	defer e.launches.apps.Delete(a)
	timeout := cmp.Or(time.Duration(in.TimeoutMS)*time.Millisecond, defaultLaunchWait)
	err = s.x.Await(ctx, timeout, func() (bool, error) {
		windows, err := s.x.Windows()
		return err == nil && l.over(windows), err
	})
	switch {
	case errors.Is(err, x11.ErrTimeout) && l.window == nil:
		return sdk.Result{}, fmt.Errorf("%s (pid %d) has shown no window in %s, and was left running; wait_for can wait longer%s", l.name, a.cmd.Process.Pid, timeout, a.stderr())
	case err != nil && !errors.Is(err, x11.ErrTimeout):
		return sdk.Result{}, err
	case l.window == nil && !a.cmd.ProcessState.Success():
		return sdk.Result{}, fmt.Errorf("%s ended with %s before it showed a window%s", l.name, a.cmd.ProcessState, a.stderr())
	case l.window == nil:
		return watch.report(ctx, fmt.Sprintf("%s exited with status 0, and no window has opened.%s", l.name, a.stderr())), nil
	}
	w, err := s.welcome(ctx, *l.window)
	if err != nil {
		return sdk.Result{}, fmt.Errorf("%s opened window %s, but: %w%s", l.name, l.window, err, a.stderr())
	}
	view, err := s.x.View()
	if err != nil {
		return sdk.Result{}, err
	}
	done := fmt.Sprintf("Started %s (pid %d): window %s, bounds %s.", l.name, a.cmd.Process.Pid, w, bounds(view, w.Bounds))
	if a.hasExited() && !a.owns(w.PID) {
		done = fmt.Sprintf("%s handed over to another process: window %s, bounds %s.", l.name, w, bounds(view, w.Bounds))
	}
	return watch.report(ctx, done), nil
}

// welcome waits until a new window takes input, and gives it the keyboard.
func (s *seat) welcome(ctx context.Context, w x11.Window) (x11.Window, error) {
	if w.CanPing {
		if err := s.ping(ctx, w, stallLimit); err != nil && !errors.Is(err, errStalled) {
			return w, err
		}
		// Toolkits that answer pings mostly have a tree, and some offer it only after they show the window.
		_ = s.x.Await(ctx, courtesy, func() (bool, error) {
			_, err := s.ui.Resolve(ctx, ui.Target{Window: w.Ref()})
			return !errors.Is(err, ui.ErrNoTree), nil
		})
	}
	release, err := s.turn.Take(ctx)
	if err != nil {
		return w, err
	}
	defer release()
	if err := s.x.SyncManager(ctx); err != nil {
		return w, err
	}
	if w, err = s.x.Window(w.ID); err != nil || w.Active {
		return w, err
	}
	if active, ok, err := s.x.ActiveWindow(); err != nil || ok && active.PID == w.PID {
		return w, err // the application prefers another of its windows
	}
	_, _ = s.x.Activate(ctx, w.ID) // some windows, such as a clock's, never take the keyboard
	return w, ctx.Err()
}

// A launch is the search for a started program's window.
type launch struct {
	app    *app
	name   string
	before []x11.Window
	others *launches

	window              *x11.Window // the best so far
	strangerAt, endedAt time.Time
}

// over looks at the windows, and reports whether there is no more to wait for.
func (l *launch) over(windows []x11.Window) bool {
	exited := l.app.hasExited()
	var stranger, reused *x11.Window
	for _, w := range windows {
		old := slices.IndexFunc(l.before, w.Is)
		switch {
		case !w.Visible || slices.Contains([]string{"splash", "notification", "tooltip"}, w.Type):
		case old >= 0:
			if l.resembles(w) && (w.Title != l.before[old].Title || w.Active && !l.before[old].Active) {
				reused = &w
			}
		case l.app.owns(w.PID):
			l.window = &w
			return true
		case l.others.own(w.PID):
		case exited || l.resembles(w) || w.PID == 0 || !l.predates(w.PID):
			stranger = &w // of a running instance, of a child that left the session, or naming no process
		}
	}
	if exited && !l.app.cmd.ProcessState.Success() {
		l.window = nil
		return true
	}
	if l.window = stranger; stranger != nil {
		return exited || since(&l.strangerAt) > strangerWait
	}
	if !exited || l.app.hasChildren() {
		return false
	}
	l.window = reused
	return since(&l.endedAt) > handOverWait || reused != nil && since(&l.endedAt) > strangerWait
}

// predates reports whether a process had a window before the launch.
func (l *launch) predates(pid int) bool {
	return slices.ContainsFunc(l.before, func(w x11.Window) bool { return w.PID == pid })
}

func (l *launch) resembles(w x11.Window) bool {
	return strings.Contains(strings.ToLower(w.App+" "+w.Instance), strings.ToLower(l.name))
}

// since returns the time since it was first called with t.
func since(t *time.Time) time.Duration {
	if t.IsZero() {
		*t = time.Now()
	}
	return time.Since(*t)
}

// launches are the programs whose windows are being waited for, so that none is given another's.
type launches struct{ apps sync.Map }

func (ls *launches) own(pid int) bool {
	for a := range ls.apps.Range {
		if a.(*app).owns(pid) {
			return true
		}
	}
	return false
}
