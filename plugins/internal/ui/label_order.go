package ui

import "slices"

// Where boxes are not read, as in a page, a field that no label is tied to goes by the order of its neighbours.
type neighbours []*Item

// labelByOrder is the short text before a field, or on either side of a box that is ticked.
// It is nil where that is in doubt.
func labelByOrder(field *Item) *Item {
	s := neighbours(field.Parent.Children)
	i, side := slices.Index(s, field), -1
	if s.isBox(i) {
		side = s.sideOfLabel(i)
	}
	text, beyond := i+side, i+2*side
	if !s.isText(text) {
		return nil
	}
	if s.isField(beyond) && s.bond(text, beyond) > s.bond(text, i) {
		return nil // it is on another field's line, as a unit is
	}
	if len(s[text].Name) > longestLabel || !related(s[text].Node, field.Node) {
		return nil
	}
	return s[text]
}

// sideOfLabel is -1 for the text before box i, 1 for that after it, and 0 for neither.
// Where boxes and texts take turns, the end of the row tells.
func (s neighbours) sideOfLabel(i int) int {
	before, after := s.bond(i-1, i), s.bond(i, i+1)
	switch {
	case !s.isText(i+1) || s.isText(i-1) && before > after:
		return -1
	case !s.isText(i-1) || after > before:
		return 1
	}
	joined := func(text int) bool { return s.isText(text) && s.bond(text, i) == after }
	first, last := i, i
	for joined(first-1) && s.isBox(first-2) && s.bond(first-2, i) == after {
		first -= 2
	}
	for joined(last+1) && s.isBox(last+2) && s.bond(last+2, i) == after {
		last += 2
	}
	endsInUnnamedField := s.isField(last+2) && s[last+2].Name == "" && s.bond(last+2, i) == after
	switch {
	case !joined(last + 1):
		return -1
	case joined(first-1) && endsInUnnamedField:
		return 0 // the last text may be that field's
	}
	return 1
}

func (s neighbours) has(i int) bool { return i >= 0 && i < len(s) }

func (s neighbours) isText(i int) bool { return s.has(i) && s[i].Role == "text" }

func (s neighbours) isBox(i int) bool {
	return s.has(i) && s[i].Is("checkbox", "radio", "switch")
}

func (s neighbours) isField(i int) bool { return s.isBox(i) || s.has(i) && s[i].Node.IsField() }

// bond grows with the depth of the block that two items share, and is less across a line break.
func (s neighbours) bond(i, j int) int {
	if !s.has(i) || !s.has(j) {
		return 0
	}
	above, below, shared := lineages(s[min(i, j)].Node, s[max(i, j)].Node)
	if shared == 0 || shared == min(len(above), len(below)) {
		return 2 * shared
	}
	children := above[shared-1].Children
	from, to := slices.Index(children, above[shared]), slices.Index(children, below[shared])
	if 0 <= from && from < to && slices.ContainsFunc(children[from:to], isLineBreak) {
		return 2*shared - 1
	}
	return 2 * shared
}
