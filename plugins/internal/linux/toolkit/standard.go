package toolkit

import (
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// unknown serves the toolkits that have no profile of their own.
func unknown() *Profile {
	p := standard("unknown")
	p.Matches = func(App) bool { return true }
	p.Libraries = []string{"/libatk-bridge"}
	p.Page = page(p)
	return p
}

// standard is the protocol as most toolkits speak it.
func standard(name string) *Profile {
	return &Profile{
		Traits:       desk.Traits{Name: name},
		HoldsText:    holdsText,
		Adjust:       func(_ Layout, n *desk.Node) { liftPopup(n, n.HoldsText) },
		Clips:        clips,
		FixStates:    fixStates,
		Visibility:   visibility,
		MayHoldFixed: func(*desk.Node) bool { return false },
		HasName:      func(*desk.Node) bool { return true },
		CleanName:    func(_ *desk.Node, name string) string { return name },
		Children:     children,
		Details:      details,
		Finish:       finish,
		Untold:       untold,
		Occupant:     func(*desk.Node) string { return "" },
	}
}

func isTextField(n *desk.Node) bool {
	return n.Is(desk.RoleText, desk.RoleEntry, desk.RolePasswordText, desk.RoleEditBar, desk.RoleTerminal)
}

func holdsText(n *desk.Node) bool {
	if n.Is(desk.RoleParagraph) {
		return n.States.Has(desk.Editable)
	}
	return isTextField(n) || n.Is(desk.RoleSpinButton)
}

// liftPopup frees a menu or a drop-down list from the clip of what it opened from.
// isFace means that n, if it is a combo box's child, shows the choice and is no part of the list.
func liftPopup(n *desk.Node, isFace bool) {
	if n.Parent == nil {
		return
	}
	inMenu := n.Is(desk.RolePopupMenu) || n.Parent.Is(desk.RoleMenu) || n.IsInButtonMenu()
	inList := n.Parent.Is(desk.RoleComboBox) && !isFace
	if inMenu || inList {
		n.Clip = everywhere
		n.Popup = n.Popup || !n.Is(desk.RoleButton, desk.RoleToggleButton)
	}
}

func clips(n *desk.Node) bool {
	return n.Grid != nil || n.Is(desk.RoleScrollPane, desk.RoleViewport, desk.RoleDocumentWeb)
}

func fixStates(n *desk.Node) {
	if n.Is(desk.RoleSpinButton) {
		n.States |= desk.Editable // not all say so
	}
}

func offscreenIf(scrolledAway bool) Visibility {
	if scrolledAway {
		return Offscreen
	}
	return Shown
}

func visibility(n *desk.Node) Visibility {
	switch {
	case !n.States.Has(desk.Visible | desk.Showing):
		return Hidden
	case n.Box.Empty() && n.Place != nil, n.Parent.Place != nil && n.Parent.Offscreen: // a cell, or a part of one
		return Offscreen
	case n.Box.Empty() && n.Is(desk.RoleDocumentWeb):
		return Shown
	case n.Box.Empty():
		return Hidden
	case !n.States.Has(desk.Showing):
		return whyNotShowing(n)
	}
	return offscreenIf(!n.Box.Overlaps(n.Clip))
}

// whyNotShowing goes by n's container: a closed menu or a page at the back has the same states as
// what has scrolled away.
func whyNotShowing(n *desk.Node) Visibility {
	if n.Place != nil || containerOf(n).Is(desk.RoleScrollPane, desk.RoleViewport) {
		return Offscreen
	}
	return Hidden
}

// containerOf is the nearest ancestor that may keep n from showing, or nil.
func containerOf(n *desk.Node) *desk.Node {
	container := n.Parent.Closest(desk.RoleScrollPane, desk.RoleViewport, desk.RolePageTab, desk.RoleMenu, desk.RoleComboBox)
	if container.Is(desk.RolePageTab) && container.States.Has(desk.Selected) {
		return containerOf(container)
	}
	return container
}

func isAlwaysLeaf(n *desk.Node) bool {
	return n.Is(desk.RoleStatic, desk.RoleImage, desk.RoleIcon, desk.RolePasswordText)
}

func isMenuTitle(n *desk.Node) bool {
	return n.Is(desk.RoleMenu, desk.RoleMenuItem) && n.Parent.Is(desk.RoleMenuBar)
}

func children(l Layout, n *desk.Node) Listing {
	switch {
	case isAlwaysLeaf(n), n.HoldsNumber(), n.Is(desk.RoleLabel):
		return ListNone
	case isMenuTitle(n) && len(l.Popups) == 0: // its menu is closed
		return ListNone
	case n.States.Has(desk.ManagesDescendants):
		return ListByRows
	}
	return ListAll
}

// valueDetails asks for n's value, and for a tooltip to call it by if it has no name.
func valueDetails(n *desk.Node) Details {
	operable := n.IsField() || n.IsControl()
	return Details{Text: n.HoldsText || n.Is(desk.RolePage), Number: n.HoldsNumber() && !n.HoldsText, Description: operable && n.Name == ""}
}

func details(n *desk.Node) Details {
	d, unnamed := valueDetails(n), n.Name == ""
	isWords := n.Is(desk.RoleLabel, desk.RoleParagraph, desk.RoleHeading, desk.RoleStatic, desk.RoleStatusBar)
	if isWords && unnamed && len(n.Children) == 0 {
		d.Text = true
	}
	if n.Is(desk.RoleComboBox) || unnamed && n.IsField() {
		d.Labels, d.Attributes = true, n.HoldsText
	}
	return d
}

func finish(n *desk.Node) {
	if n.Is(desk.RoleComboBox) && n.Name == n.Choice {
		n.Name = "" // it is named after its value
	}
}

func untold(n *desk.Node) desk.GapReason {
	isUnloadedPage := func(page *desk.Node) bool { return page.Is(desk.RolePage) && page.Offscreen && page.Length == 0 }
	switch {
	case n.Is(desk.RoleTerminal):
		return desk.Scrollback
	case slices.ContainsFunc(n.Children, isUnloadedPage):
		return desk.OnlyInView
	case n.Is(desk.RoleDocumentWeb) && n.States.Has(desk.Busy):
		return desk.StillLoading
	}
	return ""
}
