package ui

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
			it.Value = editorText(n)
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
			if combo.Name == "" && combo.Node.Traits.Scripted {
				combo.Name = child.Name
			}
			return true
		}
		isLabel := combo.Node.Traits.Scripted && child.Name == combo.Name && len(combo.Children) > 1
		if child.Role == "text" && !isLabel || combo.Node.Traits.ChoiceInChild {
			combo.Value = cmp.Or(combo.Value, child.Name)
		}
		isArrow := child.Role == "button" && len(child.Children) == 0
		return isArrow || isWords(combo, child)
	})
	if combo.Node.Traits.Scripted && combo.Value != "" { // its author may have it say its value after, or before, its label
		label, ok := strings.CutSuffix(combo.Name, " "+combo.Value)
		if !ok {
			label, ok = strings.CutPrefix(combo.Name, combo.Value+" ")
		}
		if ok {
			combo.Name, combo.Aliases = label, []string{combo.Name}
		}
	}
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
	if it.Node.IsControl() && it.Node.Traits.Scripted && text != "" {
		it.Aliases = []string{text, texts[0]} // the first may be a title, above a description
	}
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
		if last, _ := utf8.DecodeLastRuneInString(text); n.Is(desk.RoleSpinButton) && (unicode.IsDigit(last) || unicode.IsLetter(last)) {
			text += " " // its separators may be hidden from screen readers
		}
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
