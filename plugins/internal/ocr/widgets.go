package ocr

import (
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Sizes of widgets, in pixels.
const (
	tallestLine    = 48 // of a button, or a field of one line
	narrowestField = 40
	furthestLabel  = 200 // to the left of its field
	highestLabel   = 24  // above it
)

func menuItems(phrases []phrase) (nodes []*desk.Node) {
	for _, p := range phrases {
		nodes = append(nodes, &desk.Node{Role: desk.RoleMenuItem, Name: p.text, Box: p.box})
	}
	return nodes
}

// A panel is a rectangle of one colour, with the phrases that lie in it and in no smaller one.
type panel struct {
	box     image.Rectangle
	phrases []phrase
}

// widgets makes nodes of a window's phrases. A text in the middle of a box of its own is a button,
// and another box is a field if it has a label. A label keeps its own node, as that guess may be wrong.
func widgets(phrases []phrase, boxes []image.Rectangle, window image.Point) (nodes []*desk.Node) {
	panels := innermost(boxes, window)
	home := make([]*panel, len(phrases))
	var loose []phrase
	for i, p := range phrases {
		if at := slices.IndexFunc(panels, func(each *panel) bool { return desk.Centre(p.box).In(each.box) }); at >= 0 {
			home[i], panels[at].phrases = panels[at], append(panels[at].phrases, p)
		} else {
			loose = append(loose, p)
		}
	}
	fields, isField := map[phrase]*desk.Node{}, map[*panel]bool{}
	taken := map[phrase]bool{}
	slices.SortStableFunc(panels, func(a, b *panel) int { return a.box.Min.X - b.box.Min.X })
	for _, p := range panels { // a label goes to the first box after it
		label, ok := p.label(loose)
		if !ok || taken[label] {
			continue
		}
		if taken[label] = true; !p.isButton() {
			fields[label], isField[p] = p.field(label), true
		}
	}
	for i, p := range phrases {
		n := &desk.Node{Role: desk.RoleLabel, Name: p.text, Box: p.box}
		switch in := home[i]; {
		case in == nil:
		case isField[in] && in.isOneLine():
			continue // it is the field's value. What a taller box holds may be the rows of a list
		case in.isButton():
			n.Role = desk.RoleButton
		default:
			n.States = desk.Focusable
		}
		if nodes = append(nodes, n); fields[p] != nil {
			nodes = append(nodes, fields[p])
		}
	}
	return nodes
}

// innermost returns the boxes that may be a widget: no container, no bar across the window, and no selection in a field.
func innermost(boxes []image.Rectangle, window image.Point) (panels []*panel) {
	const padding = 12 // the most that a field is higher than a selection in it
	boxes = slices.DeleteFunc(boxes, func(box image.Rectangle) bool { return box.Dx() >= window.X-2 })
	for _, box := range boxes {
		holds := func(inner image.Rectangle) bool { return inner.In(box) && inner.Dy()+padding < box.Dy() }
		selects := func(outer image.Rectangle) bool {
			return outer != box && box.In(outer) && outer.Dy() <= box.Dy()+padding
		}
		if !slices.ContainsFunc(boxes, holds) && !slices.ContainsFunc(boxes, selects) {
			panels = append(panels, &panel{box: box})
		}
	}
	return panels
}

// isOneLine is false for a menu of two items, which is no taller than a field may be.
func (p *panel) isOneLine() bool {
	return p.box.Dy() <= tallestLine && desk.SameLine(p.phrases[0].box, p.phrases[len(p.phrases)-1].box)
}

func (p *panel) isButton() bool {
	if len(p.phrases) != 1 || p.box.Dy() > tallestLine {
		return false
	}
	left, right := p.phrases[0].box.Min.X-p.box.Min.X, p.box.Max.X-p.phrases[0].box.Max.X
	const fieldPadding = 6 // the text of a narrow field may be in its middle too
	return left > fieldPadding && distance(left, right) <= 4+p.box.Dx()/10
}

// hugsItsText reports a box with room for no more than its text and an icon, such as a check box that the pointer lights up.
func (p *panel) hugsItsText() bool {
	return len(p.phrases) == 1 && p.box.Dy() <= tallestLine && p.box.Dx()-p.phrases[0].box.Dx() <= 2*usualIcon
}

// label returns the nearest phrase to the left of the panel's first line, or else the only one just above it.
func (p *panel) label(phrases []phrase) (nearest phrase, ok bool) {
	if p.box.Dx() < narrowestField {
		return phrase{}, false
	}
	firstLine := p.box
	firstLine.Max.Y = min(p.box.Max.Y, p.box.Min.Y+tallestLine/2+8)
	var above []phrase
	for _, each := range phrases {
		left, up := p.box.Min.X-each.box.Max.X, p.box.Min.Y-each.box.Max.Y
		switch {
		case desk.SameLine(each.box, firstLine) && left >= 0 && left <= furthestLabel:
			if !ok || each.box.Max.X > nearest.box.Max.X {
				nearest, ok = each, true
			}
		case up >= 0 && up <= highestLabel && each.box.Min.X < p.box.Max.X && each.box.Max.X > p.box.Min.X:
			above = append(above, each)
		}
	}
	if !ok && len(above) == 1 && !p.hugsItsText() && distance(above[0].box.Min.X, p.box.Min.X) <= highestLabel {
		return above[0], true
	}
	return nearest, ok
}

func (p *panel) field(label phrase) *desk.Node {
	n := &desk.Node{Role: desk.RoleEntry, Name: strings.TrimRight(label.text, ": "), Box: p.box, HoldsText: true, States: desk.Editable | desk.Focusable}
	var texts []string
	for _, each := range p.phrases {
		texts = append(texts, each.text)
	}
	n.Text = strings.Join(texts, " ")
	if n.Length = len(n.Text); p.box.Dy() > tallestLine {
		n.States |= desk.MultiLine
	}
	return n
}
