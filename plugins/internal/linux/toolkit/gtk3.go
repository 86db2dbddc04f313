package toolkit

import (
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func gtk3() *Profile {
	p := standard("gtk3")
	p.Matches = func(app App) bool { return app.Toolkit == "gtk" || app.Toolkit == "gail" }
	p.Choosing = desk.ChooseDirectly
	p.ShowsPasswordLength, p.SubmenusInPlace, p.DrawsInPanels = true, true, true
	p.TextOmitsObjects, p.SilentPopoverToggles, p.SilentStatusBars = true, true, true

	p.LosesScrolledBoxes, p.KeepsOldChoice, p.TabsAreLabels = true, true, true

	p.Visibility = gtk3Visibility
	p.Children = func(l Layout, n *desk.Node) Listing {
		if n.Is(desk.RoleCheckBox, desk.RoleRadioButton, desk.RoleColumnHeader, desk.RoleTableColumnHeader) {
			return ListNone
		}
		return children(l, n)
	}
	p.Details = func(n *desk.Node) Details {
		d := details(n)
		d.Toggles = n.Is(desk.RoleTableCell) && n.Name == "" && len(n.Children) == 0
		return d
	}
	p.Finish = func(n *desk.Node) {
		finish(n)
		if strings.HasSuffix(n.Name, "-symbolic") {
			n.Name = "" // it is named after its icon's file
		}
	}
	p.Page = page(p)
	return p
}

func gtk3Visibility(n *desk.Node) Visibility {
	switch {
	case n.Is(desk.RolePageTab) && n.States.Has(desk.Selected):
		return offscreenIf(n.Parent.Offscreen) // its page shows even where the row of tabs does not
	case n.States.Has(desk.Visible) && n.Is(desk.RoleViewport) && n.Parent.Is(desk.RoleScrollPane):
		return offscreenIf(n.Parent.Offscreen) // once scrolled by its own height, it says that it does not show
	case n.States.Has(desk.Visible) && !n.States.Has(desk.Showing) && isTakenForScrolledAway(n):
		return Shown
	case n.States.Has(desk.Visible) && !n.States.Has(desk.Showing):
		return whyNotShowing(n) // what has scrolled away has no box either
	}
	return visibility(n)
}

// isTakenForScrolledAway reports whether n must be in view, as all of its parent is. GTK compares how far a pane
// has scrolled with a widget's place in the nearest container that has a window of its own, such as a list box.
func isTakenForScrolledAway(n *desk.Node) bool {
	parent, pane := n.Parent, containerOf(n)
	isRow := n.Place != nil && n.Place.Y != desk.HeaderRow || parent.Place != nil
	if isRow || pane == parent || parent.Is(desk.RolePageTab) || !pane.Is(desk.RoleScrollPane, desk.RoleViewport) || parent.Offscreen || !parent.Box.In(parent.Clip) {
		return false
	}
	return slices.ContainsFunc(parent.Lineage(), func(above *desk.Node) bool {
		return above.Parent.Is(desk.RoleViewport) && (above.Box.Min.Y < above.Clip.Min.Y || above.Box.Min.X < above.Clip.Min.X)
	})
}
