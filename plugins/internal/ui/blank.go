package ui

import (
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A program may draw text that its tree lacks: in a picture, a status bar, or a widget of its own.

// Told lists the areas of a window, or else of its popups, whose text its tree has, or that are read as canvases.
// ok is false if the rest is not worth a look by OCR: a browser tells all of its window.
func (t *Tree) Told(inPopups bool) (areas []image.Rectangle, ok bool) {
	isPage := func(n *desk.Node) bool { return n.Is(desk.RoleDocumentWeb) && len(n.Children) > 0 }
	if t.FromPixels() || t.Interrupted != nil || t.Find(isPage) != nil {
		return nil, false
	}
	for _, root := range t.Roots {
		for n := range root.All() {
			if n.Parent == nil || n.Popup != inPopups || n.Offscreen || n.Hidden || n.Box.Empty() || !tellsItsArea(n) {
				continue
			}
			slack := 1
			if n.Traits.RoughBoxes {
				slack = 12
			}
			areas = append(areas, n.Box.Intersect(n.Clip).Inset(-slack))
		}
	}
	return areas, true
}

func tellsItsArea(n *desk.Node) bool {
	// A larger control frames others, as an expander does, or shows more than it tells.
	const tallest, padding, character = 60, 56, 12
	switch {
	case n.Grid != nil:
		return n.Grid.Rows > 0 || n.IsSheet()
	case n.HoldsText, n.IsCanvas():
		return true
	case n.IsMarkOfTab():
		return false
	case n.IsControl(), n.IsField():
		return n.Box.Dy() <= tallest && n.Box.Dx() <= padding+character*len(n.Name+n.Choice)
	case len(n.Children) > 0, isPicture(n), hidesItsParts(n):
		return false
	}
	return n.Is(desk.RoleImage, desk.RoleIcon) || ariaRole(n) != "" && (n.Name != "" || n.Text != "")
}

// HasUntoldPopup reports whether a popup is open of which the tree has nothing, as with the menu of a Qt tool button.
func (t *Tree) HasUntoldPopup() bool {
	return len(t.Popups) > 0 && !t.FromPixels() && t.Find(func(n *desk.Node) bool { return n.Popup && !n.Hidden }) == nil
}

// DropTold removes from what OCR has read all that a text has already, and scraps such as a ruler's numbers.
func (t *Tree) DropTold(text string) {
	const shortest = 3
	words := func(s string) string { return " " + desk.FoldLookalikes(s) + " " }
	told := words(text)
	t.Root.Children = slices.DeleteFunc(t.Root.Children, func(it *Item) bool {
		return len(it.Name) < shortest || strings.Contains(told, words(it.Name))
	})
}

// isPicture reports whether n has no content, and is larger than a control. A canvas is read anyway.
func isPicture(n *desk.Node) bool {
	const side, area = 60, 9000
	if len(n.Children) > 0 || n.Offscreen || n.Traits.Scripted || n.Traits.FromPixels || n.HoldsText || n.Grid != nil || n.IsCanvas() {
		return false
	}
	shown := n.Box.Intersect(n.Clip)
	return min(shown.Dx(), shown.Dy()) >= side && desk.Area(shown) >= area && !n.IsControl() && !n.Is(desk.RoleLabel)
}

func hidesItsParts(n *desk.Node) bool {
	return n.Is(desk.RoleStatusBar) && n.Traits.SilentStatusBars && len(n.Children) == 0 && !n.Offscreen
}

func isSilentWebView(n *desk.Node) bool {
	return n.Is(desk.RoleDocumentWeb) && n.Name == "" && len(n.Children) == 0 && n.Box.Empty()
}

// isMuchBlank reports whether pictures fill a fifth of the window.
func (t *Tree) isMuchBlank() bool {
	blank := 0
	for n := range t.Roots[0].All() {
		if isPicture(n) {
			blank += desk.Area(n.Box.Intersect(n.Clip))
		}
	}
	return blank > 0 && 5*blank >= desk.Area(t.Window.Content)
}
