package guiexec

import (
	"context"
	"image"
	"sync/atomic"

	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// An executor holds what the tools share.
type executor struct {
	allow    allow.List
	display  x11.Display
	seat     atomic.Pointer[seat]
	launches launches
	desktop
}

// A desktop is the parts that reconnect by themselves.
type desktop struct {
	ui                 *ui.Desktop
	screen             *capture.Screen
	clipboard, primary *clipboard.Board
}

func newExecutor() *executor {
	e := &executor{}
	e.screen = capture.New(&e.display)
	e.clipboard = clipboard.New(&e.display, clipboard.Clipboard)
	e.primary = clipboard.New(&e.display, clipboard.Primary)
	// ui calls these only from within act, so there is a seat and it is our turn.
	e.ui = ui.New(&e.display, ui.Hands{
		Click: func(ctx context.Context, p image.Point) error { return e.seat.Load().tap(ctx, p) },
		Wheel: func(ctx context.Context, p image.Point, dx, dy int) error { return e.seat.Load().roll(ctx, p, dx, dy) },
		Press: func(ctx context.Context, keys string) error { return e.seat.Load().pressNamed(ctx, keys) },
		Type:  func(ctx context.Context, text string) error { return e.seat.Load().typeExactly(ctx, text) },
		Paste: func(ctx context.Context, into *ui.Element, text string) error {
			return e.seat.Load().pasteInto(ctx, into, text)
		},
	})
	return e
}

// connect returns the seat on the live connection.
func (e *executor) connect() (*seat, error) {
	for {
		old := e.seat.Load()
		conn, err := e.display.Conn()
		if err != nil {
			return nil, err
		}
		if old != nil && old.x == conn {
			return old, nil
		}
		s, err := newSeat(conn, &e.desktop)
		if err != nil {
			return nil, conn.Explain(err)
		}
		if e.seat.CompareAndSwap(old, s) {
			return s, nil
		}
	}
}

// act runs one action in its turn, and adds what it led to. The turn lasts
// through the observation, so the changes reported are this action's own.
func (e *executor) act(ctx context.Context, o observation, action func(*seat) (string, error)) (sdk.Result, error) {
	s, err := e.connect()
	if err != nil {
		return sdk.Result{}, err
	}
	release, err := s.turn.Take(ctx)
	if err != nil {
		return sdk.Result{}, s.x.Explain(err)
	}
	defer release()
	w, err := s.watch(ctx, o)
	if err != nil {
		return sdk.Result{}, err
	}
	defer w.close()
	s.watching = w
	done, err := action(s)
	if err != nil {
		return sdk.Result{}, w.explain(s.x.Explain(err))
	}
	return w.report(ctx, done), nil
}
