package tree

import (
	"cmp"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// readDetails asks for values, and for something to call n by if it has no name.
func (w *walker) readDetails(n *desk.Node) {
	wanted := toolkit.Of(n).Details(n)
	if wanted.Text {
		w.readText(n)
	}
	if wanted.Number {
		atspi.Ask(w.q, n.ID, atspi.Number(), func(v float64) { n.Number = &v })
	}
	if n.Is(desk.RoleComboBox) {
		w.readChoice(n)
	}
	if wanted.Toggles {
		atspi.Ask(w.q, n.ID, atspi.ActionName(0), func(action string) { n.Toggles = action == "toggle" })
	}
	if wanted.Attributes {
		atspi.Ask(w.q, n.ID, atspi.Attributes(), func(a map[string]string) { n.Attributes = a })
	}
	if wanted.Labels {
		atspi.Ask(w.q, n.ID, atspi.Labels(), func(labels []atspi.Object) {
			for _, label := range labels {
				n.Labels = append(n.Labels, label.Path)
			}
		})
	}
	if wanted.LabelText {
		w.readLabelText(n)
	}
	if wanted.Description {
		atspi.Ask(w.q, n.ID, atspi.Description(), func(s string) { n.Description = s })
	}
}

func (w *walker) readText(n *desk.Node) {
	atspi.Ask(w.q, n.ID, atspi.TextLength(), func(length int) {
		n.Length = length
		if length <= 0 || n.Is(desk.RolePasswordText) {
			return
		}
		if !w.WholeText && !n.Is(desk.RoleTerminal) { // whose end matters most
			length = min(length, textSample)
		}
		w.askText(w.q, n, length, length, func(s string) { n.Text = withoutPadding(w.profile, s) })
	})
}

// readLabelText names n after the text of its label, which need not be in the tree, or of itself if it is one.
func (w *walker) readLabelText(n *desk.Node) {
	nameAfter := func(path string) {
		atspi.Ask(w.q, path, atspi.TextLength(), func(length int) {
			atspi.Ask(w.q, path, atspi.Text(0, length), func(s string) { n.Name = cmp.Or(s, n.Name) })
		})
	}
	if n.Is(desk.RoleLabel) {
		nameAfter(n.ID)
		return
	}
	atspi.Ask(w.q, n.ID, atspi.Labels(), func(labels []atspi.Object) {
		if len(labels) == 1 {
			nameAfter(labels[0].Path)
		}
	})
}

// readChoice finds a combo box's current option.
func (w *walker) readChoice(n *desk.Node) {
	nameAfter := func(o atspi.Object) {
		if o.Path != "" {
			atspi.Ask(w.q, o.Path, atspi.Name(), func(s string) { n.Choice = s })
		} else if toolkit.Of(n).KeepsOldChoice && n.Name != "" {
			askOptions(w.q, n, func(old desk.Option) {
				if old.Name == strings.TrimSpace(n.Name) {
					n.Name = ""
				}
			})
		}
	}
	selectedIn := func(path string) {
		if !w.profile.NoSelectedChild {
			atspi.Ask(w.q, path, atspi.SelectedChild(), nameAfter)
			return
		}
		atspi.Ask(w.q, path, atspi.Matching(desk.Selected, 1, true), func(selected []atspi.Object) {
			if len(selected) > 0 {
				nameAfter(selected[0])
			}
		})
	}
	switch place := toolkit.Of(n).Choice; {
	case n.HoldsText: // its text is its value
	case place == toolkit.ChoiceInName:
		n.Choice = n.Name
	case place == toolkit.ChoiceSelected:
		selectedIn(n.ID)
	case place == toolkit.ChoiceInList && len(n.Children) > 0:
		selectedIn(n.Children[0].ID)
	}
}
