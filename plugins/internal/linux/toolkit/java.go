package toolkit

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// java is Swing and AWT, through java-atk-wrapper.
func java() *Profile {
	p := standard("java")
	p.Matches = func(app App) bool { return app.Toolkit == "j2se-access-bridge" }
	p.Libraries = []string{"/libatk-wrapper"}
	p.NoInsertion, p.LosesAstralText = true, true // it garbles characters beyond U+FFFF
	p.LineEntry, p.BlockEntry = desk.EnterAsPerson, desk.EnterAsPerson
	p.UTF16Offsets, p.LateFocus, p.InlineMenus = true, true, true
	p.FixStates = func(n *desk.Node) {
		if n.Is(desk.RoleSpinButton) { // which takes neither keys nor a number: the field in it does
			n.Role, n.HoldsText = desk.RolePanel, false
		}
	}
	p.Adjust = javaAdjust
	p.Children = func(l Layout, n *desk.Node) Listing {
		if n.Is(desk.RoleMenu) {
			return ListNone // its items are also in its popup, which tells where they are
		}
		return children(l, n)
	}
	p.Page = page(p)
	return p
}

// javaAdjust puts a menu's items into their popup. They are measured from the item that opened it.
func javaAdjust(l Layout, n *desk.Node) {
	liftPopup(n, n.HoldsText)
	if popup := n.Parent; popup.Is(desk.RolePopupMenu) && !n.Is(desk.RoleScrollPane) {
		first := l.Scaled(popup.Children[0].Raw)
		border := max(0, popup.Box.Dx()-first.Dx()) / 2
		n.Shift = popup.Box.Min.Add(image.Pt(border, border)).Sub(first.Min)
	}
}
