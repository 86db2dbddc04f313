package toolkit

import (
	"image"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// gtk414 is GTK from 4.10 to 4.14. A box has the size of a widget's border, and the corner of its content.
func gtk414() *Profile {
	p := laterGTK4("gtk4.14", 10)
	p.Locate = locateByContent
	return p
}

// gtk418 is GTK from 4.15 on. A box is a widget's border, and lacks the padding of every ancestor.
func gtk418() *Profile {
	p := laterGTK4("gtk4.18", 15)
	p.Locate, p.Correct = locateWithLostPadding, restorePadding
	p.Adjust = func(l Layout, n *desk.Node) {
		// A window's box begins at minus its border, which its children count in place of adding it.
		if n.Parent != nil && n.Parent.Parent == nil {
			n.Shift = n.Shift.Sub(l.Scaled(n.Parent.Raw).Min)
		}
		gtk4Adjust(l, n)
		if n.Parent == nil {
			n.Shift = n.Shift.Sub(l.Scaled(n.Raw).Min)
		}
	}
	return p
}

func laterGTK4(name string, since int) *Profile {
	p := gtk4Base(name)
	p.Matches = func(app App) bool {
		rest, isGTK4 := strings.CutPrefix(app.Version, "4.")
		minor, _, _ := strings.Cut(rest, ".")
		number, _ := strconv.Atoi(minor)
		return app.Toolkit == "gtk" && isGTK4 && number >= since
	}
	p.RoughBoxes = true
	p.Visibility = func(n *desk.Node) Visibility {
		if isUnrealized(n) {
			return Hidden
		}
		return visibility(n)
	}
	p.Details = func(n *desk.Node) Details {
		d := details(n)
		// A menu item has no name, and a name may have the mark of its access key in it.
		d.LabelText = n.Name == "" && n.IsControl() || strings.Contains(n.Name, "_")
		return d
	}
	p.Finish = func(n *desk.Node) {
		if n.Is(desk.RoleComboBox) {
			n.Choice = faceOf(n)
		}
		finish(n)
	}
	return p
}

// isUnrealized recognizes a widget that has never been shown. GTK puts it at 0,0, and leaves its size to chance.
func isUnrealized(n *desk.Node) bool {
	if !isPlausible(n.Raw) {
		return true
	}
	fits := n.Raw.In(n.Parent.Raw.Inset(-overhang))
	return n.Raw.Min == image.Point{} && n.Parent.Raw.Min != image.Point{} && !fits && !scrolls(n.Parent)
}

func isPlausible(raw image.Rectangle) bool { return !raw.Empty() && raw.Dx() < 1<<16 }

// faceOf is the text that a closed combo box shows.
func faceOf(combo *desk.Node) string {
	if label := combo.Find(func(n *desk.Node) bool { return n.Is(desk.RoleLabel) && !n.Popup && n.Name != "" }); label != nil {
		return label.Name
	}
	return ""
}

// locateByContent keeps to the box's first half in each direction: the rest may lie beyond the widget
// by as much as its padding. Boxes also lack the border of their window, which is the same all round.
func locateByContent(l Layout, n *desk.Node, _ *pixels.Frame) image.Rectangle {
	box := n.Box.Intersect(n.Clip)
	if n.Parent == nil || box.Empty() {
		return box
	}
	box.Max = desk.Centre(box)
	if n.Popup {
		return box
	}
	const widest = 8
	root := n.Lineage()[0]
	room := root.Raw.Size().Sub(root.Inner.Size())
	border := max(0, min(room.X/2, room.Y/2, widest)) * int(l.Scale)
	return box.Add(image.Pt(border, border))
}
