package toolkit

import (
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func gtk3() *Profile {
	p := standard("gtk3")
	p.Matches = func(app App) bool { return app.Toolkit == "gtk" || app.Toolkit == "gail" }
	p.Choosing = desk.ChooseDirectly
	p.ShowsPasswordLength, p.SubmenusInPlace, p.DrawsInPanels = true, true, true
	p.TextOmitsObjects, p.SilentPopoverToggles, p.SilentStatusBars = true, true, true

	p.Visibility = gtk3Visibility
	p.Children = func(l Layout, n *desk.Node) Listing {
		if n.Is(desk.RoleCheckBox, desk.RoleRadioButton, desk.RoleColumnHeader, desk.RoleTableColumnHeader) {
			return ListNone
		}
		return children(l, n)
	}
	p.Details = func(n *desk.Node) Details {
		d := details(n)
		d.Toggles = n.Is(desk.RoleTableCell) && n.Name == "" && len(n.Children) == 0
		return d
	}
	p.Finish = func(n *desk.Node) {
		finish(n)
		if strings.HasSuffix(n.Name, "-symbolic") {
			n.Name = "" // it is named after its icon's file
		}
	}
	p.Page = page(p)
	return p
}

func gtk3Visibility(n *desk.Node) Visibility {
	switch {
	case n.Is(desk.RolePageTab) && n.States.Has(desk.Selected):
		return offscreenIf(n.Parent.Offscreen) // its page shows even where the row of tabs does not
	case n.States.Has(desk.Visible) && !n.States.Has(desk.Showing):
		return whyNotShowing(n) // what has scrolled away has no box either
	}
	return visibility(n)
}
