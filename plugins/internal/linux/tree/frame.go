package tree

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// topLevel is an application's top-level objects, and the windows that they are.
type topLevel struct {
	frames   []desk.Node // copied for each reading
	byWindow map[desk.WindowID]int
}

// topLevelOf asks once for all the reads that share a map: its cost grows with the application's windows.
func topLevelOf(q *atspi.Batch, app *atspi.App, scene *desk.Scene, w desk.Window, shared map[any]any) (*topLevel, error) {
	profile := toolkit.For(toolkit.App{Toolkit: strings.ToLower(q.Toolkit), Version: q.Version, Window: w})
	key := [3]any{app, profile, w.PID}
	if known, ok := shared[key].(*topLevel); ok {
		return known, nil
	}
	tops := new(topLevel)
	atspi.Ask(q, atspi.Root, atspi.Children(), func(children []atspi.Object) {
		tops.frames = make([]desk.Node, len(children))
		for i, child := range children {
			n := &tops.frames[i]
			n.ID, n.Traits = child.Path, &profile.Traits
			atspi.Ask(q, n.ID, atspi.Name(), func(s string) { n.Name = s })
			atspi.Ask(q, n.ID, atspi.GetStates(), func(s desk.States) { n.States = s })
			atspi.Ask(q, n.ID, atspi.Extents(spaceOf(profile)), func(r image.Rectangle) { n.Raw = r })
			if profile.LazyPages {
				// These two questions tell it that a screen reader is there, and it builds its pages' trees.
				atspi.Ask(q, n.ID, atspi.Attributes(), func(map[string]string) {})
				atspi.Ask(q, n.ID, atspi.Labels(), func([]atspi.Object) {})
			}
		}
	})
	if err := q.Wait(); err != nil {
		return nil, err
	}
	tops.pair(scene, w)
	if shared != nil {
		shared[key] = tops
	}
	return tops, nil
}

// frameOf is a new node for a window, or nil.
func (t *topLevel) frameOf(w desk.Window) *desk.Node {
	if i, ok := t.byWindow[w.ID]; ok {
		return new(t.frames[i])
	}
	return nil
}

// pair finds the windows of w's process among the objects. The protocol has no window ids, so they
// are paired off by title and place, the surest pairs first.
func (t *topLevel) pair(scene *desk.Scene, w desk.Window) {
	type pair struct {
		window       desk.WindowID
		frame, score int
	}
	var pairs []pair
	for _, other := range scene.Windows {
		if other.ID == w.ID {
			other = w
		}
		for i := range t.frames {
			if score := likeness(other, &t.frames[i]); other.PID == w.PID && score > 0 {
				pairs = append(pairs, pair{other.ID, i, score})
			}
		}
	}
	// Twins are paired in the order of their making.
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.window, b.window), cmp.Compare(a.frame, b.frame))
	})
	t.byWindow = map[desk.WindowID]int{}
	taken := make([]bool, len(t.frames))
	for _, p := range pairs {
		if _, paired := t.byWindow[p.window]; !paired && !taken[p.frame] {
			t.byWindow[p.window], taken[p.frame] = p.frame, true
		}
	}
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
func scaleOf(root *desk.Node, w desk.Window) float64 {
	frame := root.Raw
	if frame.Empty() {
		return 1
	}
	if toolkit.Of(root).AnyScale {
		// Both sides must agree: while the window is being resized, the two sizes may be of different moments.
		const steps, slack = 20, 0.04
		x, y := float64(w.Client.Dx())/float64(frame.Dx()), float64(w.Client.Dy())/float64(frame.Dy())
		if math.Abs(x-y) < slack*x {
			return math.Round(x*steps) / steps
		}
	}
	return float64(max(1, min((w.Content.Dx()+frame.Dx()/4)/frame.Dx(), (w.Content.Dy()+frame.Dy()/4)/frame.Dy())))
}
