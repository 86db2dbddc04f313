package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// absorb folds into it the children that are only its own name or value.
func absorb(it *Item) {
	n := it.Node
	switch {
	case n.Is(desk.RoleDateEditor):
		it.Value, it.Children = dateText(n), nil
	case n.Is(desk.RoleComboBox) && it.Entry == nil:
		absorbFace(it)
	case it.Entry != nil && n.Traits.RichText:
		if strings.Contains(it.Value, desk.Embedded) {
			it.Value = plainText(it.Children)
		}
		it.Children = nil
	case it.Role == "tab", it.Entry != nil, n.HoldsNumber():
		absorbLabel(it)
	case n.IsControl():
		absorbWords(it)
	case it.Is("cell", "columnheader", "rowheader", "heading", "listitem", "tooltip"):
		if !slices.ContainsFunc(it.Children, func(child *Item) bool { return !isWords(it, child) }) {
			absorbWords(it)
		} else if n.Traits.NamesFromContent {
			it.Name = ""
		}
	}
}

// isWords reports whether a child is only something written or drawn on its parent.
func isWords(parent, child *Item) bool {
	partOfCell := child.Role == "cell" && parent.Node.Is(desk.RoleTableCell)
	return len(child.Children) == 0 && (child.Is("text", "img") || partOfCell)
}

// absorbFace takes a combo box's value from what shows while it is closed, and keeps its list.
func absorbFace(combo *Item) {
	combo.Children = slices.DeleteFunc(combo.Children, func(child *Item) bool {
		if child.Node.Popup {
			return false
		}
		if child.Entry != nil {
			combo.Entry, combo.Value = child.Entry, child.Value
			return true
		}
		if child.Role == "text" || combo.Node.Traits.ChoiceInChild {
			combo.Value = cmp.Or(combo.Value, child.Name)
		}
		isArrow := child.Role == "button" && len(child.Children) == 0
		return isArrow || isWords(combo, child)
	})
}

// absorbLabel drops the texts that repeat a tab's or a field's name, or a number's value.
func absorbLabel(it *Item) {
	isTab := it.Role == "tab"
	it.Children = slices.DeleteFunc(it.Children, func(child *Item) bool {
		if child.Role == "text" {
			if isTab && (it.Name == "" || it.Node.Traits.NamesFromLabels) {
				it.Name = child.Name
			}
			if child.Name == it.Name {
				return true
			}
		}
		return it.Node.HoldsNumber() && isWords(it, child)
	})
}

// absorbWords drops the words on an item, and names it after them if it has no better name.
func absorbWords(it *Item) {
	var texts []string
	alone := len(it.Children) == 1
	it.Children = slices.DeleteFunc(it.Children, func(child *Item) bool {
		if !isWords(it, child) {
			return false
		}
		if child.Name != "" && (child.Role != "img" || alone) {
			texts = append(texts, child.Name)
		}
		return true
	})
	text := strings.Join(texts, " ")
	doubled := text != "" && strings.ReplaceAll(it.Name, "_", "") == text+" "+text
	if it.Name == "" || doubled && it.Node.Traits.NamesFromLabels {
		it.Name = text
	}
}

// dateText is a date field as it shows, or empty if no part is filled in.
func dateText(field *desk.Node) string {
	var text string
	filled := false
	for n := range field.All() {
		value := n.Attributes["valuetext"]
		switch {
		case n.Is(desk.RoleStatic):
			text += n.Name
		case !n.Is(desk.RoleSpinButton):
		case value == "" || value == "0":
			text += n.Attributes["placeholder"]
		default:
			text, filled = text+value, true
		}
	}
	if !filled {
		return ""
	}
	return text
}
