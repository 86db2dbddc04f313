package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// manageDeadline is how long the window manager or an application gets to obey.
const manageDeadline = 5 * time.Second

// Values in the messages of EWMH and ICCCM.
const (
	fromUser    = 2 // a request that focus-stealing prevention lets through
	stateRemove = 0
	stateAdd    = 1
	iconicState = 3
)

// Activate restores and raises a window, gives it the keyboard, and returns
// the window that then is active: id itself, or the modal dialog that blocks it.
func (c *Conn) Activate(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	windows, err := c.Windows()
	if err != nil {
		return desk.Window{}, err
	}
	at := slices.IndexFunc(windows, func(w desk.Window) bool { return w.ID == id })
	if at < 0 {
		// A window that is still opening is not yet listed.
		w, err := c.Window(id)
		if err != nil {
			return desk.Window{}, err
		}
		windows, at = []desk.Window{w}, 0
	}
	w, front := windows[at], windows[at]
	c.noteGrab()
	c.askFocus(id)
	for _, above := range slices.Backward(windows[at+1:]) {
		if c.blocks(above, w) {
			front = above
			c.askFocus(front.ID)
			break
		}
	}
	var active desk.Window
	_, err = c.confirm(ctx, w, "take the focus", func(now desk.Window) bool {
		active, _, _ = c.ActiveWindow()
		return now.Visible && (active.ID == front.ID || c.blocks(active, front))
	})
	return active, err
}

func (c *Conn) askFocus(id desk.WindowID) {
	if c.managerSupports("_NET_ACTIVE_WINDOW") {
		c.tellManager(id, "_NET_ACTIVE_WINDOW", fromUser)
		return
	}
	xproto.ConfigureWindow(c.X, xproto.Window(id), xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	xproto.SetInputFocus(c.X, xproto.InputFocusPointerRoot, xproto.Window(id), xproto.TimeCurrentTime)
}

// blocks reports whether dialog is modal for w.
func (c *Conn) blocks(dialog, w desk.Window) bool {
	if !dialog.Modal {
		return false
	}
	for range 8 { // owners may form a loop
		if dialog.TransientFor == w.ID {
			return true
		}
		if dialog.TransientFor == desk.WindowID(c.Root) {
			return dialog.PID != 0 && dialog.PID == w.PID && w.TransientFor == 0 // modal for its whole application
		}
		var err error
		if dialog, err = c.Window(dialog.TransientFor); err != nil {
			break
		}
	}
	return false
}

// MoveResize asks for a window's Bounds to be bounds, and returns the window
// as it then is. Compare the two: an application has a least size, a terminal
// grows by whole characters, and the window manager keeps windows in reach.
func (c *Conn) MoveResize(ctx context.Context, id desk.WindowID, bounds image.Rectangle) (desk.Window, error) {
	if bounds.Empty() || !bounds.In(image.Rect(math.MinInt16/2, math.MinInt16/2, math.MaxInt16/2, math.MaxInt16/2)) {
		return desk.Window{}, fmt.Errorf("a window needs a positive width and height, and must lie within %d pixels of the screen's corner", math.MaxInt16/2)
	}
	w, err := c.shown(ctx, id)
	if err != nil {
		return desk.Window{}, err
	}
	// A window that fills the screen, in either direction, ignores new bounds.
	c.setMaximized(id, stateRemove)
	c.tellManager(id, "_NET_WM_STATE", stateRemove, uint32(c.Atom("_NET_WM_STATE_FULLSCREEN")), 0, fromUser)
	if w, err = c.confirm(ctx, w, "leave its maximized state", func(now desk.Window) bool { return !now.Maximized }); err != nil {
		return desk.Window{}, err
	}
	// The position is that of the frame's corner, and the size that of the client.
	at := bounds.Min.Add(w.Client.Min.Sub(w.Content.Min))
	size := bounds.Size().Add(w.Client.Size().Sub(w.Bounds.Size()))
	values := []uint32{uint32(at.X), uint32(at.Y), uint32(max(1, size.X)), uint32(max(1, size.Y))}
	if c.managerSupports("_NET_MOVERESIZE_WINDOW") {
		const allFour = 0xf << 8
		c.tellManager(id, "_NET_MOVERESIZE_WINDOW", append([]uint32{xproto.GravityNorthWest | allFour | fromUser<<12}, values...)...)
	} else {
		xproto.ConfigureWindow(c.X, xproto.Window(id), xproto.ConfigWindowX|xproto.ConfigWindowY|xproto.ConfigWindowWidth|xproto.ConfigWindowHeight, values)
	}
	inStep := c.managerSupports("_NET_REQUEST_FRAME_EXTENTS")
	return c.confirm(ctx, w, "move", func(now desk.Window) bool { return inStep || now.Bounds == bounds || now.Bounds != w.Bounds })
}

// Maximize makes a window fill the screen, and returns it as it then is.
func (c *Conn) Maximize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	w, err := c.shown(ctx, id)
	if err != nil {
		return desk.Window{}, err
	}
	if !c.allows(id, "_NET_WM_ACTION_MAXIMIZE_HORZ") {
		return desk.Window{}, fmt.Errorf("window %s cannot be maximized; move it instead", w)
	}
	c.setMaximized(id, stateAdd)
	return c.confirm(ctx, w, "maximize", func(now desk.Window) bool { return now.Maximized })
}

// Minimize hides a window, and returns it as it then is.
func (c *Conn) Minimize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	w, err := c.Window(id)
	if err != nil || w.Minimized {
		return w, err
	}
	if !c.allows(id, "_NET_WM_ACTION_MINIMIZE") {
		return desk.Window{}, fmt.Errorf("window %s cannot be minimized; move or close it instead", w)
	}
	c.tellManager(id, "WM_CHANGE_STATE", iconicState)
	return c.confirm(ctx, w, "minimize", func(now desk.Window) bool { return now.Minimized })
}

// CloseWindow does what a window's close button does. If the application opens
// a dialog instead, as for unsaved work, that is returned, and the window is
// still open. With neither a dialog nor an error, the window is gone.
func (c *Conn) CloseWindow(ctx context.Context, id desk.WindowID) (dialog *desk.Window, err error) {
	before, err := c.Windows()
	if err != nil {
		return nil, err
	}
	isTarget := func(w desk.Window) bool { return w.ID == id }
	at := slices.IndexFunc(before, isTarget)
	if at < 0 {
		return nil, desk.ErrWindowGone
	}
	w := before[at]
	if c.managerSupports("_NET_CLOSE_WINDOW") {
		c.tellManager(id, "_NET_CLOSE_WINDOW", xproto.TimeCurrentTime, fromUser)
	} else {
		c.tellClient(id, "WM_DELETE_WINDOW", xproto.TimeCurrentTime)
	}
	err = c.Await(ctx, manageDeadline, func() (bool, error) {
		now, err := c.Windows()
		if err != nil || !slices.ContainsFunc(now, isTarget) {
			return true, err
		}
		for _, other := range now {
			isNew := !slices.ContainsFunc(before, func(old desk.Window) bool { return old.ID == other.ID })
			sameProcess := other.PID != 0 && other.PID == w.PID
			if isNew && (other.TransientFor == id || sameProcess) {
				dialog = &other
			}
		}
		return dialog != nil, nil
	})
	if errors.Is(err, desk.ErrTimeout) {
		err = fmt.Errorf("window %s is still open after %s: it is busy, or waits for an answer; take a screenshot", w, manageDeadline)
	}
	return dialog, err
}

// shown reads a window, restoring it first if it is minimized.
func (c *Conn) shown(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	w, err := c.Window(id)
	if err != nil || !w.Minimized {
		return w, err
	}
	if _, err := c.Activate(ctx, id); err != nil {
		return desk.Window{}, err
	}
	return c.Window(id)
}

// confirm waits until the window manager has dealt with our requests and w is as wanted.
func (c *Conn) confirm(ctx context.Context, w desk.Window, verb string, wanted func(desk.Window) bool) (desk.Window, error) {
	if err := c.SyncManager(ctx); err != nil {
		return desk.Window{}, err
	}
	var now desk.Window
	err := c.Await(ctx, manageDeadline, func() (ok bool, err error) {
		now, err = c.Window(w.ID)
		return err == nil && wanted(now), err
	})
	if errors.Is(err, desk.ErrTimeout) {
		err = fmt.Errorf("window %s did not %s within %s; take a screenshot to see what is in the way", w, verb, manageDeadline)
	}
	return now, err
}

// SyncManager returns once the window manager has dealt with all that was sent
// to it so far. It returns at once if the manager offers no way to tell.
func (c *Conn) SyncManager(ctx context.Context) error {
	// This is the one request of EWMH that has an answer and no effect.
	const request = "_NET_REQUEST_FRAME_EXTENTS"
	if !c.managerSupports(request) {
		return c.Sync()
	}
	probe, err := c.NewWindow()
	if err != nil {
		return err
	}
	defer xproto.DestroyWindow(c.X, probe)
	extents := c.Atom("_NET_FRAME_EXTENTS")
	answers := c.Subscribe(func(e xgb.Event) bool {
		change, ok := e.(xproto.PropertyNotifyEvent)
		return ok && change.Window == probe && change.Atom == extents
	})
	defer answers.Close()
	c.tellManager(desk.WindowID(probe), request)
	ctx, cancel := context.WithTimeoutCause(ctx, 2*manageDeadline, errors.New("the window manager does not answer; try again, or end the session with cleanup_session"))
	defer cancel()
	_, err = answers.Next(ctx)
	return err
}

func (c *Conn) managerSupports(hint string) bool {
	return c.has(c.property(c.Root, "_NET_SUPPORTED").words(), hint)
}

func (c *Conn) allows(id desk.WindowID, action string) bool {
	return c.has(c.property(xproto.Window(id), "_NET_WM_ALLOWED_ACTIONS").words(), action)
}

func (c *Conn) setMaximized(id desk.WindowID, how uint32) {
	c.tellManager(id, "_NET_WM_STATE", how, uint32(c.Atom("_NET_WM_STATE_MAXIMIZED_VERT")), uint32(c.Atom("_NET_WM_STATE_MAXIMIZED_HORZ")), fromUser)
}

func (c *Conn) tellManager(id desk.WindowID, kind string, data ...uint32) {
	xproto.SendEvent(c.X, false, c.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, c.message(id, kind, data))
}

func (c *Conn) tellClient(id desk.WindowID, protocol string, data ...uint32) {
	xproto.SendEvent(c.X, false, xproto.Window(id), xproto.EventMaskNoEvent, c.message(id, "WM_PROTOCOLS", append([]uint32{uint32(c.Atom(protocol))}, data...)))
}

func (c *Conn) message(id desk.WindowID, kind string, data []uint32) string {
	words := make([]uint32, 5)
	copy(words, data)
	return string(xproto.ClientMessageEvent{Format: 32, Window: xproto.Window(id), Type: c.Atom(kind), Data: xproto.ClientMessageDataUnionData32New(words)}.Bytes())
}
