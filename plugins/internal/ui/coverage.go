package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Query is what a search was for. Each part may be empty.
type Query struct{ Name, Role, Text string }

// Roots lists the trees' top items.
func Roots(trees []*Tree) (roots []*Item) {
	for _, t := range trees {
		roots = append(roots, t.Root)
	}
	return roots
}

// Unsearched says where below the roots a query might have a match that was not read, as a clause
// that begins with a semicolon. It is empty only if finding nothing proves that there is nothing.
func Unsearched(roots []*Item, q Query) string {
	var places []string
	for _, root := range roots {
		if root.Tree.Interrupted != nil {
			places = append(places, fmt.Sprintf("the rest of window %s, which is slow or too large", root.Tree.Window))
		} else {
			places = append(places, describeGaps(root.Tree, gapsOf(root, q))...)
		}
	}
	if len(places) == 0 {
		return ""
	}
	const most = 3
	if len(places) > most {
		places = append(places[:most], fmt.Sprintf("and %d more", len(places)-most))
	}
	return "; not searched: " + strings.Join(places, "; ")
}

func gapsOf(root *Item, q Query) []desk.Gap {
	gaps := slices.Clone(root.Tree.Gaps)
	if q.Role == "" && root.Tree.isMuchBlank() {
		gaps = append(gaps, desk.Gap{Node: root.Tree.Root.Node, Reason: desk.Drawn})
	}
	return slices.DeleteFunc(gaps, func(g desk.Gap) bool {
		isBelow := root == root.Tree.Root || g.Node.Within(root.Node)
		return !isBelow || !mayHide(g, q)
	})
}

func mayHide(g desk.Gap, q Query) bool {
	switch grid := g.Node.Grid; {
	case g.Reason == desk.Scrollback:
		return q.Name == "" && RoleMatches(q.Role, "log")
	case g.Reason == desk.BesideTheBody, g.Node.Is(desk.RoleDocumentPresentation):
		return q.Name == "" && RoleMatches(q.Role, "textbox")
	case g.Node.IsSheet(): // whose cells are named by address, and one that is named is read
		return q.Name == "" && RoleMatches(q.Role, "cell")
	case g.Reason == desk.UntoldTabs:
		return RoleMatches(q.Role, "tab")
	case g.Reason == desk.UnreadRows:
		return grid.Searched < grid.Rows
	}
	return true
}

func describeGaps(t *Tree, gaps []desk.Gap) (places []string) {
	for _, g := range gaps {
		if place := describeGap(t, g); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

func describeGap(t *Tree, g desk.Gap) string {
	what := "window " + t.Window.String()
	for it := range t.Root.All() {
		if it != t.Root && g.Node.Within(it.Node) {
			what = it.String() // the last is the nearest
		}
	}
	switch grid := g.Node.Grid; {
	case g.Reason == desk.Scrollback:
		return fmt.Sprintf("the scrollback of %s, which tells only its screen (scroll up)", what)
	case g.Reason == desk.StillLoading:
		return fmt.Sprintf("the page in %s, which is still loading", what)
	case g.Reason == desk.Drawn:
		return fmt.Sprintf("text that %s shows in a picture (take a screenshot)", what)
	case g.Reason == desk.Collapsed:
		return fmt.Sprintf("what is inside the collapsed rows of %s", what)
	case g.Reason == desk.UntoldTabs:
		return fmt.Sprintf("the tabs of %s that are scrolled out of it or tell no title (take a screenshot)", what)
	case g.Reason == desk.TooLarge:
		return fmt.Sprintf("the rest of %s, which has more than one read takes", what)
	case g.Reason == desk.BesideTheBody:
		return fmt.Sprintf("any headers, footnotes and frames of %s that are out of view", what)
	case g.Node.IsSheet() && grid.Untold:
		return fmt.Sprintf("the cells of %s, which tell no text while a formula is being edited", what)
	case g.Node.IsSheet():
		return fmt.Sprintf("the cells of %s that are out of view (scroll, or name a cell)", what)
	case g.Reason == desk.UnreadRows && grid.Searched > 0:
		return fmt.Sprintf("rows %d-%d of %s", grid.Searched+1, grid.Rows, what)
	}
	return fmt.Sprintf("the part of %s that is out of view (scroll to it)", what)
}
