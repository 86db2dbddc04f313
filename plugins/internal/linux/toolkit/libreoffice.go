package toolkit

import (
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func libreOffice() *Profile {
	p := standard("libreoffice")
	p.Matches = func(app App) bool {
		class := app.Window.App
		return app.Toolkit == "vcl" || strings.HasPrefix(class, "libreoffice") || strings.EqualFold(class, "soffice")
	}
	p.WrappersNameFields, p.CursorInNameBox, p.CellEditors = true, true, true
	p.UTF16Offsets, p.SplitsParagraphs, p.TypingReplaces = true, true, true
	p.LineEntry, p.Choosing = desk.EnterByKeys, desk.ChooseDirectly

	p.Adjust = officeAdjust
	p.Finish = func(n *desk.Node) {
		finish(n)
		if n.Description == "" && IsNameBox(n) {
			n.Description = desk.NameBox
		}
	}
	p.Untold = func(n *desk.Node) desk.GapReason {
		if n.Is(desk.RoleDocumentText, desk.RoleDocumentPresentation) {
			return desk.OnlyInView
		}
		return untold(n)
	}
	p.Page = page(p)
	return p
}

func officeAdjust(l Layout, n *desk.Node) {
	raw := l.Scaled(n.Raw)
	switch {
	case n.Parent == nil:
	case n.Is(desk.RoleRootPane) && raw.Size() == n.Parent.Box.Size():
		// What LibreOffice draws itself is measured as if GTK's menu bar were not above it,
		n.Shift = n.Parent.Box.Min.Sub(raw.Min)
	case n.Is(desk.RolePanel) && raw.Min == n.Parent.Box.Min:
		// while the GTK widgets set into that are measured truly.
		n.Shift = image.Point{}
	default:
		liftPopup(n, n.HoldsText)
	}
}

// IsNameBox reports whether n is the field that Profile.CursorInNameBox speaks of. It goes by the
// text where the tool bar's name is in another language. That text is no address while a formula
// is being edited.
func IsNameBox(n *desk.Node) bool {
	if !n.HoldsText || n.States.Has(desk.MultiLine) {
		return false
	}
	bar := n.Closest(desk.RoleToolBar)
	if bar == nil {
		return false
	}
	first, _, _ := strings.Cut(n.Text, ":")
	_, isAddress := desk.ParseAddress(first)
	return isAddress || bar.Name == "Formula Tool Bar"
}

// InputLine finds the field of the formula bar beside the name box, or nil. It claims to be defunct,
// so it is in no tree, but it answers all the same.
func InputLine(nameBox *desk.Node) *desk.Node {
	return nameBox.Closest(desk.RoleToolBar).Find(func(n *desk.Node) bool {
		return n.States.Has(desk.Defunct) && n.Closest(desk.RoleViewport) != nil
	})
}
