package toolkit

import (
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func thunderbird() *Profile {
	p := firefox()
	p.Matches = func(app App) bool {
		return app.Toolkit == "gecko" && strings.Contains(strings.ToLower(app.Window.App), "thunderbird")
	}
	p.MayLackPage = true
	return p
}

// firefox draws its own windows with the engine that draws its pages.
func firefox() *Profile {
	p := standard("firefox")
	p.Matches = func(app App) bool { return app.Toolkit == "gecko" }
	p.LazyPages = true
	p.InnerDialogs, p.TextRuns, p.RichText = true, true, true
	p.TextInParent, p.PaddedText, p.UTF16Offsets = true, true, true
	p.ScrollsItself, p.NoSelectedChild = true, true

	p.LineEntry, p.BlockEntry, p.NoInsertion = desk.EnterAsPerson, desk.EnterAsPerson, true
	p.Lag = 4 * time.Second
	p.LateFocus, p.LateCaret, p.LooseText = true, true, true
	p.ShowsPasswordLength, p.ReadOnlyDropsKeys = true, true
	p.SilentNumbers, p.ColorsInDialog = true, true

	p.HoldsText = pageHoldsText
	p.Adjust = func(l Layout, n *desk.Node) {
		isInSubmenu := n.Parent.Is(desk.RoleMenu) && n.Parent.States.Has(desk.HasPopup) // whose popup is no object
		if isInSubmenu || n.Parent != nil && l.FillsPopup(n) {
			n.Popup, n.Clip = true, everywhere
		}
	}
	p.Clips = func(n *desk.Node) bool {
		return clips(n) || n.Popup && n.Is(desk.RoleMenu) && !n.States.Has(desk.HasPopup)
	}
	p.Visibility = func(n *desk.Node) Visibility {
		switch {
		case n.Box.Empty() && n.States.Has(desk.Showing) && !n.Is(desk.RoleToolBar):
			return Shown // it may hold a popup
		case n.Parent.Popup && n.States.Has(desk.Visible):
			return offscreenIf(!n.Box.Empty() && !desk.Centre(n.Box).In(n.Clip))
		}
		return visibility(n)
	}
	p.Children = func(l Layout, n *desk.Node) Listing {
		if n.HoldsText && !n.States.Has(desk.MultiLine) {
			return ListNone
		}
		return children(l, n)
	}
	p.IsFileChooser = func(w desk.Window) bool {
		return strings.HasPrefix(w.Title, "File Upload") && strings.Contains(strings.ToLower(w.App), "firefox")
	}

	p.Page = page(p)
	p.Page.ShowingIsHittable = true
	p.Page.Visibility = firefoxPageVisibility
	p.Page.FixStates = firefoxPageStates
	p.Page.Details = firefoxPageDetails
	p.Page.Finish = firefoxPageFinish
	return p
}

// firefoxPageVisibility goes by boxes too. Only what a click can hit is said to be showing, which
// leaves out a wrapper without a size, and text that lets the pointer through.
func firefoxPageVisibility(n *desk.Node) Visibility {
	switch {
	case !n.States.Has(desk.Visible | desk.Showing):
		return Hidden
	case n.Is(desk.RoleMenu) && n.Parent.Is(desk.RoleComboBox) && !n.Parent.States.Has(desk.Expanded):
		return Hidden // a select's list opens in the browser's own tree
	case n.States.Has(desk.Showing):
		return Shown
	case n.Box.Empty(), isInLabel(n), n.IsControl() && n.IsPutAside():
		return offscreenIf(n.Parent.Offscreen)
	}
	for above := n.Parent; above != nil; above = above.Parent {
		if !above.Box.Empty() && !desk.Centre(n.Box).In(above.Box) {
			return Offscreen
		}
	}
	return Shown
}

func firefoxPageStates(n *desk.Node) {
	pageStates(n)
	isTime := n.Is(desk.RolePanel) && n.States.Has(desk.Editable) && n.States.Has(desk.MultiLine) && !n.HoldsText
	switch {
	case isTime:
		n.Role = desk.RoleDateEditor
	case n.Parent.Is(desk.RoleDateEditor) && n.HoldsText: // AM or PM
		n.Role, n.HoldsText = desk.RoleSpinButton, false
	}
}

// The text of a file input is that of its button, and then its file.
const browseButton, noFileSelected = "Browse…", "No file selected."

func firefoxPageDetails(n *desk.Node) Details {
	d := pageDetails(n)
	if n.Parent.Is(desk.RoleDateEditor) {
		d.Text = true
	}
	if n.Is(desk.RoleButton) && strings.Contains(n.Name, browseButton) {
		d.Attributes, d.Labels = true, true
	}
	return d
}

func firefoxPageFinish(n *desk.Node) {
	pageFinish(n)
	label, file, isFileInput := strings.Cut(n.Name, browseButton)
	switch {
	case isFileInput && n.Attributes["tag"] == "input": // as the other engine names it
		file = strings.Replace(file, " "+noFileSelected, strings.TrimPrefix(n.Traits.NoFileChosen, ":"), 1)
		if n.Name = strings.TrimSpace(label); n.Name == "" {
			n.Name = n.Traits.ChooseFile
		}
		n.Name += ":" + file
	case n.Parent.Is(desk.RoleDateEditor) && n.Is(desk.RoleSpinButton) && n.Attributes != nil:
		if n.Attributes["placeholder"] = n.Text; n.Text == "AM" || n.Text == "PM" {
			n.Attributes["valuetext"] = n.Text
		}
	case n.Is(desk.RoleListItem) && n.IsControl():
		n.Name = strings.TrimPrefix(n.Name, "• ")
	case n.Box.Empty() && n.Is(desk.RoleListBox, desk.RoleMenu):
		if n.Find(func(below *desk.Node) bool { return below.States.Has(desk.Showing) }) == nil {
			n.Children = nil // see pageFinish
		}
	}
}
