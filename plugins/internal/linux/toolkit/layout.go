package toolkit

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Layout puts what a toolkit says of its objects' boxes onto the screen.
type Layout struct {
	Window desk.Window
	Popups []desk.Window
	Scale  int // the screen's pixels to one of the application's
}

const far = 1 << 24

// everywhere is the clip of a node that nothing clips.
var everywhere = image.Rect(-far, -far, far, far)

// Scaled converts a box to the screen's pixels.
func (l Layout) Scaled(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(l.Scale), Max: r.Max.Mul(l.Scale)}
}

// ToRaw is the toolkit's name for a point of the screen inside n.
func (l Layout) ToRaw(n *desk.Node, at image.Point) image.Point { return at.Sub(n.Shift).Div(l.Scale) }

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
		n.Box = l.Scaled(n.Raw).Add(n.Shift)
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
