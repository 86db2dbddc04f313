package tree

import (
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

const (
	maxColumns    = 64
	fewRows       = 40  // so few are read without finding out which of them show
	maxRows       = 200 // read at once
	leastRow      = 8   // pixels in the lowest row
	leastIcon     = 48  // pixels across the narrowest item that has others beside it
	maxFoundRows  = 50
	searchAtATime = 100 // rows
)

// A table is the reading of a desk.Grid. Listing its children would make them all, and their
// states claim that all show; so the rows in view are found by hit tests.
type table struct {
	*walker
	node  *desk.Node
	grid  *desk.Grid
	step  *step
	plain bool         // a list of children, without the table interface
	found int          // cells that hold ReadOptions.Search
	read  map[int]bool // by row
}

func (t *table) cell(row, column int) atspi.Question[atspi.Object] {
	if t.plain {
		return atspi.Child(row)
	}
	return atspi.Cell(row, column)
}

func (w *walker) readGrid(n *desk.Node) {
	n.Grid = &desk.Grid{Columns: 1}
	if n.IsSheet() {
		w.readSheet(n)
		return
	}
	t := &table{walker: w, node: n, grid: n.Grid, step: w.newStep(), read: map[int]bool{}}
	ask(t.step, n.ID, atspi.GetInterfaces(), func(has atspi.Interfaces) {
		if t.plain = has&atspi.HasTable == 0; t.plain {
			ask(t.step, n.ID, atspi.ChildCount(), func(count int) { t.grid.Rows = count })
			return
		}
		ask(t.step, n.ID, atspi.Rows(), func(count int) { t.grid.Rows = count })
		ask(t.step, n.ID, atspi.Columns(), func(count int) {
			if t.grid.Columns = min(count, maxColumns); count > maxColumns {
				t.addGap(n, desk.TooLarge)
			}
		})
	})
	t.step.then(t.checkCount)
}

// checkCount reads a table as a plain list if it counts no rows, and yet has cells, as Dolphin's does.
func (t *table) checkCount() {
	if t.plain || t.grid.Rows > 0 || !t.profile.MiscountedRows {
		t.readCells()
		return
	}
	ask(t.step, t.node.ID, atspi.ChildCount(), func(count int) {
		if count == 0 {
			return
		}
		ask(t.step, t.node.ID, atspi.Child(count-1), func(last atspi.Object) {
			if last.Path == "" {
				return
			}
			ask(t.step, last.Path, atspi.GetRole(), func(role desk.Role) {
				if t.plain = role == desk.RoleTableCell; t.plain {
					t.grid.Rows, t.grid.Columns, t.grid.AsIcons = count, 1, true
				}
			})
		})
	})
	t.step.then(t.readCells)
}

func (t *table) readCells() {
	if !t.plain && !t.node.Is(desk.RoleList) {
		for column := range t.grid.Columns {
			t.readHeader(column)
		}
	}
	t.rowOf(t.follow[t.node.ID], t.readRow)
	if place, ok := t.soughtPlace(); ok && 0 <= place.Y && place.Y < t.grid.Rows {
		t.readRow(place.Y)
	}
	if t.Search != "" && t.wantsOffscreen(t.node) && t.grid.Rows > fewRows {
		t.search(0)
	} else {
		t.readRowsInView()
	}
}

// soughtPlace is that of the cell of this table whose ref is looked for, if that goes by place.
func (t *table) soughtPlace() (image.Point, bool) {
	if t.walkOptions.Cell == nil || t.within != t.node.ID {
		return image.Point{}, false
	}
	return placeOfFresh(*t.walkOptions.Cell), true
}

func (t *table) readHeader(column int) {
	header, place := atspi.ColumnHeader(column), image.Pt(column, desk.HeaderRow)
	if !t.profile.FreshHeaders {
		t.readCell(header, place)
		return
	}
	atspi.Ask(t.q, t.node.ID, header, func(fresh atspi.Object) {
		if fresh.Path != "" {
			atspi.Ask(t.q, fresh.Path, atspi.Index(), func(index int) { t.readCell(atspi.Child(index), place) })
		}
	})
}

func (t *table) readRowsInView() {
	n, rows := t.node, t.grid.Rows
	first, last := 0, rows-1
	view := n.Box.Intersect(n.Clip)
	if rows > fewRows && !view.Empty() {
		// The first probes may land on a header, a border or a scroll bar.
		x, lowest := view.Min.X+min(view.Dx()/2, 24), -1
		first = rows
		beyond := 1
		if n.Is(desk.RoleList) || t.grid.AsIcons { // its items may stand side by side
			beyond += view.Dx() / leastIcon
		}
		for inset := 2; inset < min(view.Dy(), 60); inset += leastRow {
			t.rowAt(image.Pt(x, view.Min.Y+inset), func(row int) { first = min(first, row) })
			t.rowAt(image.Pt(x, view.Max.Y-inset), func(row int) {
				first, lowest = min(first, row), max(lowest, row)
				last = lowest + beyond
			})
		}
	}
	t.step.then(func() {
		if first == rows {
			first = 0
		}
		first = max(0, first-1)
		switch offscreen := t.wantsOffscreen(n); {
		case offscreen && t.AllRows:
			first, last = 0, maxNodes/max(1, t.grid.Columns)
		case offscreen:
			last = first + maxRows
		case rows > fewRows:
			last = min(last, first+view.Dy()/leastRow, first+maxRows)
		}
		for row := first; row <= min(last, rows-1); row++ {
			t.readRow(row)
		}
	})
}

func (t *table) rowAt(p image.Point, found func(row int)) {
	ask(t.step, t.node.ID, atspi.At(t.layout.ToRaw(t.node, p), t.space), func(o atspi.Object) { t.rowOf(o.Path, found) })
}

// rowOf finds the row of a cell, or of a part of one.
func (t *table) rowOf(path string, found func(row int)) {
	if path == "" || path == t.node.ID || path == atspi.Root {
		return
	}
	ask(t.step, path, atspi.Parent(), func(parent atspi.Object) {
		if parent.Path != t.node.ID {
			t.rowOf(parent.Path, found)
			return
		}
		ask(t.step, path, atspi.Index(), func(index int) {
			if t.plain {
				found(index)
				return
			}
			ask(t.step, t.node.ID, atspi.RowOf(index), func(row int) {
				if row >= 0 {
					found(row)
				}
			})
		})
	})
}

func (t *table) readRow(row int) {
	if t.read[row] {
		return
	}
	t.read[row] = true
	for column := range t.grid.Columns {
		t.readCell(t.cell(row, column), image.Pt(column, row))
	}
}

func (t *table) readCell(cell atspi.Question[atspi.Object], place image.Point) {
	atspi.Ask(t.q, t.node.ID, cell, func(o atspi.Object) {
		if n := t.addChild(t.node, o.Path); n != nil {
			n.Place = &place
			if sought, ok := t.soughtPlace(); ok && sought == place {
				t.follow[t.node.ID] = o.Path
			}
			t.visit(n, false)
		}
	})
}

// search reads only names, a stretch of rows at a time, and then the rows that hold ReadOptions.Search.
func (t *table) search(from int) {
	s, want := t.newStep(), desk.Fold(t.Search)
	to := min(from+searchAtATime, t.grid.Rows)
	for row := from; row < to; row++ {
		for column := range t.grid.Columns {
			ask(s, t.node.ID, t.cell(row, column), func(o atspi.Object) {
				if o.Path != "" {
					t.searchCell(s, o.Path, row, want)
				}
			})
		}
	}
	s.then(func() {
		if t.grid.Searched = to; to < t.grid.Rows {
			t.search(to)
		}
	})
}

func (t *table) searchCell(s *step, path string, row int, want string) {
	ask(s, path, atspi.Name(), func(name string) {
		switch {
		case name == "": // a cell that is drawn in several parts
			ask(s, path, atspi.Children(), func(parts []atspi.Object) {
				for _, part := range parts {
					t.searchCell(s, part.Path, row, want)
				}
			})
		case desk.Fold(name) == want, t.found < maxFoundRows && strings.Contains(desk.Fold(name), want):
			if t.found++; t.found <= maxRows {
				t.readRow(row)
			}
		}
	})
}

// rowsRead counts the rows of a grid that have a cell in the tree.
func rowsRead(n *desk.Node) int {
	rows := map[int]bool{}
	for _, cell := range n.Children {
		if cell.Place != nil && cell.Place.Y != desk.HeaderRow {
			rows[cell.Place.Y] = true
		}
	}
	return len(rows)
}
