package ui

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Blanks lists the areas of a node that may show text which its tree lacks: pictures and parts
// without content that are larger than a control, and status bars that list no parts. Canvases are read anyway.
func Blanks(root *desk.Node) (areas []image.Rectangle) {
	const side, area = 60, 9000
	for n := range root.All() {
		if len(n.Children) > 0 || n.Offscreen || n.Traits.Scripted || n.Traits.FromPixels || n.HoldsText || n.Grid != nil || n.IsCanvas() {
			continue
		}
		shown := n.Box.Intersect(n.Clip)
		isLarge := min(shown.Dx(), shown.Dy()) >= side && desk.Area(shown) >= area
		if hidesItsParts(n) || isLarge && !n.IsControl() && !n.Is(desk.RoleLabel) {
			areas = append(areas, shown)
		}
	}
	return areas
}

func hidesItsParts(n *desk.Node) bool {
	return n.Is(desk.RoleStatusBar) && n.Traits.SilentStatusBars && len(n.Children) == 0 && !n.Offscreen
}

// isMuchBlank reports whether blanks fill a fifth of the window.
func (t *Tree) isMuchBlank() bool {
	blank := 0
	for _, area := range Blanks(t.Roots[0]) {
		blank += desk.Area(area)
	}
	return blank > 0 && 5*blank >= desk.Area(t.Window.Content)
}
