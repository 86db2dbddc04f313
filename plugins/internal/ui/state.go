package ui

import (
	"cmp"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Describe is an item's line, without indentation.
func (it *Item) Describe() string {
	line := it.String()
	line += it.describeValue()
	for _, state := range it.states() {
		line += " " + state
	}
	return line
}

// describeValue gives the start of a long text, and the end of a terminal's.
func (it *Item) describeValue() string {
	const terminalTail = 500
	switch text := cmp.Or(it.Entry, it.Node); {
	case it.Value == "":
		return ""
	case text.Is(desk.RoleTerminal):
		if runes := []rune(it.Value); len(runes) > terminalTail {
			return " value=" + Quote("…"+string(runes[len(runes)-terminalTail:]), terminalTail+1) + " (the rest: see read_text)"
		}
		return " value=" + Quote(it.Value, terminalTail)
	case text.Length > MaxValue && (it.Entry != nil || text.Is(desk.RolePage)):
		return fmt.Sprintf(" value=%s (%d characters: see read_text)", Quote(it.Value, MaxValue), text.Length)
	}
	return " value=" + Quote(it.Value, MaxValue)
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
