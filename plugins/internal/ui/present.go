package ui

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// item is one line of a tree.
type item struct {
	node     *node
	entry    *node // where its text is: node, or the entry inside a combo box; nil without text
	ref      string
	role     string
	name     string
	value    string
	password bool
	note     string // what was left out below it
	parent   *item
	children []*item
}

// all is it and everything below, in reading order.
func (it *item) all() iter.Seq[*item] {
	return func(yield func(*item) bool) { it.each(yield) }
}

func (it *item) each(yield func(*item) bool) bool {
	return yield(it) && !slices.ContainsFunc(it.children, func(child *item) bool { return !child.each(yield) })
}

func (it *item) String() string {
	if it.name == "" {
		return fmt.Sprintf("%s [ref=%s]", it.role, it.ref)
	}
	return fmt.Sprintf("%s %s [ref=%s]", it.role, quote(it.name, maxName), it.ref)
}

// present makes the tree's items from its nodes.
func (t *tree) present() {
	for _, root := range t.roots {
		t.tidy(root)
	}
	frame := t.roots[0]
	t.root = &item{node: frame, role: "window", name: cmp.Or(t.window.Title, frame.name)}
	if t.window.Type == "dialog" || frame.is(atspi.RoleDialog, atspi.RoleAlert, atspi.RoleFileChooser) {
		t.root.role = "dialog"
	}
	for _, root := range slices.Backward(t.roots) { // popups first: they matter most, and a cut spares them
		if root.is(atspi.RolePopupMenu, atspi.RoleMenu) {
			t.root.children = append(t.root.children, t.itemsOf(root)...)
		} else {
			t.root.children = append(t.root.children, t.itemsBelow(root)...)
		}
	}
	link(t.root)
	t.label()
	for it := range t.root.all() {
		it.ref = t.refOf(it)
	}
}

func link(it *item) {
	for _, child := range it.children {
		child.parent = it
		link(child)
	}
}

// tidy drops the nodes that the walk did not admit, and puts the rest in reading order.
func (t *tree) tidy(n *node) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return !child.read })
	t.skipped = t.skipped || n.more > 0 && n.grid == nil
	switch {
	case n.grid != nil:
		slices.SortStableFunc(n.children, func(a, b *node) int {
			return cmp.Or(cmp.Compare(a.place.Y, b.place.Y), cmp.Compare(a.place.X, b.place.X))
		})
	case !n.web && !n.is(atspi.RoleDocumentWeb, atspi.RoleDocumentText, atspi.RoleMenu, atspi.RolePopupMenu):
		sortForReading(n.children)
	}
	for _, child := range n.children {
		t.tidy(child)
	}
}

func (t *tree) itemsBelow(n *node) (items []*item) {
	if n.grid != nil {
		return t.rowsOf(n)
	}
	var run *item // of text: a page has an object for each change of style
	hasFields := slices.ContainsFunc(n.children, func(child *node) bool { return isField(child) || child.is(atspi.RoleRadioButton) })
	for _, child := range n.children {
		switch {
		case !child.is(atspi.RoleStatic) || !child.web:
			run = nil
			items = append(items, t.itemsOf(child)...)
		case child.isLineBreak() && hasFields:
			run = nil // each line may label a field of its own
		case run != nil:
			run.name += child.name
		default:
			run = &item{node: child, role: "text", name: child.name}
			items = append(items, run)
		}
	}
	return slices.DeleteFunc(items, func(it *item) bool {
		it.name = strings.TrimSpace(it.name)
		return it.role == "text" && it.name == ""
	})
}

// itemsOf is the one item for n, or its children's if n only wraps them, or none.
func (t *tree) itemsOf(n *node) []*item {
	it := t.itemOf(n)
	it.children = t.itemsBelow(n)
	only := &item{}
	if len(it.children) == 1 {
		only = it.children[0]
	}
	switch {
	case n.is(atspi.RolePageTab) && n.box.Empty() && !n.web:
		return it.children
	case it.role == "text" && len(it.children) > 0:
		return it.children
	case it.role == "":
		if it.name == "" || len(it.children) == 0 && !n.web || only.name == it.name || only.role == "group" && !n.web || n.is(atspi.RoleRootPane, atspi.RoleDocumentSpreadsheet) {
			return it.children
		}
		if first := it.children[:min(1, len(it.children))]; t.toolkit == Office && len(first) == 1 && first[0].entry != nil && first[0].name == "" {
			first[0].name = it.name // a field in a tool bar is named by its wrapper
			return it.children
		}
		it.role = "group"
	case it.role == "button" && only.role == "button", it.role == "toolbar" && only.role == "button", it.role == "alert" && only.role == "alert":
		only.name = cmp.Or(only.name, it.name)
		return it.children
	case it.role == "tablist" && !slices.ContainsFunc(it.children, func(c *item) bool { return c.role == "tab" }),
		it.role == "menubar" && only.role == "menu":
		return it.children
	case it.role == "cell" && only.role != "" && only.role != "text" && only.role != "cell" && !n.states.Has(atspi.Selected|atspi.Focused):
		return it.children
	}
	t.absorb(it)
	if it.name == "" && len(it.children) == 0 && !isControl(n) && !isField(n) && it.entry == nil && it.note == "" && it.role != "document" {
		if it.role != "cell" || n.parent.is(atspi.RoleTableCell) {
			return nil // but an empty cell keeps the columns in step
		}
	}
	return []*item{it}
}

// itemOf is n alone.
func (t *tree) itemOf(n *node) *item {
	it := &item{node: n, role: ariaRole(n), name: strings.TrimSpace(n.name), password: n.is(atspi.RolePasswordText)}
	switch {
	case n.holdsText():
		it.entry, it.value = n, n.text
	case n.isSheetCell():
		it.value = n.text
	case it.name == "":
		it.name = strings.TrimSpace(n.text)
	}
	if it.value == "" && n.number != nil {
		it.value = strconv.FormatFloat(*n.number, 'g', 6, 64)
		if text, ok := n.attributes["valuetext"]; ok || n.parent.closest(atspi.RoleDateEditor) != nil {
			it.value = text
		}
	}
	if n.is(atspi.RoleComboBox) && it.entry == nil {
		if it.value = n.choice; n.choice == n.name && !n.web {
			it.name = "" // GTK 3 and Qt name it after its value
		}
	}
	if n.is(atspi.RolePageTabList) && t.toolkit == Qt || t.toolkit == GTK3 && strings.HasSuffix(it.name, "-symbolic") {
		it.name = n.description
	}
	if t.toolkit == Chromium && n.is(atspi.RoleDialog) {
		it.role = "dialog" // a page's alert or prompt
	}
	it.note = noteOn(n)
	return it
}

// absorb folds into it the children that are only its own name or value.
func (t *tree) absorb(it *item) {
	n := it.node
	words := func(child *item) bool {
		return len(child.children) == 0 && (child.role == "text" || child.role == "img" || child.role == "cell" && n.is(atspi.RoleTableCell))
	}
	switch {
	case n.is(atspi.RoleDateEditor):
		it.value, it.children = dateText(n), nil
	case n.is(atspi.RoleComboBox) && it.entry == nil:
		it.children = slices.DeleteFunc(it.children, func(child *item) bool {
			if child.node.popup {
				return false
			}
			if child.entry != nil {
				it.entry, it.value = child.entry, child.value
			} else if it.value == "" && (t.toolkit == GTK4 || child.role == "text") {
				it.value = child.name
			}
			return child.entry != nil || child.role == "button" && len(child.children) == 0 || words(child)
		})
	case it.entry != nil && n.web:
		if strings.ContainsRune(it.value, embedded) {
			it.value = plainText(it.children)
		}
		it.children = nil
	case it.role == "tab" || it.entry != nil || n.holdsNumber():
		it.children = slices.DeleteFunc(it.children, func(child *item) bool {
			own := child.role == "text" && (it.role == "tab" && (it.name == "" || t.toolkit == GTK4) || child.name == it.name) || n.holdsNumber() && words(child)
			if own && it.role == "tab" {
				it.name = child.name
			}
			return own
		})
	case isControl(n), oneOf(it.role, "cell", "columnheader", "rowheader", "heading", "listitem", "tooltip"):
		if slices.ContainsFunc(it.children, func(child *item) bool { return !words(child) }) && !isControl(n) {
			if n.web {
				it.name = "" // it repeats the children's
			}
			return
		}
		var texts []string
		it.children = slices.DeleteFunc(it.children, func(child *item) bool {
			if words(child) && child.name != "" && (child.role != "img" || len(it.children) == 1) {
				texts = append(texts, child.name)
			}
			return words(child)
		})
		if text := strings.Join(texts, " "); it.name == "" || text != "" && t.toolkit == GTK4 && strings.ReplaceAll(it.name, "_", "") == text+" "+text {
			it.name = text
		}
	}
}

// rowsOf groups a grid's cells into rows, where a row has several.
func (t *tree) rowsOf(table *node) (items []*item) {
	for cells := table.children; len(cells) > 0; {
		var row []*item
		y := cells[0].place.Y
		for ; len(cells) > 0 && cells[0].place.Y == y; cells = cells[1:] {
			row = append(row, t.itemsOf(cells[0])...)
		}
		if len(row) > 1 && y != headerRow && !table.isSheet() {
			row = []*item{{node: row[0].node, role: "row", children: row}}
		}
		items = append(items, row...)
	}
	return items
}

// noteOn says what a table or list has beyond what was read.
func noteOn(n *node) string {
	switch {
	case n.isSheet() && n.description != "":
		return "cut: " + n.description + " is in view, and empty cells are left out; target any cell by its name, such as B7, or scroll"
	case n.isSheet():
	case n.grid != nil:
		first, last := -1, -1
		for _, cell := range n.children {
			if last = cell.place.Y; first < 0 {
				first = last
			}
		}
		if g := n.grid; g.searched > 0 && g.searched < g.rows {
			return fmt.Sprintf("cut: only rows 1-%d of %d were searched in time; scroll for the rest", g.searched, g.rows)
		} else if g.searched == 0 && first >= 0 && last-first+1 < g.rows {
			return fmt.Sprintf("cut: rows %d-%d of %d; scroll for the rest, or find one with query", first+1, last+1, g.rows)
		}
	case n.more > 0 && n.is(atspi.RoleTable, atspi.RoleList, atspi.RoleListBox, atspi.RoleTree):
		return fmt.Sprintf("cut: %d more out of view; scroll, or pass offscreen or query", n.more)
	}
	return ""
}
