package vnc

import (
	"context"
	"fmt"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

const screenID desk.WindowID = 1

var errNoWindows = fmt.Errorf("managing windows is %w on a VNC desktop, which shows only its whole screen; use the pointer or keys", desk.ErrUnsupported)

// windows is desk.Windows, with the whole screen as the one window.
type windows struct{ relay *relay.Client }

func (ws windows) Get(id desk.WindowID) (desk.Window, error) {
	if id != screenID {
		return desk.Window{}, desk.ErrWindowGone
	}
	size, err := ws.relay.Size(context.Background())
	all := image.Rectangle{Max: size}
	return desk.Window{
		ID: screenID, Title: "Whole screen", App: "VNC", Type: desk.WholeScreen,
		Bounds: all, Client: all, Content: all, Active: true, Visible: true,
	}, err
}

func (ws windows) List() ([]desk.Window, error) {
	w, err := ws.Get(screenID)
	if err != nil {
		return nil, err
	}
	return []desk.Window{w}, nil
}

func (ws windows) Active() (desk.Window, bool, error) {
	w, err := ws.Get(screenID)
	return w, err == nil, err
}

func (ws windows) KeyWindow() (desk.Window, bool, error)     { return ws.Active() }
func (ws windows) At(image.Point) (desk.Window, bool, error) { return ws.Active() }
func (windows) Popups() ([]desk.Window, error)               { return nil, nil }

func (ws windows) Activate(_ context.Context, id desk.WindowID) (desk.Window, error) {
	return ws.Get(id)
}

func (windows) MoveResize(context.Context, desk.WindowID, image.Rectangle) (desk.Window, error) {
	return desk.Window{}, errNoWindows
}

func (windows) Maximize(context.Context, desk.WindowID) (desk.Window, error) {
	return desk.Window{}, errNoWindows
}

func (windows) Minimize(context.Context, desk.WindowID) (desk.Window, error) {
	return desk.Window{}, errNoWindows
}

func (windows) Close(context.Context, desk.WindowID) (*desk.Window, error) { return nil, errNoWindows }

func (windows) Await(ctx context.Context, timeout time.Duration, done func() (bool, error)) error {
	ok, err := until.True(ctx, timeout, done)
	if !ok && err == nil {
		return desk.ErrTimeout
	}
	return err
}

func (ws windows) Sync(ctx context.Context) error { return ws.relay.Sync(ctx) }

func (windows) Ping(context.Context, desk.Window, time.Duration) error { return nil }
