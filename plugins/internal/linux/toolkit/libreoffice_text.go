package toolkit

import (
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// The documents of Writer and Impress.

func officeHoldsText(n *desk.Node) bool {
	return holdsText(n) || n.Is(desk.RoleHeading) && n.States.Has(desk.Editable)
}

// officeVisibility allows for a part of a text that was first asked about while it was out of view.
// Once in view, it goes on denying so, and has no box, until the view moves again.
func officeVisibility(n *desk.Node) Visibility {
	if n.States.Has(desk.Showing) || n.Parent.Closest(desk.RoleDocumentText) == nil {
		return visibility(n)
	}
	n.Box = image.Rectangle{}
	if n.Parent.Is(desk.RoleDocumentText) { // which lists only what is in view
		return offscreenIf(!n.Listed)
	}
	return offscreenIf(n.Parent.Offscreen || n.Parent.States.Has(desk.Showing))
}

// joinParagraphs makes one field of a slide's shape, whose lines are each a node.
func joinParagraphs(n *desk.Node) {
	isOther := func(child *desk.Node) bool { return !child.Is(desk.RoleParagraph) }
	if !n.Is(desk.RolePanel) || len(n.Children) == 0 || slices.ContainsFunc(n.Children, isOther) || n.Closest(desk.RoleDocumentPresentation) == nil {
		return
	}
	var lines []string
	for _, paragraph := range n.Children {
		lines = append(lines, paragraph.Text)
		n.Length += paragraph.Length + 1
	}
	n.Role, n.HoldsText, n.Text, n.Length, n.Children = desk.RoleText, true, strings.Join(lines, "\n"), n.Length-1, nil
	fixShape(n)
}

// fixShape goes by the selection: a shape loses the focus to its paragraphs, and those never give it up.
func fixShape(n *desk.Node) {
	n.States = n.States&^desk.Focused | desk.MultiLine
	if n.States.Has(desk.Selected) && n.Closest(desk.RoleDocumentPresentation).States.Has(desk.Focused) {
		n.States |= desk.Focused
	}
}
