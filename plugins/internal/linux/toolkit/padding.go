package toolkit

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// A toolkit that loses padding gives true sizes, and true places among siblings, but leaves the
// border and padding of every ancestor out of a box. Its own hit test makes the same mistake. Two
// facts bound the error:
//
//   - A container's padding is no more than the room that its children leave.
//   - All that is drawn inside a container's edge lies within its children.

// drift bounds how far to the right and down a box really is from where it is said to be.
type drift struct{ least, most image.Point }

// certain is what a box covers wherever it really is.
func (d drift) certain(box image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: box.Min.Add(d.most), Max: box.Max.Add(d.least)}
}

func (d drift) middle() image.Point { return d.least.Add(d.most).Div(2) }

const (
	overhang   = 3  // of a child's outline or negative margin
	edge       = 3  // a container's own border
	cornerSize = 16 // and its rounded corners
)

// InnerOf is what n's children cover, from n's own corner. Unless n scrolls, a child that does not
// fit in it is a popup, or is left over from another layout.
func InnerOf(n *desk.Node) image.Rectangle {
	var all, fitting image.Rectangle
	for _, child := range n.Children {
		if child.Popup != n.Popup || !isPlausible(child.Raw) {
			continue
		}
		all = all.Union(child.Raw)
		if child.Raw.In(n.Raw.Inset(-overhang)) {
			fitting = fitting.Union(child.Raw)
		}
	}
	if scrolls(n) || fitting.Empty() {
		return all.Sub(n.Raw.Min)
	}
	return fitting.Sub(n.Raw.Min)
}

func scrolls(n *desk.Node) bool { return n.Is(desk.RoleScrollPane) || n.Parent.Is(desk.RoleScrollPane) }

// driftInside is that of n's children, where d is n's own. Without a picture it goes by sizes alone.
func (l Layout) driftInside(n *desk.Node, d drift, picture *pixels.Frame) drift {
	if n.Parent == nil {
		return d // a window tells its border, and the profile has allowed for it
	}
	inside := drift{d.least, d.most.Add(l.room(n))}
	if picture == nil || n.Inner.Empty() {
		return inside
	}
	if doubt := inside.most.Sub(inside.least); doubt.X <= overhang && doubt.Y <= overhang {
		return inside
	}
	ink := l.inkInside(n, d, picture)
	if ink.Empty() {
		return inside
	}
	inner := l.Scaled(n.Inner).Add(n.Box.Min).Inset(-overhang * int(l.Scale))
	least, most := ink.Max.Sub(inner.Max), ink.Min.Sub(inner.Min)
	narrowed := drift{
		least: image.Pt(max(inside.least.X, least.X), max(inside.least.Y, least.Y)),
		most:  image.Pt(min(inside.most.X, most.X), min(inside.most.Y, most.Y)),
	}
	if narrowed.least.X > narrowed.most.X || narrowed.least.Y > narrowed.most.Y {
		return inside // something other than the children is drawn there
	}
	return narrowed
}

// room is the most padding that n can have at its left and top.
func (l Layout) room(n *desk.Node) image.Point {
	room := n.Raw.Size().Sub(n.Inner.Max)
	// Content that scrolls leaves no room, so the padding is taken to be as on the other axis.
	const usual, widest = 6, 32
	if room.X < -overhang || n.Inner.Min.X < -overhang {
		room.X = min(max(usual, room.Y/2), widest)
	}
	if room.Y < -overhang || n.Inner.Min.Y < -overhang {
		room.Y = min(max(usual, room.X/2), widest)
	}
	return image.Pt(max(0, room.X), max(0, room.Y)).Mul(int(l.Scale))
}

func (l Layout) inkInside(n *desk.Node, d drift, picture *pixels.Frame) image.Rectangle {
	area := d.certain(n.Box)
	if area.Empty() {
		return image.Rectangle{}
	}
	area = area.Inset(edge * int(l.Scale))
	visible := d.certain(n.Clip).Inset(edge * int(l.Scale))
	for _, popup := range l.Popups {
		if !n.Popup && popup.Client.Overlaps(area.Intersect(visible)) {
			return image.Rectangle{}
		}
	}
	corner := (cornerSize - edge) * int(l.Scale)
	wide := image.Rectangle{Min: area.Min.Add(image.Pt(0, corner)), Max: area.Max.Sub(image.Pt(0, corner))}
	tall := image.Rectangle{Min: area.Min.Add(image.Pt(corner, 0)), Max: area.Max.Sub(image.Pt(corner, 0))}
	return picture.Ink(wide.Intersect(visible), tall.Intersect(visible))
}

// locateWithLostPadding is the Locate of a toolkit that loses padding.
func locateWithLostPadding(l Layout, n *desk.Node, picture *pixels.Frame) image.Rectangle {
	var d drift
	visible := everywhere
	for _, each := range n.Lineage()[1:] {
		parent := each.Parent
		if each.Popup && !parent.Popup {
			d, visible = drift{}, everywhere // it has a window of its own
			continue
		}
		if clips(parent) {
			visible = visible.Intersect(d.certain(parent.Box))
		}
		d = l.driftInside(parent, d, picture)
	}
	return d.certain(n.Box).Intersect(visible)
}

// restorePadding moves the boxes below a root to where they most likely are.
func restorePadding(l Layout, root *desk.Node, picture *pixels.Frame) {
	var move func(n *desk.Node, d drift, clip image.Rectangle)
	move = func(n *desk.Node, d drift, clip image.Rectangle) {
		if n.Popup && n.Parent != nil && !n.Parent.Popup {
			d, clip = drift{}, everywhere
		}
		inside := d
		if len(n.Children) > 0 {
			inside = l.driftInside(n, d, picture)
		}
		n.Box, n.Clip = n.Box.Add(d.middle()), clip
		if clips(n) {
			clip = clip.Intersect(n.Box)
		}
		for _, child := range n.Children {
			move(child, inside, clip)
		}
	}
	move(root, drift{}, everywhere)
}
