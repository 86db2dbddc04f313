package toolkit

import (
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// page is the profile of web pages inside a toolkit, as the engines have them in common.
// Call it once outer is complete: what a page does not change stays as in outer.
func page(outer *Profile) *Profile {
	p := new(*outer)
	p.Name, p.Page = outer.Name+" page", p

	p.InReadingOrder, p.BoxesOnDemand, p.TextRuns = true, true, true
	p.AuthoredNames, p.NamesFromContent = true, true
	p.InnerDialogs, p.InlineMenus, p.Overlays = true, true, true
	p.RichText, p.CaretToEnd = true, true
	p.NumbersAreText, p.CombosAreText, p.NoInsertion = true, true, true
	p.NoFileChosen, p.ChooseFile = ": No file chosen", "Choose File"
	p.Choice, p.ScrollsItself = ChoiceInList, true

	p.HoldsText = pageHoldsText
	p.Adjust = func(_ Layout, n *desk.Node) {
		liftPopup(n, n.HoldsText || n.Is(desk.RoleStatic, desk.RoleSection, desk.RoleImage))
	}
	p.FixStates = func(n *desk.Node) {
		// A field that is only read-only is told as disabled, but it can still take the focus.
		if n.States.Has(desk.ReadOnly) && n.States.Has(desk.Focusable) {
			n.States |= desk.Enabled
		}
	}
	p.Visibility = pageVisibility
	p.MayHoldFixed = isPageContainer
	p.HasName = func(n *desk.Node) bool { return !n.Is(desk.RoleTableRow, desk.RoleParagraph, desk.RoleLabel) }
	p.CleanName = func(_ *desk.Node, name string) string { return name }
	p.Children = pageChildren
	p.Details = pageDetails
	p.Finish = func(*desk.Node) {}
	return p
}

func pageHoldsText(n *desk.Node) bool {
	if n.Is(desk.RoleLink, desk.RoleDocumentWeb) {
		return false
	}
	// The parts of an editable region are editable too, but take no focus.
	isRegion := n.States.Has(desk.Editable) && n.States.Has(desk.Focusable)
	return isRegion || isTextField(n)
}

func pageVisibility(n *desk.Node) Visibility {
	showing := n.States.Has(desk.Showing)
	switch {
	case !n.States.Has(desk.Visible | desk.Showing):
		return Hidden
	case n.Is(desk.RoleCheckBox, desk.RoleRadioButton) && n.Parent.Is(desk.RoleLabel):
		return offscreenIf(!showing && n.Parent.Offscreen) // a styled box has no size, and its label is drawn for it
	case n.Parent.Is(desk.RoleMenu) && !n.Parent.States.Has(desk.Showing):
		return Hidden // in a closed list
	}
	return offscreenIf(!showing)
}

func isPageContainer(n *desk.Node) bool {
	return n.Is(desk.RoleDocumentWeb, desk.RoleSection, desk.RolePanel, desk.RoleForm, desk.RoleLandmark, desk.RoleArticle,
		desk.RoleHeader, desk.RoleFooter, desk.RoleDialog, desk.RoleAlert, desk.RoleInternalFrame)
}

func pageChildren(_ Layout, n *desk.Node) Listing {
	isSimpleControl := n.Is(desk.RoleButton, desk.RoleLink, desk.RoleCheckBox, desk.RoleRadioButton, desk.RoleMenuItem, desk.RoleSlider)
	isOneLine := n.Is(desk.RoleEntry, desk.RoleSpinButton) && !n.States.Has(desk.MultiLine)
	if isAlwaysLeaf(n) || isSimpleControl || isOneLine {
		return ListNone
	}
	return ListAll
}

func pageDetails(n *desk.Node) Details {
	d := valueDetails(n)
	mayBeFileInput := n.Is(desk.RoleButton) && strings.Contains(n.Name, ": ") // its label, then its file
	if mayBeFileInput || n.HoldsNumber() || n.Is(desk.RoleLandmark, desk.RoleDateEditor, desk.RoleToggleButton) {
		d.Attributes, d.Labels = true, true
	}
	return d
}
