package toolkit

import (
	"cmp"
	"html"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func qt() *Profile {
	p := standard("qt")
	p.Matches = func(app App) bool { return app.Toolkit == "qt" }
	p.Libraries = []string{"/libQt5Gui", "/libQt6Gui"}
	p.NoCollection, p.BareScrollAreas, p.StretchedToggles = true, true, true
	p.FreshHeaders, p.MiscountedRows, p.DatesAreText, p.SelectsAsPathIsTyped = true, true, true, true
	p.ScrolledRowsHide, p.FreshTreeCells, p.WheelScrollsRows = true, true, true
	p.UTF16Offsets, p.UTF16Insertion = true, true
	p.LineEntry = desk.EnterAsPerson // an insertion does not count as an edit, so dialogs miss it
	p.Choice, p.CombosAreText = ChoiceInName, true
	p.Choosing = desk.ChooseByKeys // which reach an option that the open list has scrolled out of view

	p.Clips = func(n *desk.Node) bool { return clips(n) || n.Is(desk.RoleFiller, desk.RolePanel) }
	p.FixStates = qtStates
	p.Visibility = func(n *desk.Node) Visibility {
		if !n.States.Has(desk.Showing) && n.Place == nil && !n.Box.Empty() {
			return Hidden // what has only scrolled away still says that it shows
		}
		isHiddenColumn := n.Place != nil && n.Place.Y == desk.HeaderRow && n.Raw.Dx() == 0 && n.Raw.Dy() > 0
		if isShelved(n) || isHiddenColumn {
			return Hidden
		}
		return visibility(n)
	}
	p.CleanName = func(n *desk.Node, name string) string {
		namedAfterGroup := n.Parent.Is(desk.RolePanel, desk.RoleCheckBox) && name == n.Parent.Name
		if namedAfterGroup && (n.HoldsNumber() || n.HoldsText) {
			return ""
		}
		return name
	}
	p.Children = func(l Layout, n *desk.Node) Listing {
		if n.Is(desk.RoleTable, desk.RoleTree, desk.RoleList) {
			return ListByRows
		}
		return children(l, n)
	}
	p.Details = func(n *desk.Node) Details {
		d := details(n)
		d.Number = n.HoldsNumber()
		return d
	}
	p.Finish = func(n *desk.Node) {
		finish(n)
		n.Description = withoutMarkup(n.Description)
		if n.Is(desk.RolePageTabList) {
			n.Name = "" // it is named after the current tab
		}
		if n.Parent == nil {
			settleFocus(n)
		}
	}
	p.Occupant = qtOccupant
	p.Page = page(p)
	return p
}

// settleFocus takes the focus from what claims it while another widget has it: the current row of each view,
// and a button that passes its focus on to an editor.
func settleFocus(window *desk.Node) {
	isWidget := func(n *desk.Node) bool { return n.Place == nil && n.States.Has(desk.Focused) }
	widget := window.Find(func(n *desk.Node) bool { return isWidget(n) && n.HoldsText })
	if widget = cmp.Or(widget, window.Find(isWidget)); widget == nil {
		return
	}
	for n := range window.All() {
		if (n.Place != nil || n.Is(desk.RoleButton)) && !n.Popup && !n.Within(widget) {
			n.States &^= desk.Focused
		}
	}
}

// isShelved reports whether n is a dock behind another's tab, which Qt puts above and to the left of its window.
func isShelved(n *desk.Node) bool {
	window := n.Parent
	return window.Parent == nil && !n.Popup && !n.Box.Empty() && n.Box.Max.X <= window.Box.Min.X && n.Box.Max.Y <= window.Box.Min.Y
}

func qtStates(n *desk.Node) {
	fixStates(n)
	if n.Place != nil && !n.Box.Empty() {
		n.States |= desk.Visible
	}
	isTab := n.Is(desk.RolePageTab)
	if isTab && n.States.Has(desk.Focused) {
		n.States |= desk.Selected // which is what it means by that
	}
	takesFocus := n.States.Has(desk.Focusable) || n.Popup
	if isTab || !takesFocus {
		n.States &^= desk.Focused
	}
}

// qtOccupant allows for Qt handing its last number out again, and for its tabs and cells being positions.
func qtOccupant(n *desk.Node) string {
	switch {
	case n.Is(desk.RolePageTab, desk.RoleTableCell, desk.RoleListItem, desk.RoleTreeItem, desk.RoleTableColumnHeader, desk.RoleColumnHeader):
		return strings.TrimPrefix(n.Name, "*")
	case n.HoldsText:
		return ""
	}
	return string(n.Role)
}

// withoutMarkup takes the tags out of a tooltip, which may be HTML.
func withoutMarkup(s string) string {
	if !strings.HasPrefix(s, "<") {
		return s
	}
	var words []string
	for part := range strings.SplitSeq(s, "<") {
		_, text, _ := strings.Cut(part, ">")
		words = append(words, strings.Fields(html.UnescapeString(text))...)
	}
	return strings.Join(words, " ")
}
