package ui

import (
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Describe is an item's line, without indentation.
func (it *Item) Describe() string {
	line := it.String()
	if it.Value != "" {
		line += " value=" + Quote(it.Value, MaxValue)
		if it.Entry != nil && it.Entry.Length > MaxValue {
			line += fmt.Sprintf(" (%d characters: see read_text)", it.Entry.Length)
		}
	}
	for _, state := range it.states() {
		line += " " + state
	}
	return line
}

func (it *Item) states() (words []string) {
	n := it.Node
	add := func(word string, holds bool) {
		if holds {
			words = append(words, word)
		}
	}
	if it == it.Tree.Root {
		add("modal", it.Tree.Window.Modal)
		return words
	}
	// A row that is made of its cells has their selection, and they do not repeat it.
	showsSelection := !it.Parent.isMadeUpRow() && it.Entry == nil && it.Role != "menu"
	add("selected", showsSelection && n.States.Has(desk.Selected))
	add("offscreen", n.Offscreen && (it.Parent == nil || !it.Parent.Node.Offscreen))
	if it.isMadeUpRow() {
		return words
	}
	add("password", it.Password)
	add("filled", it.Password && it.Entry.Length > 0)
	add("checked", n.IsChecked() && it.Role != "button")
	add("pressed", n.IsChecked() && it.Role == "button")
	add("mixed", n.States.Has(desk.Indeterminate) && n.IsControl())
	add("expanded", n.States.Has(desk.Expanded))
	add("collapsed", n.States.Has(desk.Expandable) && !n.States.Has(desk.Expanded) && !it.Is("combobox", "menuitem"))
	add("required", n.States.Has(desk.Required))
	add("invalid", n.States.Has(desk.InvalidEntry))
	add("readonly", it.Entry != nil && !it.Entry.IsEditable() && !n.IsDisabled())
	add("modal", n.States.Has(desk.Modal) && it.Role == "dialog")
	add("busy", n.States.Has(desk.Busy) && it.Role == "document")
	add("disabled", (n.IsControl() || n.IsField()) && n.IsDisabled())
	add("focused", it.IsFocused())
	return words
}
