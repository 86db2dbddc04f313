package tree

import (
	"cmp"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// frameOf finds w among its application's top-level objects. The protocol has no window ids, so
// all the process's windows are paired off by title and place, the surest pairs first.
func frameOf(scene *desk.Scene, w desk.Window, frames []*desk.Node) *desk.Node {
	type pair struct {
		window desk.Window
		frame  *desk.Node
		score  int
	}
	var pairs []pair
	for _, other := range scene.Windows {
		if other.ID == w.ID {
			other = w
		}
		for _, frame := range frames {
			if score := likeness(other, frame); other.PID == w.PID && score > 0 {
				pairs = append(pairs, pair{other, frame, score})
			}
		}
	}
	// Twins are paired in the order of their making.
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.window.ID, b.window.ID))
	})
	for len(pairs) > 0 {
		best := pairs[0]
		if best.window.ID == w.ID {
			return best.frame
		}
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.frame == best.frame || p.window.ID == best.window.ID })
	}
	return nil
}

func likeness(w desk.Window, frame *desk.Node) (score int) {
	telling := w.Title != "" || frame.States.Has(desk.Visible)
	if frame.Name == w.Title && telling {
		score += 6
	}
	const slack = 16 // a border that one side counts and the other does not
	var place int
	for _, r := range []image.Rectangle{w.Bounds, w.Client, w.Content} {
		if gap := r.Size().Sub(frame.Raw.Size()); r == frame.Raw {
			place = 8
		} else if abs(gap.X) <= slack && abs(gap.Y) <= slack {
			place = max(place, 4)
		}
	}
	if score += place; score > 0 && frame.States.Has(desk.Active) == w.Active {
		score++
	}
	return score
}

func abs(n int) int { return max(n, -n) }

// scaleOf is the factor of an application that draws each of its pixels as several.
func scaleOf(frame image.Rectangle, w desk.Window) int {
	if frame.Empty() {
		return 1
	}
	return max(1, min((w.Content.Dx()+frame.Dx()/4)/frame.Dx(), (w.Content.Dy()+frame.Dy()/4)/frame.Dy()))
}

// fillsPopup reports whether a top-level object's box is that of an open popup window.
func fillsPopup(l toolkit.Layout, frame *desk.Node) bool {
	box := l.Scaled(frame.Raw)
	return !box.Empty() && slices.ContainsFunc(l.Popups, func(w desk.Window) bool {
		return 2*desk.Area(box.Intersect(w.Client)) > max(desk.Area(box), desk.Area(w.Content))
	})
}
