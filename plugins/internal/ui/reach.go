package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Reach makes the element ready for the pointer, and returns the point at which to hit it. It raises
// the window and scrolls, and fails if a click there would do nothing or go to something else.
func (e *Element) Reach(ctx context.Context) (image.Point, error) {
	x, err := e.prepare(ctx)
	if err != nil {
		return image.Point{}, err
	}
	if e.IsCell() {
		if err := e.finishEditing(ctx); err != nil {
			return image.Point{}, err
		}
	}
	if err := e.scrollIntoView(ctx); err != nil {
		return image.Point{}, err
	}
	screen := image.Rect(0, 0, int(x.Screen.WidthInPixels), int(x.Screen.HeightInPixels))
	if view, err := x.View(); err == nil {
		screen.Max = view.Screen
	}
	n := e.item.node
	box := n.box.Intersect(n.clip).Intersect(screen)
	if box.Empty() {
		return image.Point{}, fmt.Errorf("%s is beyond the edge of the screen; move or maximize its window with manage_window", e)
	}
	var first error
	for _, p := range e.aims(box) {
		err := e.checkUncovered(ctx, x, p)
		if err == nil {
			return p, nil
		}
		if first == nil {
			first = err
		}
	}
	return image.Point{}, first
}

// aims is where to try: the middle, and then the ends, for a link that wraps or is partly covered.
func (e *Element) aims(box image.Rectangle) []image.Point {
	dx, dy := min(box.Dx()/2, 8), min(box.Dy()/2, 8)
	aims := []image.Point{centre(box), {box.Max.X - 1 - dx, box.Min.Y + dy}, {box.Min.X + dx, box.Max.Y - 1 - dy}}
	if e.Toolkit == Qt && e.item.node.is(atspi.RoleCheckBox, atspi.RoleRadioButton) {
		aims[0].X = box.Min.X + dx // it may be stretched far beyond the part that takes clicks
	}
	return aims
}

// prepare raises the element's window, and checks that the element takes input.
func (e *Element) prepare(ctx context.Context) (*x11.Conn, error) {
	s, err := e.d.scene()
	if err != nil {
		return nil, err
	}
	w, err := s.x.Window(e.tree.window.ID)
	if err != nil {
		return nil, stale(e.Ref)
	}
	blocker := s.modalsOf(w)
	if len(blocker) == 0 && !e.item.node.popup && (!w.Active || !s.onTop(w)) {
		active, err := s.x.Activate(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		if active.ID != w.ID {
			blocker = append(blocker, active)
		}
	}
	if len(blocker) > 0 {
		return nil, fmt.Errorf("%s is covered by the modal dialog %s; answer or close that first", e, blocker[0])
	}
	if err := e.refresh(ctx); err != nil {
		return nil, err
	}
	n := e.item.node
	switch {
	case n.hidden:
		return nil, fmt.Errorf("%s is not showing: it is hidden, or in a closed menu or another tab", e)
	case e.tree.disabled(n) && n.parent != nil:
		return nil, fmt.Errorf("%s is disabled", e)
	}
	if menu := e.openMenuElsewhere(); menu != nil {
		return nil, fmt.Errorf("%s is covered: an open menu, with %s, takes all input; choose from it, or press Escape", e, menu)
	}
	return s.x, nil
}

// onTop reports whether no window but w's own dialogs is stacked above w.
func (s *scene) onTop(w x11.Window) bool {
	for _, top := range slices.Backward(s.windows) {
		if top.Visible && top.TransientFor != w.ID && top.Type != "dock" {
			return top.ID == w.ID
		}
	}
	return false
}

// openMenuElsewhere is an item of an open menu that the element has no part in. A click on the
// element would only close that menu.
func (e *Element) openMenuElsewhere() *item {
	n := e.item.node
	if n.popup || n.parent == nil || n.closest(atspi.RoleMenuBar) != nil {
		return nil
	}
	return e.tree.openMenuItem(n)
}

// openMenuItem is an item of an open menu that does not lie below n.
func (t *tree) openMenuItem(n *node) *item {
	for it := range t.root.all() {
		if len(t.popups) > 0 && it.node.popup && it.node.is(atspi.RoleMenuItem) && !slices.Contains(it.node.lineage(), n) && !it.node.hidden {
			return it
		}
	}
	return nil
}

func (e *Element) checkUncovered(ctx context.Context, x *x11.Conn, p image.Point) error {
	n := e.item.node
	top, ok, err := x.WindowAt(p)
	switch {
	case err != nil:
		return err
	case !ok:
		return fmt.Errorf("%s is not showing: no window is where it should be", e)
	case top.Popup && (n.popup || top.Type == "tooltip"):
		return nil
	case top.Popup:
		return fmt.Errorf("%s is covered by an open menu or popup; press Escape to close it", e)
	case top.ID != e.tree.window.ID:
		return fmt.Errorf("%s is covered by window %s; move or close that with manage_window", e, top)
	case n.web && e.Toolkit == Chromium && !n.popup:
		return e.checkHit(ctx, p)
	}
	return nil
}

// checkHit has the browser say what is at p. It answers with a guess and works out the truth in the
// background, so only a later answer counts.
func (e *Element) checkHit(ctx context.Context, p image.Point) error {
	const earliest, latest = 12 * time.Millisecond, 400 * time.Millisecond
	n := e.item.node
	document := n.lineage()[slices.IndexFunc(n.lineage(), func(a *node) bool { return a.is(atspi.RoleDocumentWeb) })]
	labels, err := get(ctx, e, n.path, atspi.Labels())
	if err != nil {
		return err
	}
	own := []string{n.path}
	for _, label := range labels {
		own = append(own, label.Path) // a styled check box lies under its label
	}
	if !isControl(n) && !isField(n) {
		own = append(own, n.parent.path) // text is hit as the element that holds it
	}
	var hit atspi.Object
	start := time.Now()
	ok, err := poll(ctx, latest, func() (ok bool, err error) {
		asked := time.Since(start)
		if hit, err = get(ctx, e, document.path, atspi.At(e.tree.toRaw(n, p), atspi.OnScreen)); err != nil || asked < earliest {
			return false, err
		}
		if hit.Path == "" || slices.Contains(own, hit.Path) {
			return true, nil
		}
		above, err := ancestry(ctx, e.tree.app, hit.Path, atspi.Patient)
		if errors.Is(err, atspi.ErrRefused) {
			return false, nil
		}
		return slices.ContainsFunc(own, func(path string) bool { return above[path] != "" }), err
	})
	if ok || err != nil {
		return err
	}
	cover := "another element of the page"
	for it := range e.tree.root.all() {
		if it.node.path == hit.Path && !slices.Contains(n.lineage(), it.node) {
			cover = it.String()
		}
	}
	return fmt.Errorf("%s is covered by %s; dismiss that first, or click by x and y", e, cover)
}
