package ui

import (
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

const (
	maxColumns    = 64
	fewRows       = 40  // so few are read without finding out which of them show
	maxRows       = 200 // read at once
	leastRow      = 8   // pixels in the lowest row
	maxFoundRows  = 50
	headerRow     = -1
	searchAtATime = 100 // rows
)

// grid is a table or list whose cells are made on demand. Listing its children would make them
// all, and their states claim that all show; so the rows in view are found by hit tests.
type grid struct {
	rows, columns int
	plain         bool // a list of children, without the table interface
	searched      int  // rows that were searched for walkOptions.want
}

func (g *grid) cell(row, column int) atspi.Question[atspi.Object] {
	if g.plain {
		return atspi.Child(row)
	}
	return atspi.Cell(row, column)
}

// readGrid takes its own steps on a scratch node, as n's are in use by its other questions.
func (w *walker) readGrid(n *node) {
	g, steps := &grid{columns: 1}, &node{path: n.path}
	n.grid = g
	if n.isSheet() {
		w.readSheet(n, steps)
		return
	}
	ask(w.q, steps, atspi.GetInterfaces(), func(has atspi.Interfaces) {
		if g.plain = has&atspi.HasTable == 0; g.plain {
			ask(w.q, steps, atspi.ChildCount(), func(count int) { g.rows = count })
			return
		}
		ask(w.q, steps, atspi.Rows(), func(count int) { g.rows = count })
		ask(w.q, steps, atspi.Columns(), func(count int) { g.columns = min(count, maxColumns) })
	})
	steps.then(func() {
		if !g.plain && !n.is(atspi.RoleList) {
			for column := range g.columns {
				w.readCell(n, atspi.ColumnHeader(column), image.Pt(column, headerRow))
			}
		}
		if next := w.follow[n.path]; next != "" {
			w.rowOf(n, steps, next, func(row int) { w.readRow(n, row) })
		}
		if w.want != "" && w.wantsOffscreen(n) && g.rows > fewRows {
			w.search(n, 0, new(int))
		} else {
			w.readRowsInView(n, steps)
		}
	})
}

func (w *walker) readRowsInView(n, steps *node) {
	g := n.grid
	first, last := 0, g.rows-1
	view := n.box.Intersect(n.clip)
	if g.rows > fewRows && !view.Empty() {
		// The first probes may land on a header, a border or a scroll bar.
		x, lowest := view.Min.X+min(view.Dx()/2, 24), -1
		first = g.rows
		for step := 2; step < min(view.Dy(), 60); step += leastRow {
			for _, y := range []int{view.Min.Y + step, view.Max.Y - step} {
				ask(w.q, steps, atspi.At(w.toRaw(n, image.Pt(x, y)), w.toolkit.space()), func(o atspi.Object) {
					w.rowOf(n, steps, o.Path, func(row int) {
						if first = min(first, row); y > centre(view).Y {
							lowest = max(lowest, row)
							last = lowest + 1
						}
					})
				})
			}
		}
	}
	steps.then(func() {
		if first == g.rows {
			first = 0
		}
		first = max(0, first-1)
		if w.wantsOffscreen(n) {
			last = g.rows
		} else if g.rows > fewRows {
			last = min(last, first+view.Dy()/leastRow)
		}
		if last = min(last, first+maxRows); w.allRows && w.wantsOffscreen(n) {
			first, last = 0, maxNodes/max(1, g.columns)
		}
		for row := first; row <= min(last, g.rows-1); row++ {
			w.readRow(n, row)
		}
	})
}

// rowOf finds the row of a cell, or of a part of one.
func (w *walker) rowOf(table, steps *node, path string, found func(row int)) {
	if path == "" || path == table.path || path == atspi.Root {
		return
	}
	askOf(w.q, steps, path, atspi.Parent(), func(parent atspi.Object) {
		if parent.Path != table.path {
			w.rowOf(table, steps, parent.Path, found)
			return
		}
		askOf(w.q, steps, path, atspi.Index(), func(index int) {
			if table.grid.plain {
				found(index)
				return
			}
			askOf(w.q, steps, table.path, atspi.RowOf(index), func(row int) {
				if row >= 0 {
					found(row)
				}
			})
		})
	})
}

func (w *walker) readRow(table *node, row int) {
	for column := range table.grid.columns {
		w.readCell(table, table.grid.cell(row, column), image.Pt(column, row))
	}
}

func (w *walker) readCell(table *node, cell atspi.Question[atspi.Object], place image.Point) {
	atspi.Ask(w.q, table.path, cell, func(o atspi.Object) {
		if n := w.child(table, o); n != nil {
			n.place = &place
			w.visit(n, false)
		}
	})
}

// search reads only names, a stretch of rows at a time, and then the rows that hold w.want.
func (w *walker) search(table *node, from int, found *int) {
	g, steps, want := table.grid, &node{}, fold(w.want)
	var look func(path string, row int)
	look = func(path string, row int) {
		askOf(w.q, steps, path, atspi.Name(), func(name string) {
			switch {
			case name == "": // a cell that is drawn in several parts
				askOf(w.q, steps, path, atspi.Children(), func(parts []atspi.Object) {
					for _, part := range parts {
						look(part.Path, row)
					}
				})
			case fold(name) == want, *found < maxFoundRows && strings.Contains(fold(name), want):
				if *found++; *found <= maxRows {
					w.readRow(table, row)
				}
			}
		})
	}
	to := min(from+searchAtATime, g.rows)
	for row := from; row < to; row++ {
		for column := range g.columns {
			askOf(w.q, steps, table.path, g.cell(row, column), func(o atspi.Object) {
				if o.Path != "" {
					look(o.Path, row)
				}
			})
		}
	}
	steps.then(func() {
		if g.searched = to; to < g.rows {
			w.search(table, to, found)
		}
	})
}
