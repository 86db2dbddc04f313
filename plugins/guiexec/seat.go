package guiexec

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
	"github.com/deskhost/deskhost/plugins/internal/linux/turn"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	// stallLimit is how long an application may leave typed keys unread.
	stallLimit = 20 * time.Second
	// courtesy is how long an application is waited for when all can go on without it.
	courtesy = 2 * time.Second
	// maxQueuedClicks bounds the wait for clicks that are long since delivered.
	maxQueuedClicks = 64
)

// A seat is the keyboard and pointer of one connection. Whoever has the turn may use it.
type seat struct {
	*desktop
	x       *x11.Conn
	turn    *turn.Lock
	keys    *keyboard.Keyboard
	pointer *pointer.Pointer

	watching *watch // of the action in progress
	clicks   int    // presses that the window manager may not have passed on yet
}

func newSeat(x *x11.Conn, d *desktop) (*seat, error) {
	keys, err := keyboard.New(x)
	if err != nil {
		return nil, err
	}
	p, err := pointer.New(x)
	if err != nil {
		return nil, err
	}
	return &seat{desktop: d, x: x, turn: turn.New(x), keys: keys, pointer: p}, nil
}

// deliver returns once earlier input has reached the applications. A window
// manager holds the pointer up at each press while it moves the focus, and
// keys sent meanwhile would overtake the click.
func (s *seat) deliver(ctx context.Context) error {
	// One round for each press, and one for the new focus to be announced.
	for range min(s.clicks, maxQueuedClicks) + 1 {
		if err := s.x.SyncManager(ctx); err != nil {
			return err
		}
	}
	s.clicks = 0
	return nil
}

// catchUp gives the active application the time to read earlier input.
func (s *seat) catchUp(ctx context.Context) error {
	if err := s.deliver(ctx); err != nil {
		return err
	}
	w, ok, err := s.x.ActiveWindow()
	if !ok || !w.CanPing {
		return err
	}
	if err := s.ping(ctx, w, courtesy); err != nil && !errors.Is(err, errStalled) {
		return err
	}
	return s.x.SyncManager(ctx) // the application may have opened or closed a window
}

var errStalled = errors.New("does not respond")

func (s *seat) ping(ctx context.Context, w x11.Window, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := s.x.Ping(limited, w.ID); {
	case errors.Is(err, x11.ErrWindowGone):
		return nil
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return fmt.Errorf("window %s %w after %s; wait, or close it with manage_window", w, errStalled, limit)
	default:
		return err
	}
}

// barrier returns nil for a window that answers no ping. It waits for the
// window manager too, which would otherwise fall behind on changes of layout
// and stay busy long after the call.
func (s *seat) barrier(w x11.Window) keyboard.Barrier {
	if !w.CanPing {
		return nil
	}
	return func(ctx context.Context) error {
		if err := s.ping(ctx, w, stallLimit); err != nil {
			return err
		}
		return s.x.SyncManager(ctx)
	}
}

// awaitKeyWindow allows for the moment between two windows in which none has the keyboard.
func (s *seat) awaitKeyWindow(ctx context.Context) (w x11.Window, err error) {
	err = s.x.Await(ctx, courtesy/2, func() (ok bool, err error) {
		w, ok, err = s.keyWindow()
		return ok, err
	})
	if errors.Is(err, x11.ErrTimeout) {
		err = errors.New("no window has the keyboard; give a target, or start an application with launch_app")
	}
	return w, err
}

// keyWindow returns the window that keys go to.
func (s *seat) keyWindow() (x11.Window, bool, error) {
	if w, ok, err := s.x.ActiveWindow(); ok || err != nil {
		return w, ok, err
	}
	// With no window manager, the keyboard follows the pointer.
	focus, err := xproto.GetInputFocus(s.x.X).Reply()
	if err != nil || focus.Focus != xproto.InputFocusPointerRoot {
		return x11.Window{}, false, err
	}
	p, err := s.pointer.Position()
	if err != nil {
		return x11.Window{}, false, err
	}
	return s.x.WindowAt(p)
}

// activate raises the window that query names and gives it the keyboard.
func (s *seat) activate(ctx context.Context, query string) (x11.Window, error) {
	w, err := s.x.Find(query)
	if err != nil {
		return w, err
	}
	s.watching.include(ctx, w.ID)
	active, err := s.x.Activate(ctx, w.ID)
	if err == nil && active.ID != w.ID {
		err = fmt.Errorf("window %s is blocked by the dialog %s; deal with that first", w, active)
	}
	return active, err
}
