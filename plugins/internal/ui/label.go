package ui

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// label names the fields that have no name: after the label that the toolkit ties to them, else the
// one that a person would take for theirs, else their placeholder or tooltip. A label that names a
// field is not listed again.
func (t *tree) label() {
	var unnamed, texts, controls []*item
	for it := range t.root.all() {
		switch n := it.node; {
		case it.role == "text":
			texts = append(texts, it)
		case it.role != "row" && (isField(n) || isControl(n)):
			controls = append(controls, it)
			if (isField(n) || n.web && it.role == "radio") && it.name == "" || len(n.labels) > 0 {
				unnamed = append(unnamed, it)
			}
		}
	}
	used := map[*item]bool{}
	unnamed = slices.DeleteFunc(unnamed, func(it *item) bool { return t.labelByRelation(it, texts, used) || it.name != "" })
	// Every field gets its chance at the label to its left before any takes the one above.
	for _, distance := range []func(label, field image.Rectangle) int{distanceLeft, distanceAbove} {
		unnamed = slices.DeleteFunc(unnamed, func(it *item) bool {
			label := labelBeside(it, texts, controls, distance)
			if label == nil || used[label] {
				return false
			}
			it.name, used[label] = label.name, true
			return true
		})
	}
	for _, it := range controls {
		if it.name == "" {
			n := cmp.Or(it.entry, it.node)
			var group string
			if it.parent.role == "group" && len(it.parent.children) == 1 && isField(it.node) {
				group = it.parent.name
			}
			it.name = strings.TrimSpace(cmp.Or(n.attributes["placeholder-text"], n.attributes["placeholder"], group, it.node.description, n.description))
			if it.node.holdsNumber() && strings.Trim(it.name, "0123456789.,-%") == "" {
				it.name = "" // a GTK scale describes itself by its value
			}
		}
		if it.name == "" && t.toolkit == Office && it.node.isNameBox() {
			it.name = nameBoxName
		}
		if label, ok := strings.CutSuffix(it.name, noFileChosen); ok && it.node.web {
			it.name, it.value = label, noFileChosen[len(": "):]
		}
		if t.toolkit == GTK4 && it.entry != nil && soundsSecret(it.name) {
			it.password = true // GTK 4.8 gives away the text of a plain entry that shows bullets
		}
		if it.password {
			it.value = ""
		}
	}
	for it := range t.root.all() {
		dropLabels(it, used)
	}
}

func soundsSecret(name string) bool {
	return slices.ContainsFunc(strings.Fields(fold(name)), func(word string) bool {
		return oneOf(strings.Trim(word, ":*()"), "password", "passphrase", "pin", "secret")
	})
}

// dropLabels removes the texts among the children that a neighbour, or it, is named after.
func dropLabels(it *item, used map[*item]bool) {
	var kept []*item
	for i, child := range it.children {
		repeats := func(j int) bool {
			if j < 0 || j >= len(it.children) {
				return false
			}
			other := it.children[j]
			return (isField(other.node) || other.role == "radio" || other.role == "button" && other.value != "") && fold(other.name) == fold(child.name)
		}
		if child.role == "group" && len(child.children) == 1 && child.children[0].name == child.name {
			child = child.children[0]
			child.parent = it
		}
		if child.role != "text" || !used[child] && (it.role != "group" || child.name != it.name) && !repeats(i-1) && !repeats(i+1) {
			kept = append(kept, child)
		}
	}
	it.children = kept
}

func (t *tree) labelByRelation(it *item, texts []*item, used map[*item]bool) bool {
	var words []string
	for _, text := range texts {
		for _, path := range it.node.labels {
			if text.node.path == path || text.node.web && text.node.parent.path == path {
				words, used[text] = append(words, text.name), true
			}
		}
	}
	label := strings.Join(words, " ")
	if status, ok := strings.CutPrefix(it.name, label+": "); ok && it.role == "button" {
		it.name, it.value = label, status // a file input
	} else if it.name == "" {
		it.name = label
	}
	return label != ""
}

// hasFileStatus reports whether a button's name may be a file input's: its label, then its file.
func hasFileStatus(name string) bool { return strings.Contains(name, ": ") }

const longestLabel = 80

// labelBeside is the nearest text that belongs to the same part of the window as the field, with
// no other control nearer to it.
func labelBeside(field *item, texts, controls []*item, distance func(label, field image.Rectangle) int) *item {
	if field.node.web {
		return labelOnPage(field)
	}
	if field.node.is(atspi.RoleCheckBox, atspi.RoleToggleButton) && field.node.description != "" {
		return nil // an icon in a tool bar
	}
	var best *item
	least := -1
	for _, text := range texts {
		d := distance(text.node.box, field.node.box)
		if d >= 0 && (best == nil || d < least) && text.parent == field.parent && mayLabel(text.node, field.node) {
			best, least = text, d
		}
	}
	if best == nil || len(best.name) > longestLabel {
		return nil
	}
	for _, other := range controls {
		if d := distance(best.node.box, other.node.box); d >= 0 && d < least && other.parent == field.parent {
			return nil
		}
	}
	return best
}

// mayLabel rules out a frame's title, and a text in the next column that happens to be level with
// some part of a tall field.
func mayLabel(text, field *node) bool {
	if text.parent.name == text.name && text.parent.parent != nil || !related(text, field) {
		return false
	}
	return field.box.Dy() <= 3*text.box.Dy() || slices.Contains(field.lineage(), text.parent)
}

// related reports whether two nodes have a near ancestor in common.
func related(a, b *node) bool {
	const near = 3
	above, below, shared := lineages(a, b)
	return len(above)-shared <= near && len(below)-shared <= near
}

// lineages also counts the ancestors that two nodes share.
func lineages(a, b *node) (above, below []*node, shared int) {
	above, below = a.lineage(), b.lineage()
	for shared < min(len(above), len(below)) && above[shared] == below[shared] {
		shared++
	}
	return above, below, shared
}

// distanceLeft is the gap from a label to a field on its right; negative if it is not there.
func distanceLeft(label, field image.Rectangle) int {
	if label.Empty() || field.Empty() || !sameLine(label, field) || label.Max.X > field.Min.X+2 {
		return -1
	}
	return max(0, field.Min.X-label.Max.X)
}

// distanceAbove is the gap from a label to a field just under it; negative if it is not there.
func distanceAbove(label, field image.Rectangle) int {
	const aligned, close = 16, 24
	gap := field.Min.Y - label.Max.Y
	if label.Empty() || field.Empty() || gap < -2 || gap > close || abs(label.Min.X-field.Min.X) > aligned {
		return -1
	}
	return max(0, gap)
}
