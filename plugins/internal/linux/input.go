package linux

import (
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/inputlock"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// maxQueuedClicks bounds the wait for clicks that are long since delivered.
const maxQueuedClicks = 64

// input is desk.Input.
type input struct {
	display   *x11.Display
	windows   windows
	clipboard *clipboard.Board

	live     atomic.Pointer[devices] // of the latest connection
	*devices                         // of whoever holds the lock; guarded by holding
	holding  sync.Mutex              // keeps a holder on a lost connection apart from one on the next

	clickLog desk.ClickLog
	logging  atomic.Pointer[x11.Conn] // the connection that fills clickLog
}

// devices are the keyboard and the pointer of one connection.
type devices struct {
	conn    *x11.Conn
	lock    *inputlock.Lock
	keys    *keyboard.Keyboard
	pointer *pointer.Pointer

	recovered    bool          // from the death of an earlier process
	holder       xproto.Window // 0 until something is held; see noteHeld
	queuedClicks int           // presses that the window manager may not have passed on yet
}

func (in *input) connect() (*devices, error) {
	for {
		old := in.live.Load()
		conn, err := in.display.Conn()
		if err != nil {
			return nil, err
		}
		if old != nil && old.conn == conn {
			return old, nil
		}
		keys, errKeys := keyboard.New(conn)
		p, errPointer := pointer.New(conn)
		if err := errors.Join(errKeys, errPointer); err != nil {
			return nil, conn.Explain(err)
		}
		if d := (&devices{conn: conn, lock: inputlock.New(conn), keys: keys, pointer: p}); in.live.CompareAndSwap(old, d) {
			return d, nil
		}
	}
}

func (in *input) Lock(ctx context.Context) (unlock func(), err error) {
	d, err := in.connect()
	if err != nil {
		return nil, err
	}
	release, err := d.lock.Take(ctx)
	if err != nil {
		return nil, d.conn.Explain(err)
	}
	in.holding.Lock()
	in.devices = d
	if !d.recovered {
		d.recovered = true
		in.releaseLeftovers()
		in.clipboard.Adopt(ctx)
	}
	return func() {
		in.holding.Unlock()
		release()
	}, nil
}

func (in *input) Clicks() *desk.ClickLog {
	// A failure to connect shows in whatever else the caller does.
	if conn, err := in.display.Conn(); err == nil && in.logging.Swap(conn) != conn {
		pointer.LogClicks(conn, &in.clickLog)
	}
	return &in.clickLog
}

// Flush waits for the window manager, which holds the pointer up at each press while it moves the focus.
func (in *input) Flush(ctx context.Context) error {
	// One round for each press, and one for the new focus to be announced.
	for range min(in.queuedClicks, maxQueuedClicks) + 1 {
		if err := in.conn.SyncManager(ctx); err != nil {
			return err
		}
	}
	in.queuedClicks = 0
	return nil
}

// flushClicks keeps keys from overtaking a click, and costs nothing if there was none.
func (in *input) flushClicks(ctx context.Context) error {
	if in.queuedClicks == 0 {
		return nil
	}
	return in.Flush(ctx)
}

func (in *input) CatchUp(ctx context.Context) error {
	if err := in.Flush(ctx); err != nil {
		return err
	}
	w, ok, err := in.conn.ActiveWindow()
	if !ok || !w.CanPing {
		return err
	}
	if err := in.windows.Ping(ctx, w, desk.BriefWait); err != nil && !errors.Is(err, desk.ErrStalled) {
		return err
	}
	return in.conn.SyncManager(ctx) // the application may have opened or closed a window
}

func (in *input) ReleaseAll() error {
	return in.conn.Explain(errors.Join(in.pointer.ReleaseAll(), in.keys.ReleaseAll()))
}

func (in *input) Position() (image.Point, error) {
	p, err := in.pointer.Position()
	return p, in.conn.Explain(err)
}

func (in *input) Move(to image.Point) error { return in.conn.Explain(in.pointer.Move(to)) }

func (in *input) Click(at image.Point, b desk.Button, count int) error {
	in.queuedClicks += count
	return in.conn.Explain(in.pointer.Click(at, b, count))
}

func (in *input) ButtonDown(b desk.Button) error {
	in.queuedClicks++
	in.noteHeld(nil)
	return in.conn.Explain(in.pointer.Down(b))
}

func (in *input) ButtonUp(b desk.Button) error { return in.conn.Explain(in.pointer.Up(b)) }

func (in *input) Wheel(at image.Point, dx, dy int) error {
	return in.conn.Explain(in.pointer.Wheel(at, dx, dy))
}

func (in *input) Drag(ctx context.Context, from, to image.Point, wait func(context.Context, desk.DragStage) error) error {
	in.noteHeld(&from)
	defer in.noteHeld(nil)
	return in.conn.Explain(in.pointer.Drag(ctx, from, to, wait))
}
