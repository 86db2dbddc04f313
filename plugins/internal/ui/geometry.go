package ui

import (
	"cmp"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// placer puts what a toolkit says of its objects' boxes onto the screen.
type placer struct {
	toolkit Toolkit
	window  x11.Window
	popups  []x11.Window
	scale   int
}

// scaleOf is the factor of an application that draws each of its pixels as several.
func scaleOf(frame image.Rectangle, w x11.Window) int {
	if frame.Empty() {
		return 1
	}
	return max(1, min((w.Content.Dx()+frame.Dx()/4)/frame.Dx(), (w.Content.Dy()+frame.Dy()/4)/frame.Dy()))
}

func (p placer) scaled(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(p.scale), Max: r.Max.Mul(p.scale)}
}

// toRaw is the toolkit's name for a point of the screen inside n.
func (p placer) toRaw(n *node, at image.Point) image.Point { return at.Sub(n.shift).Div(p.scale) }

// inPopup reports whether a top-level object's box is that of an open popup window.
func (p placer) inPopup(raw image.Rectangle) bool {
	box := p.scaled(raw)
	return slices.ContainsFunc(p.popups, func(w x11.Window) bool {
		return !box.Empty() && 2*area(box.Intersect(w.Client)) > max(area(box), area(w.Content))
	})
}

// place sets n's box and clip. Its parent must have been placed.
func (p placer) place(n *node) {
	const far = 1 << 24
	everywhere := image.Rect(-far, -far, far, far)
	raw, parent := p.scaled(n.raw), n.parent
	if parent == nil {
		n.shift, n.clip = image.Point{}, everywhere
		if p.toolkit == GTK4 {
			// Its widgets are measured from inside a border that has the same width all round.
			n.shift = p.window.Content.Min.Add(p.window.Content.Size().Sub(raw.Size()).Div(2))
		}
		n.box = raw.Add(n.shift)
		return
	}
	n.shift, n.clip, n.popup = parent.shift, parent.clip, parent.popup
	if p.clips(parent) {
		n.clip = n.clip.Intersect(parent.box)
	}
	switch {
	case p.toolkit == GTK4:
		if i := slices.IndexFunc(p.popups, func(w x11.Window) bool { return p.isPopover(n, w) }); i >= 0 {
			n.shift, n.clip, n.popup = p.popups[i].Client.Max.Sub(raw.Max), everywhere, true
		}
	case p.toolkit == Office && n.is(atspi.RoleRootPane) && raw.Size() == parent.box.Size():
		// What LibreOffice draws itself is measured as if GTK's menu bar were not above it,
		n.shift = parent.box.Min.Sub(raw.Min)
	case p.toolkit == Office && n.is(atspi.RolePanel) && raw.Min == parent.box.Min:
		// while the GTK widgets set into that are measured truly.
		n.shift = image.Point{}
	case n.is(atspi.RolePopupMenu), parent.is(atspi.RoleMenu), parent.is(atspi.RoleComboBox) && !showsChoice(n):
		n.clip, n.popup = everywhere, n.popup || !n.is(atspi.RoleButton, atspi.RoleToggleButton)
	}
	n.box = image.Rectangle{}
	if n.raw != (image.Rectangle{}) {
		n.box = raw.Add(n.shift)
	}
}

// showsChoice reports whether a child of a combo box is its face, and no part of its list.
func showsChoice(n *node) bool {
	return n.holdsText() || n.web && n.is(atspi.RoleStatic, atspi.RoleSection, atspi.RoleImage)
}

// isPopover reports whether n is the GTK 4 widget that fills a popup window. GTK 4.8 puts it at its
// parent's corner, wherever it really is, and gives its size without a margin at the top.
func (p placer) isPopover(n *node, popup x11.Window) bool {
	const margin, corner = 12, 32
	if !n.is(atspi.RoleMenu, atspi.RoleFiller) || n.parent.popup && n.parent.box.In(popup.Client) {
		return false
	}
	gap, offset := popup.Client.Size().Sub(p.scaled(n.raw).Size()), n.raw.Min.Sub(n.parent.raw.Min)
	return gap == image.Point{} || gap.X == 0 && abs(gap.Y) <= margin*p.scale && abs(offset.X) <= corner && abs(offset.Y) <= corner
}

// clips reports whether n shows only the part of its children that lies within its own box.
func (p placer) clips(n *node) bool {
	if n.box.Empty() {
		return false
	}
	if p.toolkit == Qt && n.is(atspi.RoleFiller, atspi.RolePanel) {
		return true // a scroll area's viewport has no role of its own
	}
	return n.grid != nil || n.is(atspi.RoleScrollPane, atspi.RoleViewport, atspi.RoleDocumentWeb)
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// sortForReading orders siblings by line, and along each line. Toolkits list them in the order of
// their making, which for a GTK grid is backwards.
func sortForReading(nodes []*node) {
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.box.Empty() }) {
		placed := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.box.Empty() })
		sortForReading(placed)
		copy(nodes, append(placed, slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !n.box.Empty() })...))
		return
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.box.Min.Y, b.box.Min.Y) })
	for len(nodes) > 0 {
		end := 1
		for end < len(nodes) && !slices.ContainsFunc(nodes[:end], func(n *node) bool { return !sameLine(n.box, nodes[end].box) }) {
			end++
		}
		slices.SortStableFunc(nodes[:end], func(a, b *node) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) })
		nodes = nodes[end:]
	}
}

// sameLine reports whether two boxes share over half the height of the lower one.
func sameLine(a, b image.Rectangle) bool {
	return 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy())
}
