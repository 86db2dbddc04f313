package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// Reach makes an element ready for the pointer, and returns the point at which to hit it. It raises
// the window and scrolls, and fails if a click there would do nothing or go to something else.
func (s *Session) Reach(ctx context.Context, e *Element) (image.Point, error) {
	if err := s.prepare(ctx, e); err != nil {
		return image.Point{}, err
	}
	if e.Traits().Scripted {
		return s.reachOnPage(ctx, e)
	}
	if uncover := s.driverOf(e).Uncover; uncover != nil {
		if err := uncover(ctx, s, e); err != nil {
			return image.Point{}, err
		}
	}
	if e.Node.Box.Empty() && !e.Node.Offscreen && e.Traits().LosesScrolledBoxes {
		return image.Point{}, notPlaced(e)
	}
	if err := s.scrollIntoView(ctx, e); err != nil {
		return image.Point{}, err
	}
	view, err := s.Screen.View()
	if err != nil {
		return image.Point{}, err
	}
	box, err := provedBox(ctx, e)
	if err != nil {
		return image.Point{}, err
	}
	box = box.Intersect(image.Rectangle{Max: view.Screen})
	if box.Empty() {
		return image.Point{}, offScreen(e)
	}
	var first error
	for _, p := range aims(e.Node, box) {
		_, err := s.checkWindow(e, p)
		if err == nil {
			return p, nil
		}
		first = cmp.Or(first, err)
	}
	return image.Point{}, first
}

// provedBox is the part of the screen that is certain to be the element's.
func provedBox(ctx context.Context, e *Element) (box image.Rectangle, err error) {
	if !e.Traits().RoughBoxes {
		return e.Node.Box.Intersect(e.Node.Clip), nil
	}
	// The proof may need the screen, where a window that was just raised or scrolled is not yet drawn.
	proved, err := until.True(ctx, EffectTimeout/2, func() (bool, error) {
		if box, err = e.Controls().Locate(ctx, e.Node); err != nil || !box.Empty() {
			return true, e.Explain(err)
		}
		return false, e.Refresh(ctx)
	})
	if err == nil && !proved {
		err = notPlaced(e)
	}
	return box, err
}

func notPlaced(e *Element) error {
	return fmt.Errorf("the application does not tell exactly where %s is, so %w; use screenshot and x and y, or press_keys", e, errNoPoint)
}

func offScreen(e *Element) error {
	return fmt.Errorf("%s is beyond the edge of the screen; move or maximize its window with manage_window", e)
}

// aims is where to try: the middle, and then the ends, for a link that wraps or is partly covered.
func aims(n *desk.Node, box image.Rectangle) []image.Point {
	dx, dy := min(box.Dx()/2, 8), min(box.Dy()/2, 8)
	points := []image.Point{desk.Centre(box), {box.Max.X - 1 - dx, box.Min.Y + dy}, {box.Min.X + dx, box.Max.Y - 1 - dy}}
	if n.Traits.Scripted { // a label may begin with its box, and go on with a link
		points = append(points, image.Pt(box.Min.X+dx, box.Min.Y+dy))
	}
	if n.Traits.StretchedToggles && n.Is(desk.RoleCheckBox, desk.RoleRadioButton) {
		points[0].X = box.Min.X + dx
		if len(n.Children) > 0 { // the title of a group
			points[0].Y = box.Min.Y + dy
		}
	}
	switch {
	case n.Traits.Scripted:
	case n.Is(desk.RoleToggleButton) && n.States.Has(desk.Expandable): // its box also spans the blank beside its arrow, and what it has opened
		points[0] = box.Min.Add(image.Pt(dx, dy))
	case n.Is(desk.RoleTableCell) && n.Place != nil && n.Parent.Grid.AsIcons && n.Box.Dy() > 48: // its icon may be missing
		points[0].Y = box.Max.Y - dy - 1
	case n.Is(desk.RoleColumnHeader, desk.RoleTableColumnHeader): // a filter may lie in its lower half, and not in the tree
		points[0].Y = box.Min.Y + min(box.Dy()/2, 12)
	}
	return points
}

// prepare raises the element's window, and checks that the element takes input.
func (s *Session) prepare(ctx context.Context, e *Element) error {
	if err := s.raise(ctx, e); err != nil {
		return err
	}
	return s.withGrace(ctx, func() error { return checkReady(ctx, e) })
}

func checkReady(ctx context.Context, e *Element) error {
	if err := e.Refresh(ctx); err != nil {
		return err
	}
	switch n := e.Node; {
	case n.Hidden:
		return fmt.Errorf("%s is not showing: it is hidden, or in a closed menu or another tab", e)
	case n.IsDisabled() && n.Parent != nil:
		return fmt.Errorf("%s is disabled", e)
	}
	if menu := openMenuElsewhere(e); menu != nil {
		return fmt.Errorf("%s is covered: an open menu, with %s, takes all input; choose from it, or press Escape", e, menu)
	}
	return nil
}

func (s *Session) raise(ctx context.Context, e *Element) error {
	blockedBy := func(dialog desk.Window) error {
		return fmt.Errorf("%s is covered by the modal dialog %s; answer or close that first", e, dialog)
	}
	scene, err := s.Reader.Scene()
	if err != nil {
		return err
	}
	w, err := s.Windows.Get(e.Tree.Window.ID)
	if err != nil {
		return desk.StaleRef(e.Ref)
	}
	if dialogs := scene.ModalsOf(w); len(dialogs) > 0 {
		return blockedBy(dialogs[0])
	}
	if e.Traits().FromPixels {
		s.warnOfDialog(scene, w)
	}
	if inFront := w.Active && scene.IsOnTop(w); inFront || e.Node.Popup {
		return nil
	}
	active, err := s.Windows.Activate(ctx, w.ID)
	if err == nil && active.ID != w.ID {
		return blockedBy(active)
	}
	return err
}

// warnOfDialog serves a window without a tree. Its dialog may take all input without saying so, as Tk's do.
func (s *Session) warnOfDialog(scene *desk.Scene, w desk.Window) {
	for _, other := range scene.Windows {
		if other.Visible && other.TransientFor == w.ID && other.Type != "utility" {
			s.warning = fmt.Sprintf(" Its dialog %s is open, and may have kept this from having any effect.", other)
		}
	}
}

// openMenuElsewhere is an item of an open menu that the element has no part in. A click on the
// element would only close that menu.
func openMenuElsewhere(e *Element) *ui.Item {
	n := e.Node
	if n.Popup || n.Parent == nil || n.Closest(desk.RoleMenuBar) != nil {
		return nil
	}
	return e.Tree.OpenMenuItem(n)
}

func (s *Session) scrollIntoView(ctx context.Context, e *Element) error {
	n := e.Node
	byWheel := n.Place != nil && n.Place.Y != desk.HeaderRow && n.Traits.WheelScrollsRows && n.Parent.InView() && !n.Popup
	if n.InView() && (!byWheel || isWhollyInView(n)) {
		return nil
	}
	var err error
	if scroll := s.driverOf(e).ScrollIntoView; scroll != nil {
		err = scroll(ctx, s, e)
	} else if byWheel {
		err = s.wheelTo(ctx, e)
	} else {
		err = e.Explain(e.Controls().ScrollIntoView(ctx, n))
	}
	if err != nil && !errors.Is(err, desk.ErrUnsupported) {
		return err
	}
	m := follow(image.Rectangle{})
	atRest := func() (bool, error) {
		err := e.Refresh(ctx)
		return n.InView() && m.restsAt(n.Box), err
	}
	return Await(ctx, atRest, func() error {
		return fmt.Errorf("%s could not be scrolled into view; scroll the pane that it is in, or maximize its window", e)
	})
}

// checkWindow fails unless a click at p goes to the element's window, or to the popup that it is in.
func (s *Session) checkWindow(e *Element, p image.Point) (inPopup bool, err error) {
	top, ok, err := s.Windows.At(p)
	switch {
	case err != nil:
		return false, err
	case !ok:
		return false, fmt.Errorf("%s is not showing: no window is where it should be", e)
	case top.Popup && top.Type == "tooltip":
		return false, nil
	case top.Popup && e.Node.Popup:
		return true, nil
	case top.Popup:
		return false, fmt.Errorf("%s is covered by an open menu or popup; press Escape to close it", e)
	case top.ID != e.Tree.Window.ID:
		return false, fmt.Errorf("%s is covered by window %s; move or close that with manage_window", e, top)
	}
	return false, nil
}
