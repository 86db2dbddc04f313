package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// errNoPoint marks an element that the pointer cannot reach, although no overlay is meant to keep it away.
// Its own action may stand in for a click.
var errNoPoint = errors.New("no point of it takes a click")

// A pageReach is the search for a point at which the browser says that a click reaches an element.
type pageReach struct {
	session *Session
	e       *Element
	// faces are what may be drawn for the element: itself, the wrapper of a field without a size, a toggle's labels.
	faces []*desk.Node

	point   image.Point
	cover   *desk.Node // what was last found over the middle of a face
	blocked error      // why the desktop would not pass a click on
}

func (s *Session) reachOnPage(ctx context.Context, e *Element) (image.Point, error) {
	r := &pageReach{session: s, e: e}
	if err := r.findFaces(ctx); err != nil {
		return image.Point{}, e.Explain(err)
	}
	ok, err := r.probe(ctx)
	if ok || err != nil {
		return r.point, e.Explain(err)
	}
	for _, try := range []func(context.Context) (bool, error){r.scrollIntoView, r.scrollClear} {
		if ok, err = try(ctx); ok || err != nil {
			break
		}
	}
	if err != nil {
		return image.Point{}, e.Explain(err)
	}
	if err := e.Recheck(ctx); err != nil { // scrolling may have filled it with another row
		return image.Point{}, err
	}
	if !ok {
		return image.Point{}, r.failure()
	}
	return r.point, nil
}

// isDrawn reports whether n has a size, and has not been put aside where no scrolling leads.
func isDrawn(n *desk.Node) bool {
	const least = 3
	return n.Box.Dx() >= least && n.Box.Dy() >= least && !n.IsPutAside()
}

func (r *pageReach) findFaces(ctx context.Context) error {
	n := r.e.Node
	if isDrawn(n) {
		r.faces = append(r.faces, n)
	}
	if len(r.faces) == 0 && n.IsField() {
		for above := n.Parent; isWidgetOf(above, n); above = above.Parent {
			if isDrawn(above) {
				r.faces = append(r.faces, above)
				break
			}
		}
	}
	if n.IsToggle() || n.Is(desk.RoleButton) && !isDrawn(n) {
		labels, err := r.e.Controls().Labels(ctx, n)
		if err != nil {
			return err
		}
		r.faces = append(r.faces, slices.DeleteFunc(labels, func(l *desk.Node) bool { return !l.Is(desk.RoleLabel) || !isDrawn(l) })...)
	}
	return nil
}

// isWidgetOf reports whether a wrapper is near a field, holds no other, and is no larger than a field is drawn.
func isWidgetOf(wrapper, field *desk.Node) bool {
	const widestToggle = 100 // a wider wrapper has room beside it, where a click does nothing
	return isAround(wrapper, field) && (!field.IsToggle() || wrapper.Box.Dx() <= widestToggle)
}

func isAround(wrapper, field *desk.Node) bool {
	const near, margin = 5, 60
	if !wrapper.Traits.Scripted || len(field.Lineage())-len(wrapper.Lineage()) > near {
		return false
	}
	if wrapper.Box.Dy() > field.Box.Dy()+margin && !field.IsProxy() {
		return false
	}
	return wrapper.Find(func(n *desk.Node) bool { return n != field && (n.IsField() || n.Is(desk.RoleRadioButton)) }) == nil
}

// probe looks for the point without scrolling.
func (r *pageReach) probe(ctx context.Context) (bool, error) {
	view, err := r.session.Screen.View()
	if err != nil {
		return false, err
	}
	r.cover, r.blocked = nil, nil
	for _, face := range r.faces {
		box := face.Box.Intersect(face.Clip).Intersect(image.Rectangle{Max: view.Screen})
		if !face.IsInClip() || box.Empty() {
			continue
		}
		for _, r.point = range aims(face, box) {
			if ok, err := r.probePoint(ctx, face); ok || err != nil {
				return ok, err
			}
		}
	}
	return false, nil
}

func (r *pageReach) probePoint(ctx context.Context, face *desk.Node) (bool, error) {
	inPopup, err := r.session.checkWindow(r.e, r.point)
	if err != nil {
		r.blocked = cmp.Or(r.blocked, err)
		return false, nil
	}
	if inPopup {
		return face.InView(), nil
	}
	hit, err := r.e.Controls().HitTest(ctx, r.e.Node, r.point)
	if err != nil {
		return false, err
	}
	if r.takesClick(hit, face) {
		return true, nil
	}
	r.cover = cmp.Or(r.cover, hit)
	return false, nil
}

// takesClick reports whether a click on hit is one on the element.
func (r *pageReach) takesClick(hit, face *desk.Node) bool {
	n := r.e.Node
	if n.Is(desk.RoleStatic) { // text is hit as the element that holds it, or as one of its other runs
		for hit.Is(desk.RoleStatic) && hit != n.Parent {
			hit = hit.Parent
		}
		return hit == n.Parent
	}
	for above := hit; above != nil; above = above.Parent {
		switch {
		case above == n, above.ID == face.ID, slices.ContainsFunc(r.faces, func(f *desk.Node) bool { return f.ID == above.ID }):
			return true
		case n.Within(above):
			return n.IsField() && isWidgetOf(above, n) // such as a placeholder
		case isOwnControl(above, n):
			return false
		}
	}
	return false
}

// isOwnControl reports whether other would keep a click that is meant for n, as a link in a label or a tab's close button does.
func isOwnControl(other, n *desk.Node) bool {
	if !other.IsControl() && !other.HoldsText {
		return false
	}
	isContainer := !n.IsControl() || n.Is(desk.RoleDateEditor, desk.RoleComboBox, desk.RoleLink, desk.RoleButton)
	return !isContainer || !other.Within(n)
}

func (r *pageReach) refresh(ctx context.Context) error {
	err := r.e.Refresh(ctx)
	for _, face := range r.faces {
		if err == nil && !r.e.Node.Within(face) {
			err = r.e.Controls().Refresh(ctx, face)
		}
	}
	return err
}

// anchor is the face to scroll to. The box that a browser tells of a hidden control may be anywhere.
func (r *pageReach) anchor() *desk.Node {
	if len(r.faces) == 0 {
		return r.e.Node
	}
	return r.faces[len(r.faces)-1]
}

// await probes whenever the anchor is at rest, until the point is found or the time is up.
func (r *pageReach) await(ctx context.Context, limit time.Duration, giveUp func() bool) (found bool, err error) {
	m := follow(r.anchor().Box)
	_, err = until.True(ctx, limit, func() (bool, error) {
		if err := r.refresh(ctx); err != nil {
			return false, err
		}
		if !m.restsAt(r.anchor().Box) {
			return false, nil
		}
		found, err = r.probe(ctx)
		return found || giveUp(), err
	})
	return found, err
}

func (r *pageReach) scrollIntoView(ctx context.Context) (bool, error) {
	anchor := r.anchor()
	if anchor.InView() || len(r.faces) == 0 {
		return false, nil
	}
	if err := r.e.Controls().ScrollIntoView(ctx, anchor); err != nil && !errors.Is(err, desk.ErrUnsupported) {
		return false, err
	}
	limit := EffectTimeout
	if anchor.IsInClip() { // it may be in view already, and hidden
		limit = fadeTime
	}
	return r.await(ctx, limit, anchor.InView)
}

// scrollClear brings the element to the middle of the page, away from bars that are fixed at its edges.
func (r *pageReach) scrollClear(ctx context.Context) (bool, error) {
	anchor := r.anchor()
	if len(r.faces) == 0 {
		return false, nil
	}
	if !r.isShutOut() {
		corner := image.Pt(anchor.Box.Min.X, desk.Centre(anchor.Page().Box).Y-anchor.Box.Dy()/2)
		if err := r.e.Controls().ScrollTo(ctx, anchor, corner); err != nil && !errors.Is(err, desk.ErrUnsupported) {
			return false, err
		}
	}
	return r.await(ctx, fadeTime, func() bool { return false })
}

// isShutOut reports whether a dialog, or something that fills most of the page, lies over the element.
// An overlay that says nothing is not in the tree, and is hit as the ancestor that holds it.
func (r *pageReach) isShutOut() bool {
	n, page := r.e.Node, r.e.Node.Page().Box
	if r.cover != nil && n.Within(r.cover) {
		return n.States.Has(desk.Showing) && isDrawn(n) && !n.Is(desk.RoleSlider) // whose input may hide in its handle
	}
	for above := r.cover; above != nil && !n.Within(above); above = above.Parent {
		if above.Is(desk.RoleDialog, desk.RoleAlert) || 2*desk.Area(above.Box.Intersect(page)) > desk.Area(page) {
			return true
		}
	}
	return false
}

// isDecorated reports whether the cover is what a page draws in place of a toggle.
func (r *pageReach) isDecorated() bool {
	above := r.cover
	for !r.e.Node.Within(above) {
		above = above.Parent
	}
	return r.e.Node.IsToggle() && isAround(above, r.e.Node)
}

// isUnderBar reports whether the cover spans the page along its top or bottom edge.
func (r *pageReach) isUnderBar() bool {
	const slack = 24 // a scroll bar
	page := r.e.Node.Page().Box
	for above := r.cover; above != nil && !r.e.Node.Within(above); above = above.Parent {
		atEdge := above.Box.Min.Y <= page.Min.Y+slack || above.Box.Max.Y >= page.Max.Y-slack
		if atEdge && 2*above.Box.Dx() > page.Dx() {
			return true
		}
	}
	return false
}

func (r *pageReach) failure() error {
	e := r.e
	switch {
	case r.cover == nil && r.blocked != nil:
		return r.blocked
	case r.cover == nil && len(r.faces) > 0 && r.anchor().InView():
		return offScreen(e)
	case r.cover == nil && len(r.faces) > 0:
		return fmt.Errorf("%s could not be scrolled into view, so %w; use scroll", e, errNoPoint)
	case r.cover == nil, r.isDecorated(), e.Node.Within(r.cover) && !r.isShutOut():
		return fmt.Errorf("%s is not drawn, so %w", e, errNoPoint)
	case r.isUnderBar() && !r.isShutOut():
		return fmt.Errorf("%s is covered by %s, so %w", e, r.coverName(), errNoPoint)
	}
	return fmt.Errorf("%s is covered by %s; dismiss that first, or click by x and y", e, r.coverName())
}

// coverName names the outermost item that the cover is part of, or else the first in it.
func (r *pageReach) coverName() string {
	for _, part := range r.cover.Lineage() {
		if r.e.Node.Within(part) {
			continue
		}
		for it := range r.e.Tree.Root.All() {
			if slices.ContainsFunc(it.Node.Lineage(), func(n *desk.Node) bool { return n.ID == part.ID }) {
				return it.String()
			}
		}
	}
	return "another element of the page"
}

// activate runs the action of an element that Reach has failed for, if that is as good as a click.
// It returns failure otherwise.
func (s *Session) activate(ctx context.Context, e *Element, failure error) error {
	// An option that is not drawn is there for screen readers, and its action may do nothing.
	if !errors.Is(failure, errNoPoint) || !e.Node.IsControl() || e.Role == "option" {
		return failure
	}
	err := e.Controls().Activate(ctx, e.Node)
	if errors.Is(err, desk.ErrUnsupported) {
		return failure
	}
	return e.Explain(err)
}
