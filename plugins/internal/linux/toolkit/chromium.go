package toolkit

import (
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func chromium() *Profile {
	p := standard("chromium")
	p.Matches = func(app App) bool { return app.Toolkit == "chromium" }
	p.LazyPages, p.AnyScale, p.ShortSelections = true, true, true
	p.InnerDialogs = true // a page's alert or prompt
	p.Choice, p.Choosing, p.OptionAction = ChoiceUntold, desk.ChooseInView, "select"

	p.LineEntry, p.BlockEntry = desk.EnterAsPerson, desk.EnterAsPerson // pages listen for keys
	p.Lag = 6 * time.Second                                            // on a busy machine
	p.LateFocus, p.LateCaret, p.LooseText = true, true, true
	p.ShowsPasswordLength, p.ReadOnlyDropsKeys = true, true

	p.CleanName = func(n *desk.Node, name string) string {
		if n.Is(desk.RolePageTab) {
			name, _, _ = strings.Cut(name, " - Memory usage - ") // which changes by itself
		}
		return name
	}
	p.Children = func(l Layout, n *desk.Node) Listing {
		if isMenuTitle(n) || n.Is(desk.RoleLabel) {
			return ListAll
		}
		return children(l, n)
	}
	// It gives the chooser no tree, and makes Cancel its default button.
	p.IsFileChooser = func(w desk.Window) bool {
		opensFiles := w.Title == "Open File" || w.Title == "Open Files"
		return opensFiles && strings.Contains(strings.ToLower(w.App), "chrom")
	}

	p.Page = page(p)
	p.MostlyHidden, p.Page.GuessesHits = true, true
	p.Page.Children = chromiumPageChildren
	return p
}

// chromiumPageChildren has the browser filter wherever nothing can show without saying so.
func chromiumPageChildren(l Layout, n *desk.Node) Listing {
	switch {
	case pageChildren(l, n) == ListNone:
		return ListNone
	case n.Offscreen, isPageContainer(n), n.Is(desk.RoleComboBox, desk.RoleLabel):
		return ListAll
	}
	return ListShowing
}
