package ocr

import (
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// giveRefs names each node by what it reads, and by what else is on its line. So the same
// button in another row of a list that has scrolled gets another ref. So does the same text in a reading of
// what a tree has left out, which stands beside that of the window's canvases.
func giveRefs(r *desk.Reading, isRest bool) {
	window, seen := desk.PixelRef(r.Window), map[string]int{}
	for i, root := range r.Roots {
		if root.Ref = window; i > 0 {
			root.Ref += desk.RefDigest(7, "popup", i)
		}
		root.ID = root.Ref
		for _, n := range root.Children {
			identity := fmt.Sprint(i, n.HoldsText, desk.FoldLookalikes(n.Name))
			if !n.HoldsText { // a field's line changes with what is typed
				identity += lineOf(n)
			}
			if isRest {
				identity += "\nrest"
			}
			seen[identity]++
			n.Ref = window + desk.RefDigest(7, identity, seen[identity])
			n.ID = n.Ref
		}
	}
}

// lineOf is the texts beside n, and its own.
func lineOf(n *desk.Node) string {
	var line strings.Builder
	for _, other := range n.Parent.Children {
		if !other.HoldsText && desk.SameLine(n.Box, other.Box) {
			line.WriteString(desk.FoldLookalikes(other.Name))
		}
	}
	return line.String()
}
