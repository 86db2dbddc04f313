package ui

import "github.com/deskhost/deskhost/plugins/internal/linux/atspi"

// readDetails asks for values, and for something to call n by if it has no name.
func (w *walker) readDetails(n *node) {
	q, unnamed := w.q, n.name == ""
	field := isField(n)
	if n.holdsText() || unnamed && !n.web && n.is(atspi.RoleLabel, atspi.RoleParagraph, atspi.RoleHeading, atspi.RoleStatic, atspi.RoleStatusBar) && len(n.children) == 0 {
		w.readText(n)
	}
	if n.holdsNumber() && !n.holdsText() || n.is(atspi.RoleSpinButton) && w.toolkit == Qt {
		ask(q, n, atspi.Number(), func(v float64) { n.number = &v })
	}
	if n.is(atspi.RoleComboBox) {
		w.readChoice(n)
	}
	if unnamed && w.toolkit == GTK3 && n.is(atspi.RoleTableCell) && len(n.children) == 0 {
		ask(q, n, atspi.ActionName(0), func(action string) { n.toggles = action == "toggle" })
	}
	if n.web {
		if n.is(atspi.RoleLandmark, atspi.RoleDateEditor, atspi.RoleToggleButton) || n.holdsNumber() || n.is(atspi.RoleButton) && hasFileStatus(n.name) {
			ask(q, n, atspi.Attributes(), func(a map[string]string) { n.attributes = a })
			w.readLabels(n)
		}
	} else if field && (unnamed || n.is(atspi.RoleComboBox)) {
		w.readLabels(n)
		if n.holdsText() {
			ask(q, n, atspi.Attributes(), func(a map[string]string) { n.attributes = a })
		}
	}
	if unnamed && (field || isControl(n)) {
		ask(q, n, atspi.Description(), func(s string) { n.description = w.withoutMarkup(s) })
	}
}

func (w *walker) readLabels(n *node) {
	ask(w.q, n, atspi.Labels(), func(labels []atspi.Object) {
		for _, label := range labels {
			n.labels = append(n.labels, label.Path)
		}
	})
}

func (w *walker) readText(n *node) {
	ask(w.q, n, atspi.TextLength(), func(length int) {
		if n.length = length; length <= 0 || n.is(atspi.RolePasswordText) {
			return
		}
		if !w.wholeText {
			length = min(length, textSample)
		}
		ask(w.q, n, atspi.Text(0, length), func(s string) { n.text = s })
	})
}

// readChoice finds a combo box's current option, which each toolkit keeps somewhere else.
func (w *walker) readChoice(n *node) {
	selectedIn := func(path string) {
		askOf(w.q, n, path, atspi.SelectedChild(), func(o atspi.Object) {
			if o.Path != "" {
				askOf(w.q, n, o.Path, atspi.Name(), func(s string) { n.choice = s })
			}
		})
	}
	switch {
	case w.toolkit == Qt:
		n.choice = n.name
	case w.toolkit == GTK4, n.holdsText():
	case n.web && len(n.children) > 0:
		selectedIn(n.children[0].path)
	case !n.web && w.toolkit != Chromium:
		selectedIn(n.path)
	}
}
