package ui

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// label names the fields that have no name: after the label that the toolkit ties to them, else the
// one that a person would take for theirs, else their placeholder or tooltip. A label that names a
// field is not listed again.
func (t *Tree) label() {
	var unnamed, texts, controls []*Item
	for it := range t.Root.All() {
		switch n := it.Node; {
		case it.Role == "text":
			texts = append(texts, it)
		case it.Role == "row":
		case n.IsField(), n.IsControl():
			controls = append(controls, it)
			if wantsLabel(it) {
				unnamed = append(unnamed, it)
			}
		}
	}
	used := map[*Item]bool{}
	unnamed = slices.DeleteFunc(unnamed, func(it *Item) bool { return labelByRelation(it, texts, controls, used) || it.Name != "" })
	// Every field gets its chance at the label to its left before any takes the one above.
	for _, distance := range []func(label, field image.Rectangle) int{distanceLeft, distanceAbove} {
		unnamed = slices.DeleteFunc(unnamed, func(it *Item) bool {
			label := labelBeside(it, texts, controls, distance)
			if label == nil || used[label] {
				return false
			}
			it.Name, used[label] = label.Name, true
			return true
		})
	}
	for _, it := range controls {
		finishControl(it)
	}
	for it := range t.Root.All() {
		dropLabels(it, used)
	}
}

func wantsLabel(it *Item) bool {
	n := it.Node
	if len(n.Labels) > 0 {
		return true
	}
	bareRadio := it.Role == "radio" && n.Traits.BoxesOnDemand
	return it.Name == "" && (n.IsField() || bareRadio)
}

// finishControl settles the name and value of a control, once labels are given out.
func finishControl(it *Item) {
	traits := it.Node.Traits
	if it.Name == "" {
		it.Name = fallbackName(it)
	}
	if label, ok := strings.CutSuffix(it.Name, traits.NoFileChosen); ok && traits.NoFileChosen != "" {
		it.Name, it.Value = label, strings.TrimPrefix(traits.NoFileChosen, ": ")
	}
	if it.Role == "combobox" && it.Entry == nil && it.Value == it.Name && len(it.Node.Labels) > 0 {
		it.Value = "" // with nothing chosen, Qt tells the label in its place
	}
	if traits.LeaksMaskedText && it.Entry != nil && soundsSecret(it.Name) {
		it.Password = true
	}
	if it.Password {
		it.Value = ""
	}
}

// fallbackName is a control's placeholder, the name of a group that holds it alone, or its tooltip.
func fallbackName(it *Item) string {
	n := cmp.Or(it.Entry, it.Node)
	var group string
	if it.Parent.Role == "group" && len(it.Parent.Children) == 1 && it.Node.IsField() {
		group = it.Parent.Name
	}
	name := strings.TrimSpace(cmp.Or(n.Attributes["placeholder-text"], n.Attributes["placeholder"], group, it.Node.Description, n.Description))
	if it.Node.HoldsNumber() && strings.Trim(name, "0123456789.,-%") == "" {
		return "" // a scale may describe itself by its value
	}
	return name
}

func soundsSecret(name string) bool {
	return slices.ContainsFunc(strings.Fields(desk.Fold(name)), func(word string) bool {
		return oneOf(strings.Trim(word, ":*()"), "password", "passphrase", "pin", "secret")
	})
}

// dropLabels removes the texts among the children that a neighbour, or it, is named after.
func dropLabels(it *Item, used map[*Item]bool) {
	var kept []*Item
	for i, child := range it.Children {
		if only := onlyChild(child); child.Role == "group" && len(child.Children) == 1 && only.Name == child.Name {
			child, only.Parent = only, it
		}
		isTitle := it.Role == "group" && child.Name == it.Name
		isLabel := func() bool { return isNamedAfter(it.Children, i-1, child) || isNamedAfter(it.Children, i+1, child) }
		if child.Role == "text" && (used[child] || isTitle || isLabel()) {
			continue
		}
		kept = append(kept, child)
	}
	it.Children = kept
}

// isNamedAfter reports whether there is a sibling i, and it is a field with the name that text spells.
func isNamedAfter(siblings neighbours, i int, text *Item) bool {
	if !siblings.has(i) {
		return false
	}
	other := siblings[i]
	isFileInput := other.Role == "button" && other.Value != ""
	takesLabel := other.Node.IsField() || other.Role == "radio" || isFileInput
	return takesLabel && desk.Fold(other.Name) == desk.Fold(text.Name)
}

func labelByRelation(it *Item, texts, controls []*Item, used map[*Item]bool) bool {
	var words []string
	for _, text := range texts {
		for _, id := range it.Node.Labels {
			isInLabel := text.Node.Traits.TextRuns && text.Node.Parent.ID == id
			if isInLabel || text.Node.ID == id && !isMistied(text, it, controls) {
				words, used[text] = append(words, text.Name), true
			}
		}
	}
	label := strings.Join(words, " ")
	if it.OffersChoices() && label != "" { // its name may say its value too
		it.Aliases = append(it.Aliases, words[0])
	}
	if status, ok := strings.CutPrefix(it.Name, label+": "); ok && it.Role == "button" {
		it.Name, it.Value = label, status // a file input
	} else if it.Name == "" {
		it.Name = label
	}
	return label != ""
}

// isMistied reports whether a label that its program has tied to a field stands before another, which has none.
func isMistied(label, field *Item, controls []*Item) bool {
	at, to := label.Node.Box, field.Node.Box
	if field.Node.Traits.BoxesOnDemand || to.Empty() || desk.SameLine(at, to) || distanceAbove(at, to) >= 0 {
		return false
	}
	return slices.ContainsFunc(controls, func(other *Item) bool {
		isUntied := other.Node.IsField() && !other.Node.IsToggle() && len(other.Node.Labels) == 0
		return isUntied && labelBeside(other, []*Item{label}, controls, distanceLeft) != nil
	})
}

const longestLabel = 80

// labelBeside is the nearest text that belongs to the same part of the window as the field, with
// no other control nearer to it.
func labelBeside(field *Item, texts, controls []*Item, distance func(label, field image.Rectangle) int) *Item {
	if field.Node.Traits.BoxesOnDemand {
		return labelByOrder(field)
	}
	if field.Node.Is(desk.RoleCheckBox, desk.RoleToggleButton) && field.Node.Description != "" {
		return nil // an icon in a tool bar
	}
	var best *Item
	least := -1
	for _, text := range texts {
		d := distance(text.Node.Box, field.Node.Box)
		if d < 0 || text.Parent != field.Parent {
			continue
		}
		if nearer := best == nil || d < least; nearer && mayLabel(text.Node, field.Node) {
			best, least = text, d
		}
	}
	if best == nil || len(best.Name) > longestLabel {
		return nil
	}
	for _, other := range controls {
		if d := distance(best.Node.Box, other.Node.Box); d >= 0 && d < least && other.Parent == field.Parent {
			return nil
		}
	}
	return best
}

// mayLabel rules out a frame's title, and a text in the next column that happens to be level with
// some part of a tall field.
func mayLabel(text, field *desk.Node) bool {
	isTitle := text.Parent.Name == text.Name && text.Parent.Parent != nil
	if isTitle || !related(text, field) {
		return false
	}
	return field.Box.Dy() <= 3*text.Box.Dy() || field.Within(text.Parent)
}

// related reports whether two nodes have a near ancestor in common.
func related(a, b *desk.Node) bool {
	const near = 3
	above, below, shared := lineages(a, b)
	return len(above)-shared <= near && len(below)-shared <= near
}

// lineages also counts the ancestors that two nodes share.
func lineages(a, b *desk.Node) (above, below []*desk.Node, shared int) {
	above, below = a.Lineage(), b.Lineage()
	for shared < min(len(above), len(below)) && above[shared] == below[shared] {
		shared++
	}
	return above, below, shared
}

// distanceLeft is the gap from a label to a field on its right; negative if it is not there.
func distanceLeft(label, field image.Rectangle) int {
	if label.Empty() || field.Empty() {
		return -1
	}
	if !desk.SameLine(label, field) || label.Max.X > field.Min.X+2 {
		return -1
	}
	return max(0, field.Min.X-label.Max.X)
}

// distanceAbove is the gap from a label to a field just under it; negative if it is not there.
func distanceAbove(label, field image.Rectangle) int {
	const aligned, close = 16, 24
	if label.Empty() || field.Empty() {
		return -1
	}
	gap, indent := field.Min.Y-label.Max.Y, field.Min.X-label.Min.X
	isJustBelow := -2 <= gap && gap <= close
	isAligned := -aligned <= indent && indent <= aligned
	if !isJustBelow || !isAligned {
		return -1
	}
	return max(0, gap)
}
