package ui

import (
	"cmp"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// frameOf finds w among its application's top-level objects. The protocol has no window ids, so
// all the process's windows are paired off by title and place, the surest pairs first.
func (s *scene) frameOf(w x11.Window, frames []*node) *node {
	type pair struct {
		window x11.Window
		frame  *node
		score  int
	}
	var pairs []pair
	for _, other := range s.windows {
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

func likeness(w x11.Window, frame *node) (score int) {
	if frame.name == w.Title && (w.Title != "" || frame.states.Has(atspi.Visible)) {
		score += 6
	}
	const slack = 16 // a border that one side counts and the other does not
	var place int
	for _, r := range []image.Rectangle{w.Bounds, w.Client, w.Content} {
		if gap := r.Size().Sub(frame.raw.Size()); r == frame.raw {
			place = 8
		} else if abs(gap.X) <= slack && abs(gap.Y) <= slack {
			place = max(place, 4)
		}
	}
	if score += place; score > 0 && frame.states.Has(atspi.Active) == w.Active {
		score++
	}
	return score
}

func abs(n int) int { return max(n, -n) }
