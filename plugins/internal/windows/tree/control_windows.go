package tree

import (
	"context"
	"errors"
	"strings"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/windows/uia"
)

var classicTraits = desk.Traits{Name: "classic", Choosing: desk.ChooseDirectly, StretchedToggles: true}

// readerOf returns what reads a classic control, or nil for any other window. A toolkit's class that
// is derived from a classic one has a name of its own, and may keep its state elsewhere.
func readerOf(h win32.HWND) func(*reader, *desk.Node, win32.HWND) *desk.Node {
	style := h.Style()
	hasStrings := func(ownerDrawn, kept uint32) bool { return style&ownerDrawn == 0 || style&kept != 0 }
	switch class := strings.ToLower(h.Class()); {
	case class == "button":
		return (*reader).readButton
	case class == "static":
		return (*reader).readStatic
	case class == "edit", class == "richedit20w", class == "richedit50w":
		return (*reader).readEdit
	case class == "combobox" && hasStrings(win32.CBS_OWNERDRAWFIXED|win32.CBS_OWNERDRAWVARIABLE, win32.CBS_HASSTRINGS):
		return (*reader).readComboBox
	case (class == "listbox" || class == "combolbox") && hasStrings(win32.LBS_OWNERDRAWFIXED|win32.LBS_OWNERDRAWVARIABLE, win32.LBS_HASSTRINGS):
		return (*reader).readListBox
	case class == "msctls_trackbar32":
		return (*reader).readSlider
	case class == "msctls_progress32":
		return (*reader).readProgressBar
	case class == "msctls_statusbar32" && sharesLayout(h):
		return (*reader).readStatusBar
	case class == "systabcontrol32" && sharesLayout(h):
		return (*reader).readTabs
	case class == "syslistview32" && sharesLayout(h):
		return (*reader).readListView
	case class == "systreeview32" && sharesLayout(h):
		return (*reader).readTreeView
	}
	return nil
}

// readControl reads a child window, unless that has been done.
func (r *reader) readControl(parent *desk.Node, h win32.HWND) {
	if parent != nil && r.seen[h] || r.err != nil {
		return
	}
	r.seen[h] = true
	read := readerOf(h)
	if read == nil {
		r.readInside(r.addControl(parent, containerRole(h), control{h: h}), h)
		return
	}
	n := read(r, parent, h)
	if n.Is(desk.RolePageTabList) && parent != nil { // its pages may be its children, and are no part of its row of tabs
		n = parent
	}
	for _, child := range h.Children() {
		r.readControl(n, child)
	}
}

// containerRole tells a tool bar, whose fields often count only at Enter, from other windows of no classic kind.
func containerRole(h win32.HWND) desk.Role {
	if class := strings.ToLower(h.Class()); class == "toolbarwindow32" || class == "rebarwindow32" {
		return desk.RoleToolBar
	}
	return desk.RolePanel
}

// readInside reads what a window of no classic kind holds.
func (r *reader) readInside(n *desk.Node, h win32.HWND) {
	if r.err == nil && !r.hasTimedOut() {
		if err := r.readElements(n, h); err != nil && !errors.Is(err, desk.ErrUnsupported) && h.Exists() {
			r.reading.Interrupted = err
		}
	}
	for _, child := range h.Children() {
		r.readControl(n, child)
	}
}

func holdsClassic(h win32.HWND) bool {
	for _, child := range h.Children() {
		if readerOf(child) != nil || holdsClassic(child) {
			return true
		}
	}
	return false
}

// A control is a window. It is the operator of those that have nothing more.
type control struct {
	desk.NoControls
	h win32.HWND
}

// A classic is the operator of a classic control.
type classic interface {
	desk.Controls
	handle() win32.HWND
	// update reads the node's place and states.
	update(*asker, *desk.Node)
}

func (r *reader) addControl(parent *desk.Node, role desk.Role, c classic) *desk.Node {
	n := r.add(parent, role, c, c.handle())
	c.update(&r.asker, n)
	return n
}

func refresh(ctx context.Context, c classic, n *desk.Node) error {
	return ask(ctx, c.handle(), func(a *asker) { c.update(a, n) })
}

func (c control) handle() win32.HWND { return c.h }

func (c control) Refresh(ctx context.Context, n *desk.Node) error { return refresh(ctx, c, n) }

func (c control) update(_ *asker, n *desk.Node) {
	root := c.h.Root()
	clip, takesInput := root.Bounds(), c.h == root || c.h.IsEnabled()
	for around := c.h; around != root && around != 0; {
		around = around.Parent()
		clip = clip.Intersect(around.Client())
		takesInput = takesInput && (around == root || around.IsEnabled()) // a dialog disables the root, which is told apart
	}
	place(n, c.h.Bounds(), clip)
	n.Hidden = !c.h.IsVisible()
	setState(n, shown, !n.Hidden)
	setState(n, enabled, takesInput)
	setState(n, desk.Focusable, c.h.Style()&win32.WS_TABSTOP != 0)
	setState(n, desk.Focused, c.h.Focus() == c.h)
}

func (c control) Focus(ctx context.Context, _ *desk.Node) error {
	if err := ask(ctx, c.h, func(a *asker) { a.send(c.h, win32.WM_NULL, 0, 0) }); err != nil {
		return err
	}
	_, err := win32.OnThread(ctx, uia.CallLimit, func() (uintptr, error) {
		defer c.h.Attach()()
		return win32.SetFocus.Call(c.h), nil
	})
	if errors.Is(err, win32.ErrTimeout) {
		return desk.ErrNotResponding
	}
	return err
}

// notifyParent tells a program what its control would have told it of a person's doing. It does not
// wait, since the program may open a dialog; but later questions are answered after it.
func (c control) notifyParent(message uint32, low, high int) {
	win32.SendNotifyMessageW.Call(c.h.Parent(), message, uint32(uint16(low))|uint32(high)<<16, c.h)
}

// withoutMnemonic drops the ampersand that marks a name's key, and the shortcut after a menu item's.
func withoutMnemonic(name string) string {
	name, _, _ = strings.Cut(name, "\t")
	return strings.NewReplacer("&&", "&", "&", "").Replace(name)
}

func (r *reader) readStatic(parent *desk.Node, h win32.HWND) *desk.Node {
	n := r.addControl(parent, desk.RoleLabel, control{h: h})
	switch h.Style() & win32.SS_TYPEMASK {
	case win32.SS_ICON, win32.SS_BITMAP, win32.SS_ENHMETAFILE: // whose text is the name of a resource
		n.Role = desk.RoleImage
	default:
		if n.Name = strings.ReplaceAll(r.caption(h), "\t", " "); h.Style()&win32.SS_NOPREFIX == 0 {
			n.Name = withoutMnemonic(n.Name)
		}
	}
	if len(h.Children()) > 0 && n.Name == "" {
		n.Role = desk.RolePanel
	}
	return n
}

type button struct{ control }

func (r *reader) readButton(parent *desk.Node, h win32.HWND) *desk.Node {
	role := desk.RoleButton
	switch h.Style() & win32.BS_TYPEMASK {
	case win32.BS_CHECKBOX, win32.BS_AUTOCHECKBOX, win32.BS_3STATE, win32.BS_AUTO3STATE:
		role = desk.RoleCheckBox
	case win32.BS_RADIOBUTTON, win32.BS_AUTORADIOBUTTON:
		role = desk.RoleRadioButton
	case win32.BS_GROUPBOX: // what it frames are its siblings
		role = desk.RoleHeading
	}
	n := r.addControl(parent, role, button{control{h: h}})
	n.Name = withoutMnemonic(r.caption(h))
	return n
}

func (b button) Refresh(ctx context.Context, n *desk.Node) error { return refresh(ctx, b, n) }

func (b button) update(a *asker, n *desk.Node) {
	b.control.update(a, n)
	if n.IsToggle() {
		check := a.number(b.h, win32.BM_GETCHECK, 0, 0)
		setState(n, desk.Checked, check == win32.BST_CHECKED)
		setState(n, desk.Indeterminate, check == win32.BST_INDETERMINATE)
	}
}
