// Package ui turns the tree of a window into one small, true picture. Presenting drops the wrappers
// among its nodes and gives items, with ARIA roles and labels; the rest matches, prints and compares those.
//
// Everything here is a function of trees that were read before. It asks no application and
// keeps no state: package inspect does the reading, and package act the acting.
//
// Points and rectangles are screen pixels, except in Target and in printed text.
package ui

import (
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Tree is one reading of a window, presented.
type Tree struct {
	*desk.Reading
	Root    *Item
	Blocked bool // by a modal dialog
}

// Item is one line of a tree.
type Item struct {
	Tree  *Tree
	Node  *desk.Node
	Entry *desk.Node // where its text is: Node, or the entry inside a combo box; nil without text

	Ref, Role, Name, Value string
	Password               bool
	Aliases                []string // what else a person would call it, such as the text that shows on an option
	Note                   string   // what was left out below it

	Parent   *Item
	Children []*Item
}

// All is it and everything below, in reading order.
func (it *Item) All() iter.Seq[*Item] {
	return func(yield func(*Item) bool) { it.each(yield) }
}

func (it *Item) each(yield func(*Item) bool) bool {
	return yield(it) && !slices.ContainsFunc(it.Children, func(child *Item) bool { return !child.each(yield) })
}

// String names the item in a message.
func (it *Item) String() string {
	if it.Name == "" {
		return fmt.Sprintf("%s [ref=%s]", it.Role, it.Ref)
	}
	if it.Node.Traits.FromPixels {
		return fmt.Sprintf("%s %s [ref=%s] (OCR)", it.Role, Quote(it.Name, MaxName), it.Ref)
	}
	return fmt.Sprintf("%s %s [ref=%s]", it.Role, Quote(it.Name, MaxName), it.Ref)
}

// Is reports whether the item has one of the roles.
func (it *Item) Is(roles ...string) bool { return slices.Contains(roles, it.Role) }

// IsEditable reports whether the item has text that may be changed.
func (it *Item) IsEditable() bool { return it.Entry != nil && it.Entry.IsEditable() }

// IsMultiline reports whether the item has text that may have several lines.
func (it *Item) IsMultiline() bool { return it.Entry != nil && it.Entry.States.Has(desk.MultiLine) }

// IsFocused reports whether the item says that it has the keyboard.
func (it *Item) IsFocused() bool {
	focused := func(n *desk.Node) bool { return n != nil && n.States.Has(desk.Focused) }
	if it.Node.Is(desk.RoleDateEditor) {
		return it.Node.Find(focused) != nil
	}
	return focused(it.Node) || focused(it.Entry)
}

// OffersChoices reports whether the item is a drop-down, or a field with suggestions, that a page's script builds.
func (it *Item) OffersChoices() bool {
	n := it.Node
	popup, completes := n.Attributes["haspopup"], n.Attributes["autocomplete"]
	switch {
	case !n.Traits.Scripted, it.IsMultiline(), it.Password, popup == "dialog" && it.IsEditable():
		return false
	case n.Is(desk.RoleComboBox):
		isNative := n.Attributes["xml-roles"] == "" && oneOf(n.Attributes["tag"], "select", "input")
		return !isNative
	}
	return it.Is("textbox", "button") && (popup == "listbox" || oneOf(completes, "list", "both"))
}

// isMadeUpRow reports whether the item is a row that has no node of its own, and borrows its first cell's.
func (it *Item) isMadeUpRow() bool {
	return it != nil && it.Role == "row" && !it.Node.Is(desk.RoleTableRow)
}

func (it *Item) isOperable() bool {
	return it.Node.IsControl() || it.Node.IsField() || it.Is("textbox", "cell", "listitem", "columnheader")
}

func (it *Item) box() image.Rectangle {
	box := it.Node.Box
	if it.Role == "row" {
		for _, cell := range it.Children {
			box = box.Union(cell.Node.Box)
		}
	}
	return box
}

// Focus is the item that takes keys, or nil. Containers claim the focus along with what is in them.
func (t *Tree) Focus() (found *Item) {
	for it := range t.Root.All() {
		if it == t.Root || it.Role == "row" || !it.IsFocused() {
			continue
		}
		if found != nil && found.Entry != nil && !found.Node.Traits.Scripted && it.Node.Traits.Scripted {
			continue // a page's field goes on claiming it while the address bar has it
		}
		if found == nil || found.Entry == nil || it.Entry != nil {
			found = it
		}
	}
	if found != nil && found.Is("option", "treeitem", "menuitem") && found.Node.Traits.Scripted || found == nil {
		return cmp.Or(t.fieldWithOpenList(), found)
	}
	return found
}

// fieldWithOpenList is the field that keeps the keyboard while the focus is said to be on one of its options.
func (t *Tree) fieldWithOpenList() *Item {
	open := Filter(Items(t), func(it *Item) bool { return it.OffersChoices() && it.IsEditable() && it.Node.States.Has(desk.Expanded) })
	if len(open) != 1 {
		return nil
	}
	return open[0]
}

// UnbuiltFrames lists the frames out of view that have nothing in them yet.
func (t *Tree) UnbuiltFrames() (frames []*desk.Node) {
	for n := range t.Roots[0].All() {
		if n.Is(desk.RoleInternalFrame) && n.Traits.Scripted && n.Offscreen && len(n.Children) == 0 {
			frames = append(frames, n)
		}
	}
	return frames
}

// At is the smallest item at a point, in a popup or in the window itself.
func (t *Tree) At(p image.Point, inPopup bool) *Item {
	best := t.Root
	for it := range t.Root.All() {
		n := it.Node
		if n.Popup != inPopup || !p.In(n.Box.Intersect(n.Clip)) {
			continue
		}
		if best == t.Root || desk.Area(n.Box) <= desk.Area(best.Node.Box) {
			best = it
		}
	}
	return best
}

// OpenMenuItem is an item of an open menu that does not lie below the given node, or nil.
func (t *Tree) OpenMenuItem(except *desk.Node) *Item {
	if len(t.Popups) == 0 {
		return nil
	}
	for it := range t.Root.All() {
		n := it.Node
		isOpen := n.Is(desk.RoleMenuItem) && n.Popup && !n.Hidden
		if isOpen && !n.Within(except) {
			return it
		}
	}
	return nil
}

// ByRef is the item that has a ref, or nil. It also finds an element that has since lost its line,
// such as a text that now labels a field.
func (t *Tree) ByRef(ref string) *Item {
	for it := range t.Root.All() {
		if it.Ref == ref {
			return it
		}
	}
	n := t.Reading.ByRef(ref)
	if n == nil || n.Ref != ref || n.HoldsText {
		return nil
	}
	it := itemOf(n)
	it.Role, it.Children = cmp.Or(it.Role, "group"), itemsBelow(n)
	t.adopt(it)
	for below := range it.All() {
		if below.Entry != nil {
			below.Value = "" // whether it is a secret was not worked out
		}
	}
	return it
}

// BareRef takes a ref as models copy it, with or without the brackets around it.
func BareRef(s string) string {
	return strings.ToLower(strings.TrimPrefix(strings.Trim(s, "[] "), "ref="))
}
