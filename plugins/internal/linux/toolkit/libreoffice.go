package toolkit

import (
	"image"
	"slices"
	"strings"
	"time"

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

	p.CommitsByKey, p.ListButtons = true, true
	p.LateTools = 350 * time.Millisecond // they are brought up to date by a timer of 300 ms

	p.HoldsText, p.Adjust, p.FixStates, p.Finish = officeHoldsText, officeAdjust, officeFixStates, officeFinish
	p.Visibility = officeVisibility
	p.Untold = func(n *desk.Node) desk.GapReason {
		if n.Is(desk.RoleDocumentPresentation) {
			return desk.OnlyInView
		}
		return untold(n)
	}
	p.Page = page(p)
	return p
}

func officeFixStates(n *desk.Node) {
	fixStates(n)
	if n.Is(desk.RoleToggleButton) && isDropDown(n.Parent) {
		n.Role = desk.RoleComboBox
	}
	switch {
	case n.Is(desk.RoleDocumentText):
		n.States &^= desk.ManagesDescendants // it lists only what is in view
	case n.IsShape():
		fixShape(n)
	case n.IsListButton() && n.States.Has(desk.Checked):
		n.States = n.States&^desk.Checked | desk.Expanded
	}
}

// isDropDown reports whether n holds a hidden entry, a hidden combo box that is empty, and the button
// that stands for both. Those that are hidden are known only while the tree is being read.
func isDropDown(n *desk.Node) bool {
	hasHidden := func(role desk.Role) bool {
		return slices.ContainsFunc(n.Children, func(child *desk.Node) bool { return child.Is(role) && !child.States.Has(desk.Visible) })
	}
	return hasHidden(desk.RoleComboBox) && hasHidden(desk.RoleText)
}

func officeFinish(n *desk.Node) {
	finish(n)
	joinParagraphs(n)
	switch {
	case n.Description == "" && IsNameBox(n):
		n.Description = desk.NameBox
	case n.Description == "" && n.IsListButton(): // without a label, it goes by the frame that it is in
		for _, above := range n.Lineage() {
			if above.Is(desk.RolePanel) && above.Name != "" {
				n.Description = above.Name
			}
		}
	}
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
