package toolkit

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// gtk4 is the toolkit up to version 4.8, whose boxes are those of the widgets' content.
func gtk4() *Profile { return gtk4Base("gtk4") }

func gtk4Base(name string) *Profile {
	p := standard(name)
	p.Matches = func(app App) bool { return app.Toolkit == "gtk" && strings.HasPrefix(app.Version, "4") }
	p.Libraries = []string{"/libgtk-4"}
	p.WindowCoordinates, p.NoCollection = true, true
	p.Choice, p.ChoiceInChild, p.LazyLists = ChoiceUntold, true, true
	p.ListsKeepClicks = true
	p.NamesFromLabels, p.TogglesAreButtons, p.UntoldSubmenus, p.BarValueInChild = true, true, true, true
	p.LeaksMaskedText, p.TextNeedsEnd = true, true
	p.NoSelection = true // 4.8 selects, and never answers

	p.Adjust = gtk4Adjust
	p.FixStates = gtk4States
	p.CleanName = func(n *desk.Node, name string) string {
		if n.Parent != nil && !n.Is(desk.RoleLabel) && isClassName(name) {
			return "" // which it gives to a widget that has no other
		}
		return name
	}
	p.Children = func(l Layout, n *desk.Node) Listing {
		if isMenuTitle(n) {
			return ListAll
		}
		return children(l, n)
	}
	p.Untold, p.Occupant = gtk4Untold, gtk4Occupant

	p.Page = page(p)
	p.Page.Adjust = gtk4Adjust
	return p
}

func gtk4Adjust(l Layout, n *desk.Node) {
	raw := l.Scaled(n.Raw)
	if n.Parent == nil {
		// Its widgets are measured from inside a border that has the same width all round.
		content := l.Window.Content
		n.Shift = content.Min.Add(content.Size().Sub(raw.Size()).Div(2))
		return
	}
	if i := slices.IndexFunc(l.Popups, func(w desk.Window) bool { return isPopover(l, n, w) }); i >= 0 {
		n.Shift, n.Clip, n.Popup = l.Popups[i].Client.Max.Sub(raw.Max), everywhere, true
	}
}

// isPopover reports whether n is the widget that fills a popup window. GTK 4.8 puts it at its
// parent's corner, wherever it really is, and gives its size without a margin at the top.
func isPopover(l Layout, n *desk.Node, popup desk.Window) bool {
	const margin, corner = 12, 32
	if !n.Is(desk.RoleMenu, desk.RoleFiller, desk.RolePanel, desk.RoleDialog, desk.RoleListBox) {
		return false
	}
	if n.Parent.Popup && n.Parent.Box.In(popup.Client) {
		return false // an ancestor is
	}
	gap := popup.Client.Size().Sub(l.Scaled(n.Raw).Size())
	if gap == (image.Point{}) {
		return true
	}
	offset := n.Raw.Min.Sub(n.Parent.Raw.Min)
	lacksMargin := gap.X == 0 && abs(gap.Y) <= int(margin*l.Scale)
	atCorner := abs(offset.X) <= corner && abs(offset.Y) <= corner
	if n.Traits.RoughBoxes {
		return lacksMargin && !n.Raw.In(n.Parent.Raw)
	}
	return lacksMargin && atCorner && n.Is(desk.RoleMenu, desk.RoleFiller)
}

func gtk4States(n *desk.Node) {
	fixStates(n)
	if n.States.Has(desk.Visible) {
		n.States |= desk.Showing // which it never says
	}
	if n.Parent != nil && n.Parent.IsDisabled() {
		n.States &^= desk.Enabled | desk.Sensitive // which it does not pass down
	}
}

// isClassName recognizes a name such as GtkMenuButton.
func isClassName(name string) bool {
	capitals, smalls := 0, 0
	for i, r := range name {
		switch {
		case r > unicode.MaxASCII, !unicode.IsLetter(r):
			return false
		case unicode.IsUpper(r):
			capitals++
		case i == 0:
			return false
		default:
			smalls++
		}
	}
	return capitals > 1 && smalls > 2
}

// gtk4Untold knows the lists that do their own scrolling. They make some 200 rows around the view,
// and the older kind tells none.
func gtk4Untold(n *desk.Node) desk.GapReason {
	const many = 100
	isList := n.Parent.Is(desk.RoleScrollPane) && n.Is(desk.RoleList, desk.RoleTable, desk.RoleTreeTable, desk.RoleTree)
	if !isList {
		return untold(n)
	}
	isLong := func(rows *desk.Node) bool { return len(rows.Children)+rows.More > many }
	if isLong(n) || slices.ContainsFunc(n.Children, isLong) {
		return desk.OnlyInView
	}
	return ""
}

// gtk4Occupant is the first label of n's row: lists refill their rows as they scroll.
func gtk4Occupant(n *desk.Node) string {
	row := n.Closest(desk.RoleListItem, desk.RoleTableRow)
	if row == nil {
		return ""
	}
	if label := row.Find(func(n *desk.Node) bool { return n.Is(desk.RoleLabel) }); label != nil {
		return label.Name
	}
	return ""
}
