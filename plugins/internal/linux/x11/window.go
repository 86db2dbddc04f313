package x11

import (
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"

	"github.com/jezek/xgb/xproto"
)

// Windows lists the applications' windows from the bottom of the stack to the
// top, minimized ones included and popups not.
func (c *Conn) Windows() ([]desk.Window, error) {
	if ids := c.property(c.Root, "_NET_CLIENT_LIST_STACKING").words(); ids != nil {
		windows := make([]xproto.Window, len(ids))
		for i, id := range ids {
			windows[i] = xproto.Window(id)
		}
		return c.describe(windows)
	}
	return c.mappedChildren(false) // there is no window manager
}

// Popups lists the open menus, tooltips and drop-down lists, bottom to top.
func (c *Conn) Popups() ([]desk.Window, error) { return c.mappedChildren(true) }

// Window reads one window afresh. It fails with ErrWindowGone.
func (c *Conn) Window(id desk.WindowID) (desk.Window, error) {
	windows, err := c.describe([]xproto.Window{xproto.Window(id)})
	if err != nil {
		return desk.Window{}, err
	}
	if len(windows) == 0 {
		return desk.Window{}, desk.ErrWindowGone
	}
	return windows[0], nil
}

// ActiveWindow returns the window that has the keyboard, if there is one.
func (c *Conn) ActiveWindow() (w desk.Window, ok bool, err error) {
	id := c.activeID()
	if id == 0 {
		return desk.Window{}, false, c.Err()
	}
	w, err = c.Window(desk.WindowID(id))
	if errors.Is(err, desk.ErrWindowGone) {
		return desk.Window{}, false, nil
	}
	return w, err == nil, err
}

// WindowAt returns the window or popup that a click at p would reach.
func (c *Conn) WindowAt(p image.Point) (w desk.Window, ok bool, err error) {
	// The server knows of shaped windows and of shadows that let clicks through.
	hit, err := xproto.TranslateCoordinates(c.X, c.Root, c.Root, int16(p.X), int16(p.Y)).Reply()
	if err != nil || hit.Child == 0 {
		return desk.Window{}, false, c.Explain(err)
	}
	if w, err := c.Window(desk.WindowID(hit.Child)); err == nil && w.Popup {
		return w, true, nil
	}
	windows, err := c.Windows()
	for _, w := range slices.Backward(windows) {
		if w.Visible && c.topLevel(xproto.Window(w.ID)) == hit.Child {
			return w, true, nil
		}
	}
	return desk.Window{}, false, err
}

// topLevel returns the ancestor of id that is a child of the root, or 0.
func (c *Conn) topLevel(id xproto.Window) xproto.Window {
	for id != 0 {
		tree, err := xproto.QueryTree(c.X, id).Reply()
		if err != nil {
			return 0
		}
		if tree.Parent == c.Root {
			break
		}
		id = tree.Parent
	}
	return id
}

func (c *Conn) activeID() xproto.Window {
	if active := c.property(c.Root, "_NET_ACTIVE_WINDOW").words(); len(active) > 0 {
		return xproto.Window(active[0])
	}
	focus, err := xproto.GetInputFocus(c.X).Reply()
	if err != nil || focus.Focus <= xproto.InputFocusPointerRoot || c.managerSupports("_NET_ACTIVE_WINDOW") {
		return 0
	}
	return c.topLevel(focus.Focus)
}

func (c *Conn) mappedChildren(popups bool) ([]desk.Window, error) {
	tree, err := xproto.QueryTree(c.X, c.Root).Reply()
	if err != nil {
		return nil, c.Explain(err)
	}
	cookies := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	c.socket.batch(func() {
		for i, id := range tree.Children {
			cookies[i] = xproto.GetWindowAttributes(c.X, id)
		}
	})
	var ids []xproto.Window
	for i, cookie := range cookies {
		a, err := cookie.Reply()
		if err == nil && a.MapState == xproto.MapStateViewable && a.Class == xproto.WindowClassInputOutput && a.OverrideRedirect == popups {
			ids = append(ids, tree.Children[i])
		}
	}
	windows, err := c.describe(ids)
	// Toolkits and window managers park tiny windows off the screen, to hold grabs and the focus.
	return slices.DeleteFunc(windows, func(w desk.Window) bool {
		offScreen := w.Client.Max.X <= 0 || w.Client.Max.Y <= 0
		tiny := w.Client.Dx() <= 1 && w.Client.Dy() <= 1
		return offScreen || tiny
	}), err
}

// describe reads the windows in one round trip, and leaves out those that have closed.
func (c *Conn) describe(ids []xproto.Window) ([]desk.Window, error) {
	if len(ids) == 0 {
		return nil, c.Err()
	}
	pending := make([]func() (desk.Window, bool), len(ids))
	c.socket.batch(func() {
		for i, id := range ids {
			pending[i] = c.ask(id)
		}
	})
	active := c.activeID()
	windows := make([]desk.Window, 0, len(ids))
	for _, collect := range pending {
		if w, ok := collect(); ok {
			w.Active = w.ID == desk.WindowID(active)
			windows = append(windows, w)
		}
	}
	return windows, c.Err()
}

// ask sends every request about a window, and returns the function that collects the replies.
func (c *Conn) ask(id xproto.Window) func() (desk.Window, bool) {
	var (
		name, oldName = c.property(id, "_NET_WM_NAME"), c.property(id, "WM_NAME")
		class, pid    = c.property(id, "WM_CLASS"), c.property(id, "_NET_WM_PID")
		state, kind   = c.property(id, "_NET_WM_STATE"), c.property(id, "_NET_WM_WINDOW_TYPE")
		frame, shadow = c.property(id, "_NET_FRAME_EXTENTS"), c.property(id, "_GTK_FRAME_EXTENTS")
		owner         = c.property(id, "WM_TRANSIENT_FOR")
		protocols     = c.property(id, "WM_PROTOCOLS")
		// These come last: if they succeed, the window was there for all of the above.
		attributes = xproto.GetWindowAttributes(c.X, id)
		geometry   = xproto.GetGeometry(c.X, xproto.Drawable(id))
		origin     = xproto.TranslateCoordinates(c.X, id, c.Root, 0, 0)
	)
	return func() (desk.Window, bool) {
		a, errA := attributes.Reply()
		g, errG := geometry.Reply()
		o, errO := origin.Reply()
		if err := errors.Join(errA, errG, errO); err != nil {
			_ = c.Explain(err) // a dead connection then shows in c.Err
			return desk.Window{}, false
		}
		states := state.words()
		w := desk.Window{
			ID: desk.WindowID(id), Title: c.title(id, name, oldName), PID: int(pid.word()),
			Client:    image.Rect(0, 0, int(g.Width), int(g.Height)).Add(image.Pt(int(o.DstX), int(o.DstY))),
			Minimized: c.has(states, "_NET_WM_STATE_HIDDEN"),
			Maximized: c.has(states, "_NET_WM_STATE_MAXIMIZED_VERT") && c.has(states, "_NET_WM_STATE_MAXIMIZED_HORZ"),
			Modal:     c.has(states, "_NET_WM_STATE_MODAL"),
			Visible:   a.MapState == xproto.MapStateViewable, Popup: a.OverrideRedirect,
			Type: c.windowType(kind.words()), TransientFor: desk.WindowID(owner.word()),
			CanPing: c.has(protocols.words(), "_NET_WM_PING"),
		}
		classes, _ := class.text()
		w.Instance, w.App, _ = strings.Cut(strings.TrimRight(classes, "\x00"), "\x00")
		w.Content = grow(w.Client, shadow.words(), -1)
		w.Bounds = grow(w.Content, frame.words(), 1)
		return w, true
	}
}

func (c *Conn) title(id xproto.Window, name, oldName pendingProperty) string {
	if title, _ := name.text(); title != "" {
		return title
	}
	title, kind := oldName.text()
	if kind == c.Atom("COMPOUND_TEXT") {
		// Only Xlib decodes that, and the window manager has had it do so.
		if decoded, _ := c.property(id, "_NET_WM_VISIBLE_NAME").text(); decoded != "" {
			return decoded
		}
	}
	return title
}

func (c *Conn) has(atoms []uint32, name string) bool {
	return slices.Contains(atoms, uint32(c.Atom(name)))
}

func (c *Conn) windowType(atoms []uint32) string {
	for _, kind := range []string{"dialog", "tooltip", "popup_menu", "dropdown_menu", "combo", "menu", "dnd", "notification", "splash", "utility", "toolbar", "dock", "desktop"} {
		if len(atoms) > 0 && c.has(atoms, "_NET_WM_WINDOW_TYPE_"+strings.ToUpper(kind)) {
			return kind
		}
	}
	return "normal"
}

// grow moves r's edges outwards by sign times the extents: left, right, top, bottom.
func grow(r image.Rectangle, extents []uint32, sign int) image.Rectangle {
	if len(extents) != 4 {
		return r
	}
	r.Min = r.Min.Sub(image.Pt(int(extents[0]), int(extents[2])).Mul(sign))
	r.Max = r.Max.Add(image.Pt(int(extents[1]), int(extents[3])).Mul(sign))
	return r
}

// View reads the screen's present size.
func (c *Conn) View() (desk.View, error) {
	root, err := xproto.GetGeometry(c.X, xproto.Drawable(c.Root)).Reply()
	if err != nil {
		return desk.View{}, c.Explain(err)
	}
	return desk.ViewOf(image.Pt(int(root.Width), int(root.Height)))
}
