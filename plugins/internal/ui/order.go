package ui

import (
	"cmp"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// order puts the children of n, and of all below it, in reading order.
func order(root *desk.Node) {
	for n := range root.All() {
		switch {
		case n.Grid != nil:
			slices.SortStableFunc(n.Children, func(a, b *desk.Node) int {
				return cmp.Or(cmp.Compare(a.Place.Y, b.Place.Y), cmp.Compare(a.Place.X, b.Place.X))
			})
		case n.Traits.InReadingOrder, n.Is(desk.RoleDocumentWeb, desk.RoleDocumentText, desk.RoleMenu, desk.RolePopupMenu):
		default:
			sortForReading(n.Children)
		}
	}
}

// sortForReading orders siblings by line, and along each line. Toolkits list them in the order of
// their making, which for a grid may be backwards.
func sortForReading(nodes []*desk.Node) {
	if slices.ContainsFunc(nodes, func(n *desk.Node) bool { return n.Box.Empty() }) {
		placed := slices.DeleteFunc(slices.Clone(nodes), func(n *desk.Node) bool { return n.Box.Empty() })
		sortForReading(placed)
		copy(nodes, append(placed, slices.DeleteFunc(slices.Clone(nodes), func(n *desk.Node) bool { return !n.Box.Empty() })...))
		return
	}
	slices.SortStableFunc(nodes, func(a, b *desk.Node) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	for len(nodes) > 0 {
		end := 1
		for end < len(nodes) && !slices.ContainsFunc(nodes[:end], func(n *desk.Node) bool { return !desk.SameLine(n.Box, nodes[end].Box) }) {
			end++
		}
		slices.SortStableFunc(nodes[:end], func(a, b *desk.Node) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) })
		nodes = nodes[end:]
	}
}
