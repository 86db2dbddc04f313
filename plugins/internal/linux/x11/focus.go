package x11

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// KeyWindow returns the window that keys go to.
func (c *Conn) KeyWindow() (w desk.Window, ok bool, err error) {
	if w, ok, err = c.focusedWindow(); err != nil || !c.keyboardGrabbed() {
		return w, ok, err
	}
	if grabber, found := c.likelyGrabber(w); found {
		return grabber, true, nil
	}
	return w, ok, nil
}

func (c *Conn) focusedWindow() (w desk.Window, ok bool, err error) {
	if w, ok, err := c.ActiveWindow(); ok || err != nil {
		return w, ok, err
	}
	// With no window manager, the keyboard follows the pointer.
	focus, err := xproto.GetInputFocus(c.X).Reply()
	if err != nil || focus.Focus != xproto.InputFocusPointerRoot {
		return desk.Window{}, false, c.Explain(err)
	}
	pointer, err := xproto.QueryPointer(c.X, c.Root).Reply()
	if err != nil {
		return desk.Window{}, false, c.Explain(err)
	}
	return c.WindowAt(image.Pt(int(pointer.RootX), int(pointer.RootY)))
}

// keyboardGrabbed reports whether a program takes all keys, wherever the focus is. It asks for a grab
// that must fail, and so disturbs nobody: the server names another's grab before an unmapped window.
func (c *Conn) keyboardGrabbed() bool {
	probe, err := c.probe()
	if err != nil {
		return false
	}
	reply, err := xproto.GrabKeyboard(c.X, false, probe, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	grabbed := err == nil && reply.Status == xproto.GrabStatusAlreadyGrabbed
	if !grabbed {
		c.grabbedUnder.Store(nil)
	}
	return grabbed
}

// noteGrab remembers which window had the keyboard during a grab, before the focus is moved away from it.
func (c *Conn) noteGrab() {
	if !c.keyboardGrabbed() {
		return
	}
	if w, ok, _ := c.KeyWindow(); ok {
		c.grabbedUnder.Store(&w)
	}
}

// likelyGrabber returns the window of another application than focused's that seems to hold the
// keyboard grab. X does not tell who does, and an application's own menus and lists grab too.
func (c *Conn) likelyGrabber(focused desk.Window) (desk.Window, bool) {
	popups, _ := c.Popups() // a lost connection shows when the keys are sent
	for _, popup := range slices.Backward(popups) {
		if !slices.Contains([]string{"tooltip", "notification", "dock"}, popup.Type) {
			return popup, !c.sameApplication(popup, focused)
		}
	}
	if before := c.grabbedUnder.Load(); before != nil {
		if w, err := c.Window(before.ID); err == nil && w.Visible {
			return w, !c.sameApplication(w, focused)
		}
	}
	if focused.Type == "dialog" {
		return desk.Window{}, false
	}
	windows, _ := c.Windows()
	for _, w := range slices.Backward(windows) {
		if w.Visible && w.Type == "dialog" && !c.sameApplication(w, focused) {
			return w, true
		}
	}
	return desk.Window{}, false
}

// SameClient reports whether one connection made both windows.
func (c *Conn) SameClient(a, b xproto.Window) bool { return uint32(a^b)&^c.Setup.ResourceIdMask == 0 }

func (c *Conn) sameApplication(a, b desk.Window) bool {
	return a.PID != 0 && a.PID == b.PID || c.SameClient(xproto.Window(a.ID), xproto.Window(b.ID))
}

// A FocusWatch notices when keys would no longer reach a window. It is for one goroutine.
type FocusWatch struct {
	conn   *Conn
	window desk.Window
	last   *focusState // at the last check that passed
}

// focusState is cheap to read, and changes whenever the keyboard may have moved.
type focusState struct {
	focus   xproto.Window
	clients string
	grabbed bool
}

// WatchFocus returns a watch on w.
func (c *Conn) WatchFocus(w desk.Window) *FocusWatch { return &FocusWatch{conn: c, window: w} }

// Check fails with desk.ErrFocusMoved.
func (f *FocusWatch) Check(ctx context.Context) error {
	c := f.conn
	clients, focus := c.property(c.Root, "_NET_CLIENT_LIST"), xproto.GetInputFocus(c.X)
	now := focusState{grabbed: c.keyboardGrabbed(), clients: fmt.Sprint(clients.words())}
	reply, err := focus.Reply()
	if err != nil {
		return c.Explain(err)
	}
	if now.focus = reply.Focus; f.last != nil && *f.last == now {
		return nil
	}
	if f.last != nil {
		if err := c.SyncManager(ctx); err != nil { // it announces a new focus only once it has been told of it
			return err
		}
	}
	w, ok, err := c.KeyWindow()
	switch {
	case err != nil:
		return err
	case !ok:
		return fmt.Errorf("%w from window %s, and no window has it", desk.ErrFocusMoved, f.window)
	case w.ID != f.window.ID:
		return fmt.Errorf("%w to window %s", desk.ErrFocusMoved, w)
	case f.last != nil && now.grabbed && !f.last.grabbed && !c.hasPopup(w):
		return fmt.Errorf("%w to a program that has grabbed it; take a screenshot", desk.ErrFocusMoved)
	}
	// An application passes its keys to a modal dialog, whether or not that was given the focus.
	windows, err := c.Windows()
	if i := slices.IndexFunc(windows, func(dialog desk.Window) bool { return dialog.Visible && c.blocks(dialog, w) }); i >= 0 {
		return fmt.Errorf("%w to window %s", desk.ErrFocusMoved, windows[i])
	}
	f.last = &now
	return err
}

func (c *Conn) hasPopup(w desk.Window) bool {
	popups, _ := c.Popups()
	return slices.ContainsFunc(popups, func(popup desk.Window) bool { return c.sameApplication(popup, w) })
}
