package ui

import (
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// describe is an item's line, without indentation.
func (t *tree) describe(it *item) string {
	line := it.String()
	if it.value != "" {
		line += " value=" + quote(it.value, maxValue)
		if it.entry != nil && it.entry.length > maxValue {
			line += fmt.Sprintf(" (%d characters: see read_text)", it.entry.length)
		}
	}
	for _, state := range t.statesOf(it) {
		line += " " + state
	}
	return line
}

func (t *tree) statesOf(it *item) (words []string) {
	n := it.node
	add := func(word string, holds bool) {
		if holds {
			words = append(words, word)
		}
	}
	if it == t.root {
		add("modal", t.window.Modal)
		return words
	}
	// A row that is made of its cells has their selection, and they do not repeat it.
	madeUp := func(it *item) bool { return it != nil && it.role == "row" && !it.node.is(atspi.RoleTableRow) }
	add("selected", t.selected(n) && !madeUp(it.parent) && it.entry == nil && it.role != "menu")
	add("offscreen", n.offscreen && (it.parent == nil || !it.parent.node.offscreen))
	if madeUp(it) {
		return words
	}
	add("password", it.password)
	add("filled", it.password && it.entry.length > 0)
	add("checked", isChecked(n) && it.role != "button")
	add("pressed", isChecked(n) && it.role == "button")
	add("mixed", n.states.Has(atspi.Indeterminate) && isControl(n))
	add("expanded", n.states.Has(atspi.Expanded))
	add("collapsed", n.states.Has(atspi.Expandable) && !n.states.Has(atspi.Expanded) && !oneOf(it.role, "combobox", "menuitem"))
	add("required", n.states.Has(atspi.Required))
	add("invalid", n.states.Has(atspi.InvalidEntry))
	add("readonly", it.entry != nil && !isEditable(it.entry) && !t.disabled(n))
	add("modal", n.states.Has(atspi.Modal) && it.role == "dialog")
	add("busy", n.states.Has(atspi.Busy) && it.role == "document")
	add("disabled", (isControl(n) || isField(n)) && t.disabled(n))
	add("focused", t.focused(it))
	return words
}

func isChecked(n *node) bool {
	return n.states.Has(atspi.Checked) || n.states.Has(atspi.Pressed) && n.is(atspi.RoleButton, atspi.RoleToggleButton)
}

func isEditable(n *node) bool {
	return (n.states.Has(atspi.Editable) || n.is(atspi.RoleSpinButton) && !n.web) && !n.states.Has(atspi.ReadOnly)
}

func (t *tree) selected(n *node) bool {
	return n.states.Has(atspi.Selected) || t.toolkit == Qt && n.is(atspi.RolePageTab) && n.states.Has(atspi.Focused)
}

func (t *tree) disabled(n *node) bool {
	if !n.states.Has(atspi.Sensitive | atspi.Enabled) {
		// Chromium says the same of a field that is only read-only, which can still take the focus.
		return !n.web || !n.states.Has(atspi.ReadOnly) || !n.states.Has(atspi.Focusable)
	}
	return t.toolkit == GTK4 && n.parent != nil && t.disabled(n.parent) // it does not pass the state down
}

func (t *tree) focused(it *item) bool {
	n := it.node
	if t.toolkit == Qt && (n.is(atspi.RolePageTab) || !n.states.Has(atspi.Focusable) && !n.popup) {
		return false // it says so of the current tab
	}
	if n.is(atspi.RoleDateEditor) {
		return n.find(func(part *node) bool { return part.states.Has(atspi.Focused) }) != nil
	}
	return n.states.Has(atspi.Focused) || it.entry != nil && it.entry.states.Has(atspi.Focused)
}
