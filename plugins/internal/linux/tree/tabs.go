package tree

import (
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// hasUntoldTabs reports whether n is a row of tabs of which some are scrolled out of it, or tell no title.
// It needs the children that were not admitted.
func hasUntoldTabs(n *desk.Node) bool {
	if !n.Is(desk.RolePageTabList) || !toolkit.Of(n).TabsAreLabels {
		return false
	}
	isDrawn := func(tab *desk.Node) bool { return tab.States.Has(desk.Showing) && !tab.Box.Empty() }
	isUntold := func(tab *desk.Node) bool {
		if isDrawn(tab) {
			return tab.IsMarkOfTab()
		}
		return tab.Is(desk.RolePageTab) && tab.States.Has(desk.Visible)
	}
	return slices.ContainsFunc(n.Children, isDrawn) && slices.ContainsFunc(n.Children, isUntold)
}
