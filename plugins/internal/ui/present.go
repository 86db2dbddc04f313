package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Present makes the items of a reading. It puts the reading's nodes in reading order.
func Present(r *desk.Reading) *Tree {
	frame := r.Roots[0]
	t := &Tree{Reading: r, Root: &Item{Node: frame, Role: "window", Name: cmp.Or(r.Window.Title, frame.Name)}}
	if r.Window.Type == "dialog" || frame.Is(desk.RoleDialog, desk.RoleAlert, desk.RoleFileChooser) {
		t.Root.Role = "dialog"
	}
	for _, root := range slices.Backward(r.Roots) { // popups first: they matter most, and a cut spares them
		order(root)
		if root.Is(desk.RolePopupMenu, desk.RoleMenu) {
			t.Root.Children = append(t.Root.Children, itemsOf(root)...)
		} else {
			t.Root.Children = append(t.Root.Children, itemsBelow(root)...)
		}
	}
	t.adopt(t.Root)
	if !t.FromPixels() { // OCR has named its fields, and only guessed which texts are their labels
		t.label()
	}
	return t
}

// titleOnly stands for a window of which nothing else is known.
func titleOnly(w desk.Window) *Tree {
	return Present(&desk.Reading{Window: desk.Window{ID: w.ID, Title: w.Title}, Roots: []*desk.Node{{Traits: new(desk.Traits)}}})
}

// adopt gives it and all below their tree, parents and refs.
func (t *Tree) adopt(it *Item) {
	it.Tree, it.Ref = t, it.Node.Ref
	if it.isMadeUpRow() {
		it.Ref = it.Node.RowRef
	}
	for _, child := range it.Children {
		child.Parent = it
		t.adopt(child)
	}
}

func isTextRun(n *desk.Node) bool { return n.Traits.TextRuns && n.Is(desk.RoleStatic) }

func isLineBreak(n *desk.Node) bool { return isTextRun(n) && n.Name == "\n" }

func itemsBelow(n *desk.Node) (items []*Item) {
	if n.Grid != nil {
		return rowsOf(n)
	}
	var text *Item // that the runs so far are joined in
	hasFields := slices.ContainsFunc(n.Children, func(child *desk.Node) bool { return child.IsField() || child.Is(desk.RoleRadioButton) })
	for _, child := range inlineChildren(n) {
		switch {
		case !isTextRun(child):
			text = nil
			items = append(items, itemsOf(child)...)
		case isLineBreak(child) && hasFields:
			text = nil // each line may label a field of its own
		case text != nil:
			text.Name += child.Name
		default:
			text = &Item{Node: child, Role: "text", Name: child.Name}
			items = append(items, text)
		}
	}
	return slices.DeleteFunc(items, func(it *Item) bool {
		it.Name = strings.TrimSpace(it.Name)
		return it.Role == "text" && it.Name == ""
	})
}

// itemsOf is the one item for n, or its children's if n only wraps them, or none.
func itemsOf(n *desk.Node) []*Item {
	it := itemOf(n)
	it.Children = itemsBelow(n)
	switch {
	case it.Role == "" && !isWorthAGroup(it), isMereContainer(it):
		return it.Children
	case it.Role == "" && wrapsUnnamedField(it):
		it.Children[0].Name = it.Name
		return it.Children
	case it.Role == "":
		it.Role = "group"
	case wrapsItsLike(it):
		it.Children[0].Name = cmp.Or(it.Children[0].Name, it.Name)
		return it.Children
	}
	absorb(it)
	if saysNothing(it) {
		return nil
	}
	return []*Item{it}
}

// onlyChild is a blank item unless there is exactly one.
func onlyChild(it *Item) *Item {
	if len(it.Children) == 1 {
		return it.Children[0]
	}
	return &Item{}
}

// isWorthAGroup reports whether a wrapper's name says something that its children do not.
func isWorthAGroup(it *Item) bool {
	only := onlyChild(it)
	switch {
	case it.Name == "", it.Name == only.Name, it.Node.Is(desk.RoleRootPane, desk.RoleDocumentSpreadsheet):
		return false
	case it.Node.Traits.AuthoredNames:
		return true
	}
	return len(it.Children) > 0 && only.Role != "group"
}

func wrapsUnnamedField(it *Item) bool {
	if !it.Node.Traits.WrappersNameFields || len(it.Children) == 0 {
		return false
	}
	return it.Children[0].Entry != nil && it.Children[0].Name == ""
}

// isMereContainer reports whether an item has a role that it does not live up to.
func isMereContainer(it *Item) bool {
	n, only := it.Node, onlyChild(it)
	switch it.Role {
	case "tab": // that is not drawn
		return n.Box.Empty() && !n.Traits.BoxesOnDemand
	case "tablist":
		return !slices.ContainsFunc(it.Children, func(child *Item) bool { return child.Role == "tab" })
	case "text":
		return len(it.Children) > 0
	case "menubar":
		return only.Role == "menu"
	case "cell":
		holdsWidget := !only.Is("", "text", "cell")
		return holdsWidget && !n.States.Has(desk.Selected|desk.Focused)
	}
	return false
}

// wrapsItsLike reports whether an item and its only child are one thing to a person.
func wrapsItsLike(it *Item) bool {
	switch only := onlyChild(it); it.Role {
	case "button", "toolbar":
		isExpander := it.Node.Is(desk.RoleToggleButton) && it.Node.States.Has(desk.Expanded) && only.Name != it.Name
		return only.Role == "button" && !isExpander
	case "alert":
		return only.Role == "alert"
	}
	return false
}

// saysNothing reports whether an item's line would be of no use.
func saysNothing(it *Item) bool {
	n := it.Node
	hasContent := it.Name != "" || it.Value != "" || it.Note != "" || len(it.Children) > 0
	takesInput := n.IsControl() || n.IsField() || it.Entry != nil
	keepsColumnsInStep := it.Role == "cell" && !n.Parent.Is(desk.RoleTableCell)
	return !hasContent && !takesInput && !keepsColumnsInStep && it.Role != "document"
}

// itemOf is n alone.
func itemOf(n *desk.Node) *Item {
	it := &Item{Node: n, Role: ariaRole(n), Name: strings.TrimSpace(n.Name), Password: n.Is(desk.RolePasswordText), Note: noteOn(n)}
	switch {
	case n.Is(desk.RoleTerminal):
		it.Entry, it.Value = n, strings.TrimRight(n.Text, " \n")
	case n.HoldsText && n.Is(desk.RoleHeading):
		it.Entry, it.Name = n, strings.TrimSpace(n.Text)
	case n.HoldsText:
		it.Entry, it.Value = n, n.Text
	case n.IsSheetCell(), n.Is(desk.RolePage):
		it.Value = n.Text
	case it.Name == "":
		it.Name = strings.TrimSpace(n.Text)
	}
	if it.Value == "" && n.Number != nil {
		it.Value = strconv.FormatFloat(*n.Number, 'g', 6, 64)
		if text, ok := n.Attributes["valuetext"]; ok || n.Parent.Closest(desk.RoleDateEditor) != nil {
			it.Value = text
		}
	}
	if n.Is(desk.RoleComboBox) && it.Entry == nil {
		it.Value = n.Choice
	}
	return it
}

// Cell is the item for a cell of the sheet that sibling is in, which Controls.Cell has made.
func Cell(sibling *Item, n *desk.Node) *Item {
	it := itemOf(n)
	it.Parent = sibling.Parent
	sibling.Tree.adopt(it)
	return it
}

// rowsOf groups a grid's cells into rows, where a row has several.
func rowsOf(table *desk.Node) (items []*Item) {
	for cells := table.Children; len(cells) > 0; {
		var row []*Item
		y := cells[0].Place.Y
		for ; len(cells) > 0 && cells[0].Place.Y == y; cells = cells[1:] {
			row = append(row, itemsOf(cells[0])...)
		}
		if len(row) > 1 && y != desk.HeaderRow && !table.IsSheet() {
			row = []*Item{{Node: row[0].Node, Role: "row", Children: row}}
		}
		items = append(items, row...)
	}
	return items
}

// noteOn says what a table or list has beyond what was read.
func noteOn(n *desk.Node) string {
	switch {
	case n.Grid != nil && n.Grid.Untold:
		return "cut: cells tell no text while a formula is being edited"
	case n.Grid != nil && n.Grid.InView != "":
		return "cut: " + n.Grid.InView + " is in view, and empty cells are left out; target any cell by its name, such as B7, or scroll"
	case n.IsSheet():
	case n.Grid != nil:
		return noteOnRows(n)
	case n.More > 0 && n.Is(desk.RoleTable, desk.RoleList, desk.RoleListBox, desk.RoleTree):
		return fmt.Sprintf("cut: %d more out of view; scroll, or pass offscreen or query", n.More)
	}
	return ""
}

func noteOnRows(table *desk.Node) string {
	g := table.Grid
	if g.Searched >= g.Rows {
		return ""
	}
	if g.Searched > 0 {
		return fmt.Sprintf("cut: only rows 1-%d of %d were searched in time; scroll for the rest", g.Searched, g.Rows)
	}
	first, last := desk.HeaderRow, desk.HeaderRow
	for _, cell := range table.Children {
		if last = cell.Place.Y; first == desk.HeaderRow {
			first = last
		}
	}
	if first == desk.HeaderRow || last-first+1 >= g.Rows {
		return ""
	}
	return fmt.Sprintf("cut: rows %d-%d of %d; scroll for the rest, or find one with query", first+1, last+1, g.Rows)
}
