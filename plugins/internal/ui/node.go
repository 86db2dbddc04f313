package ui

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// node is one accessible object, as its application described it.
type node struct {
	path     string
	parent   *node
	children []*node

	role        atspi.Role
	states      atspi.States
	name        string
	description string
	attributes  map[string]string
	labels      []string // paths of the objects that label it
	text        string   // the start of its text; never a password's
	length      int      // of its whole text, in the toolkit's units
	number      *float64
	toggles     bool   // a GTK 3 cell that is drawn as a check box
	choice      string // a combo box's current option

	raw   image.Rectangle // as the toolkit gives it
	shift image.Point     // from raw to the screen
	box   image.Rectangle // on the screen
	clip  image.Rectangle // what its scrolling ancestors let through

	web       bool // in a web page
	popup     bool // in an open menu or drop-down list
	offscreen bool // scrolled out of view
	hidden    bool // not shown, and read only because a ref leads to it
	read      bool // admitted by the walk; the rest are dropped from it

	grid  *grid        // of a table that is read by rows
	place *image.Point // of a cell in its parent's grid: column and row
	more  int          // children left out for being scrolled out of view

	waiting int    // questions not yet answered
	next    func() // what to do once they are
}

// ask is atspi.Ask that n's next step waits for.
func ask[T any](q *atspi.Batch, n *node, question atspi.Question[T], answer func(T)) {
	askOf(q, n, n.path, question, answer)
}

// askOf is ask about another object.
func askOf[T any](q *atspi.Batch, n *node, path string, question atspi.Question[T], answer func(T)) {
	n.waiting++
	atspi.Try(q, path, question, func(v T, ok bool) {
		if ok {
			answer(v)
		}
		if n.waiting--; n.waiting == 0 && n.next != nil {
			next := n.next
			n.next = nil
			next()
		}
	})
}

// then runs step once all that was asked for n is answered.
func (n *node) then(step func()) {
	if n.waiting == 0 {
		step()
	} else {
		n.next = step
	}
}

// lineage is n's ancestors from the top down, and n.
func (n *node) lineage() []*node {
	if n == nil {
		return nil
	}
	return append(n.parent.lineage(), n)
}

// closest is n or its nearest ancestor with one of the roles.
func (n *node) closest(roles ...atspi.Role) *node {
	for ; n != nil; n = n.parent {
		if n.is(roles...) {
			return n
		}
	}
	return nil
}

func (n *node) is(roles ...atspi.Role) bool {
	for _, role := range roles {
		if n != nil && n.role == role {
			return true
		}
	}
	return false
}

// find is the first of n's descendants that fits.
func (n *node) find(fits func(*node) bool) *node {
	for _, child := range n.children {
		if fits(child) {
			return child
		}
		if found := child.find(fits); found != nil {
			return found
		}
	}
	return nil
}

// holdsText reports whether the object's text is a value that someone typed or may type.
func (n *node) holdsText() bool {
	if n.is(atspi.RoleText, atspi.RoleEntry, atspi.RolePasswordText, atspi.RoleEditBar, atspi.RoleTerminal) {
		return true
	}
	if n.web { // an editable region, and not a part of one
		return n.states.Has(atspi.Editable) && n.states.Has(atspi.Focusable) && !n.is(atspi.RoleLink, atspi.RoleDocumentWeb)
	}
	return n.is(atspi.RoleSpinButton) || n.is(atspi.RoleParagraph) && n.states.Has(atspi.Editable)
}

func (n *node) holdsNumber() bool {
	return n.is(atspi.RoleSlider, atspi.RoleDial, atspi.RoleSpinButton, atspi.RoleProgressBar, atspi.RoleLevelBar)
}

func (n *node) isLineBreak() bool { return n.web && n.is(atspi.RoleStatic) && n.name == "\n" }

func (n *node) isSheet() bool {
	return n.is(atspi.RoleTable) && n.parent.is(atspi.RoleDocumentSpreadsheet)
}

func (n *node) isSheetCell() bool { return n.place != nil && n.parent.isSheet() }
