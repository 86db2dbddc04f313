package linux

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// windows is desk.Windows on whichever connection is live.
type windows struct{ display *x11.Display }

func (ws windows) List() ([]desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return nil, err
	}
	return c.Windows()
}

func (ws windows) Popups() ([]desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return nil, err
	}
	return c.Popups()
}

func (ws windows) Get(id desk.WindowID) (desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, err
	}
	return c.Window(id)
}

func (ws windows) Active() (desk.Window, bool, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, false, err
	}
	return c.ActiveWindow()
}

func (ws windows) KeyWindow() (desk.Window, bool, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, false, err
	}
	return c.KeyWindow()
}

func (ws windows) At(p image.Point) (desk.Window, bool, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, false, err
	}
	return c.WindowAt(p)
}

func (ws windows) Activate(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, err
	}
	return c.Activate(ctx, id)
}

func (ws windows) MoveResize(ctx context.Context, id desk.WindowID, bounds image.Rectangle) (desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, err
	}
	return c.MoveResize(ctx, id, bounds)
}

func (ws windows) Maximize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, err
	}
	return c.Maximize(ctx, id)
}

func (ws windows) Minimize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return desk.Window{}, err
	}
	return c.Minimize(ctx, id)
}

func (ws windows) Close(ctx context.Context, id desk.WindowID) (*desk.Window, error) {
	c, err := ws.display.Conn()
	if err != nil {
		return nil, err
	}
	return c.CloseWindow(ctx, id)
}

func (ws windows) Await(ctx context.Context, timeout time.Duration, done func() (bool, error)) error {
	c, err := ws.display.Conn()
	if err != nil {
		return err
	}
	return c.Await(ctx, timeout, done)
}

func (ws windows) Sync(ctx context.Context) error {
	c, err := ws.display.Conn()
	if err != nil {
		return err
	}
	return c.SyncManager(ctx)
}

func (ws windows) Ping(ctx context.Context, w desk.Window, limit time.Duration) error {
	if !w.CanPing {
		return nil
	}
	c, err := ws.display.Conn()
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := c.Ping(limited, w.ID); {
	case errors.Is(err, desk.ErrWindowGone):
		return nil
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return fmt.Errorf("window %s %w after %s; wait, or close it with manage_window", w, desk.ErrStalled, limit)
	default:
		return err
	}
}
