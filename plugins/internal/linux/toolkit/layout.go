package toolkit

import (
	"image"
	"math"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Layout puts what a toolkit says of its objects' boxes onto the screen.
type Layout struct {
	Window desk.Window
	Popups []desk.Window
	Scale  float64 // the screen's pixels to one of the application's
}

const far = 1 << 24

// everywhere is the clip of a node that nothing clips.
var everywhere = image.Rect(-far, -far, far, far)

// Scaled converts a box to the screen's pixels.
func (l Layout) Scaled(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: times(r.Min, l.Scale), Max: times(r.Max, l.Scale)}
}

func times(p image.Point, factor float64) image.Point {
	return image.Pt(int(math.Round(float64(p.X)*factor)), int(math.Round(float64(p.Y)*factor)))
}

// around is the layout that n is measured in. A browser may measure its pages in the screen's own
// pixels, and then a page is as wide as it says without any scaling.
func (l Layout) around(n *desk.Node) Layout {
	if l.Scale == 1 {
		return l
	}
	if page := n.Page(); page != nil && page.Parent != nil {
		holder := page.Parent.Box.Dx()
		if page.Raw.Empty() || abs(page.Raw.Dx()-holder) < abs(l.Scaled(page.Raw).Dx()-holder) {
			l.Scale = 1
		}
	}
	return l
}

// FillsPopup reports whether n's Raw box is that of an open popup window.
func (l Layout) FillsPopup(n *desk.Node) bool {
	box := l.Scaled(n.Raw)
	return !box.Empty() && slices.ContainsFunc(l.Popups, func(w desk.Window) bool {
		return 2*desk.Area(box.Intersect(w.Client)) > max(desk.Area(box), desk.Area(w.Content))
	})
}

// ToRaw is the toolkit's name for a point of the screen inside n.
func (l Layout) ToRaw(n *desk.Node, at image.Point) image.Point {
	return times(at.Sub(n.Shift), 1/l.around(n).Scale)
}

// Place sets n's Box and Clip from its Raw box. Its parent must have been placed.
func (l Layout) Place(n *desk.Node) {
	p, parent := Of(n), n.Parent
	n.Shift, n.Clip, n.Box = image.Point{}, everywhere, image.Rectangle{}
	if parent != nil {
		n.Shift, n.Clip, n.Popup = parent.Shift, parent.Clip, parent.Popup
		if !parent.Box.Empty() && p.Clips(parent) {
			n.Clip = n.Clip.Intersect(parent.Box)
		}
	}
	p.Adjust(l, n)
	if parent == nil || n.Raw != (image.Rectangle{}) {
		n.Box = l.around(n).Scaled(n.Raw).Add(n.Shift)
	}
	clipByHeader(n)
}

// clipByHeader allows for a table's rows passing under its header.
func clipByHeader(n *desk.Node) {
	switch table := n.Parent; {
	case n.Place == nil:
	case n.Place.Y != desk.HeaderRow:
		if table.Grid.HeaderHeight > 0 {
			n.Clip.Min.Y = max(n.Clip.Min.Y, table.Box.Min.Y+table.Grid.HeaderHeight)
		}
	case n.States.Has(desk.Showing) && n.Box.Overlaps(table.Box):
		table.Grid.HeaderHeight = n.Box.Dy()
	}
}

// Interpret works out all that follows from the role, states and Raw box that were read for n.
// Its parent must have been interpreted.
func (l Layout) Interpret(n *desk.Node) {
	p := Of(n)
	n.HoldsText = p.HoldsText(n)
	l.Place(n)
	p.FixStates(n)
	if n.Parent == nil {
		return
	}
	visibility := Hidden
	if !n.Parent.Hidden {
		visibility = p.Visibility(n)
	}
	n.Hidden, n.Offscreen = visibility == Hidden, visibility == Offscreen
}

func abs(n int) int { return max(n, -n) }
