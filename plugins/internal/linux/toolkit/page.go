package toolkit

import (
	"cmp"
	"strings"
	"time"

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
	p.Scripted, p.Redraws = true, 400*time.Millisecond
	p.RichText, p.CaretToEnd = true, true
	p.NumbersAreText, p.CombosAreText, p.NoInsertion = true, true, true
	p.NoFileChosen, p.ChooseFile = ": No file chosen", "Choose File"
	p.Choice, p.ScrollsItself = ChoiceInList, true

	p.HoldsText = pageHoldsText
	p.Adjust = func(_ Layout, n *desk.Node) {
		liftPopup(n, n.HoldsText || n.Is(desk.RoleStatic, desk.RoleSection, desk.RoleImage, desk.RoleLabel, desk.RoleComboBox))
	}
	p.Clips = func(n *desk.Node) bool { return clips(n) || n.Is(desk.RoleListBox) }
	p.FixStates = pageStates
	p.Visibility = pageVisibility
	p.MayHoldFixed = isPageContainer
	p.HasName = func(n *desk.Node) bool { return !n.Is(desk.RoleTableRow, desk.RoleParagraph, desk.RoleLabel) }
	p.CleanName = func(_ *desk.Node, name string) string { return name }
	p.Children = pageChildren
	p.Details = pageDetails
	p.Finish = pageFinish
	return p
}

func pageHoldsText(n *desk.Node) bool {
	if n.Is(desk.RoleLink) {
		return false
	}
	// The parts of an editable region are editable too, but take no focus.
	isRegion := n.States.Has(desk.Editable) && n.States.Has(desk.Focusable)
	return isRegion || isTextField(n)
}

func pageStates(n *desk.Node) {
	// A field that is only read-only is told as disabled, but it can still take the focus.
	if n.States.Has(desk.ReadOnly) && n.States.Has(desk.Focusable) {
		n.States |= desk.Enabled
	}
	if isEditor(n) {
		n.States |= desk.MultiLine
	}
}

// isEditor reports whether n is an editable region, which takes line breaks whatever its author has declared.
func isEditor(n *desk.Node) bool {
	tag, known := n.Attributes["tag"]
	return known && tag != "input" && n.HoldsText && !n.Is(desk.RoleSpinButton, desk.RoleComboBox)
}

// isInLabel reports whether n is a toggle in its label, which is drawn for it if it is styled.
func isInLabel(n *desk.Node) bool {
	return n.IsToggle() && n.Parent.Closest(desk.RoleLabel) != nil
}

// dateKind is the type of input that a group stands for, if a script has built it from a part for each number.
func dateKind(group *desk.Node) string {
	if !group.Is(desk.RolePanel) {
		return ""
	}
	var names string
	other := group.Find(func(n *desk.Node) bool {
		if n.Is(desk.RoleSpinButton) && n.Attributes["tag"] != "input" {
			names += strings.ToLower(n.Name)
			return false
		}
		return n.IsField() || n.Is(desk.RolePanel) && dateKind(n) != ""
	})
	hasDate, hasTime := strings.Contains(names, "year") && strings.Contains(names, "day"), strings.Contains(names, "minute")
	switch {
	case other != nil:
		return ""
	case hasDate && hasTime:
		return "datetime-local"
	case hasDate:
		return "date"
	case hasTime:
		return "time"
	}
	return ""
}

func pageFinish(n *desk.Node) {
	pageStates(n)                                                                          // now with its attributes
	if n.Is(desk.RoleComboBox) && !n.HoldsText && len(n.Children) == 0 && n.Choice == "" { // a read-only input
		n.Choice, n.Text = strings.Trim(n.Text, desk.Embedded), ""
	}
	if n.Is(desk.RoleComboBox) { // one that holds another only wraps it
		if inner := n.Find(func(below *desk.Node) bool { return below.Is(desk.RoleComboBox) }); inner != nil {
			n.Role, n.Name, inner.Name = desk.RoleSection, "", cmp.Or(inner.Name, n.Name)
		}
	}
	if kind := dateKind(n); kind != "" {
		n.Role, n.Attributes = desk.RoleDateEditor, map[string]string{"text-input-type": kind}
	}
	// A list without a size repeats, for screen readers, options that are drawn as plain text.
	if n.Is(desk.RoleListBox) && n.Box.Dx() == 0 && n.Box.Dy() > 0 {
		n.Children = nil
	}
}

func pageVisibility(n *desk.Node) Visibility {
	showing := n.States.Has(desk.Showing)
	switch {
	case !n.States.Has(desk.Visible | desk.Showing):
		return Hidden
	case isInLabel(n), n.IsToggle() && !n.Box.Empty() && n.IsPutAside():
		return offscreenIf(!showing && n.Parent.Offscreen)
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
	isSimpleControl := n.Is(desk.RoleLink, desk.RoleCheckBox, desk.RoleRadioButton, desk.RoleMenuItem, desk.RoleSlider, desk.RoleSpinButton)
	isPlainButton := n.Is(desk.RoleButton) && !n.States.Has(desk.HasPopup)
	isRun := n.Is(desk.RoleStatic) && n.Name != "" // without a name it is an element, such as <code>
	if isSimpleControl || isPlainButton || isRun || n.Is(desk.RoleImage, desk.RoleIcon, desk.RolePasswordText) {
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
	switch {
	case n.HoldsText:
		d.Attributes = true
	case n.Is(desk.RoleComboBox):
		d.Attributes, d.Text = true, len(n.Children) == 0
	case n.States.Has(desk.HasPopup):
		d.Attributes, d.Labels = true, true
	}
	return d
}
