package act

import (
	"context"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// isWhollyInView reports whether no more of a cell can show. Of a part, its program may take no click.
func isWhollyInView(n *desk.Node) bool {
	return n.InView() && (n.Box.Intersect(n.Clip).Dy() == n.Box.Dy() || 2*n.Box.Dy() > n.Clip.Dy())
}

// wheelTo serves desk.Traits.WheelScrollsRows. It learns from each turn how far a notch goes.
func (s *Session) wheelTo(ctx context.Context, e *Element) error {
	const mostTurns, mostNotches = 40, 500
	n := e.Node
	perNotch := 0
	for range mostTurns {
		view := n.Parent.Box.Intersect(n.Clip)
		if isWhollyInView(n) || view.Empty() {
			break
		}
		middle, before := desk.Centre(view), desk.Centre(n.Box)
		if _, err := s.checkWindow(e, middle); err != nil {
			return err
		}
		direction, distance := towards(n.Box, view)
		notches := 1
		if perNotch > 0 {
			notches = max(1, min(distance/perNotch, mostNotches))
		}
		if err := s.Input.Wheel(middle, direction.X*notches, direction.Y*notches); err != nil {
			return err
		}
		if err := s.Input.CatchUp(ctx); err != nil {
			return err
		}
		if err := awaitRest(ctx, e); err != nil {
			return err
		}
		moved := before.Sub(desk.Centre(n.Box))
		perNotch = (moved.X*direction.X + moved.Y*direction.Y) / notches
		if perNotch <= 0 && n.InView() { // it is at the end
			break
		}
	}
	return nil
}

// towards is the way to scroll so that a box comes into view, up or down first, and how far it is from the middle that way.
func towards(box, view image.Rectangle) (direction image.Point, distance int) {
	off := desk.Centre(box).Sub(desk.Centre(view))
	switch {
	case box.Max.Y > view.Max.Y:
		return image.Pt(0, 1), off.Y
	case box.Min.Y < view.Min.Y:
		return image.Pt(0, -1), -off.Y
	case off.X > 0:
		return image.Pt(1, 0), off.X
	}
	return image.Pt(-1, 0), -off.X
}
