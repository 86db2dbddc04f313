package tree

import (
	"context"
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// readSheet reads the cells in view of a spreadsheet that are not empty.
// Rows may be hidden, filtered or frozen, so those in view are found by stepping over the screen.
func (w *walker) readSheet(sheet *desk.Node) {
	s := w.newStep()
	var columns, rows []int
	if !w.NoCells {
		w.stepAcross(s, sheet, sheet.Raw.Min.Add(image.Pt(2, 2)), false, &columns)
		w.stepAcross(s, sheet, sheet.Raw.Min.Add(image.Pt(2, 2)), true, &rows)
	}
	evenEmpty := func(o atspi.Object) {
		if o.Path != "" {
			ask(s, o.Path, atspi.Name(), func(name string) {
				if place, ok := desk.ParseAddress(name); ok {
					w.readSheetCell(sheet, place, true)
				}
			})
		}
	}
	if w.Pointed != nil && w.Pointed.In(sheet.Box) {
		ask(s, sheet.ID, atspi.At(w.layout.ToRaw(sheet, *w.Pointed), atspi.OnScreen), evenEmpty)
	}
	if w.walkOptions.Cell != nil {
		w.readSheetCell(sheet, *w.walkOptions.Cell, true)
	}
	s.then(func() {
		if len(rows) > 0 && len(columns) > 0 {
			sheet.Grid.InView = desk.Address(image.Pt(columns[0], rows[0])) + ":" + desk.Address(image.Pt(columns[len(columns)-1], rows[len(rows)-1]))
		}
		for _, row := range rows {
			for _, column := range columns {
				w.readSheetCell(sheet, image.Pt(column, row), false)
			}
		}
	})
}

// readCursorCell adds the cell that typing goes to. Only the name box tells which that is.
func (w *walker) readCursorCell(frame *desk.Node) {
	if !w.profile.CursorInNameBox {
		return
	}
	sheet, nameBox := frame.Find((*desk.Node).IsSheet), frame.Find(toolkit.IsNameBox)
	if sheet == nil || !w.admitted[sheet] || nameBox == nil {
		return
	}
	if line := toolkit.InputLine(nameBox); line != nil {
		w.inputLine = line.ID
	}
	first, _, _ := strings.Cut(nameBox.Text, ":")
	if place, ok := desk.ParseAddress(first); ok {
		w.readSheetCell(sheet, place, true)
	}
	if w.q.Wait() != nil {
		return
	}
	if isEditingFormula(sheet) {
		w.markUntold(sheet)
	} else if cell := sheet.Find(func(n *desk.Node) bool { return n.States.Has(desk.Focused) }); cell != nil && cell.Text != "" {
		w.ifEmptied(w.q, cell, func() { cell.Text = "" })
	}
}

// isEditingFormula reports whether a sheet is in the mode in which a click on a cell adds to a formula.
// It then says that it is not editable, and all its cells seem to be empty.
func isEditingFormula(sheet *desk.Node) bool {
	hasEditor := sheet.Parent.Find(func(n *desk.Node) bool { return n.Is(desk.RoleParagraph) }) != nil
	hasText := sheet.Find(func(n *desk.Node) bool { return n.Text != "" && n.Text != noResult }) != nil
	return hasEditor && !hasText && !sheet.States.Has(desk.Editable)
}

// markUntold keeps only the cells that were asked for, so that they can be clicked.
func (w *walker) markUntold(sheet *desk.Node) {
	sheet.Grid.Untold = true
	for _, cell := range sheet.Children {
		isNamed := w.walkOptions.Cell != nil && *w.walkOptions.Cell == *cell.Place
		w.admitted[cell] = isNamed || w.Pointed != nil && w.Pointed.In(cell.Box)
		cell.Text = "[not told while a formula is being edited]"
	}
}

// ifEmptied calls then if the cell that has the cursor is empty. That cell itself goes on telling
// its last text until the cursor leaves, so the input line is asked. A protected cell may hide from that.
func (c *controls) ifEmptied(q *atspi.Batch, cell *desk.Node, then func()) {
	if c.inputLine == "" || !cell.States.Has(desk.Editable) {
		return
	}
	atspi.Ask(q, c.inputLine, atspi.Children(), func(paragraphs []atspi.Object) {
		if len(paragraphs) != 1 {
			return
		}
		atspi.Ask(q, paragraphs[0].Path, atspi.TextLength(), func(length int) {
			if length == 0 {
				then()
			}
		})
	})
}

// noResult stands for the text of a cell such as #DIV/0!, which is not told from that of ="".
const noResult = "[formula: an error, or no text]"

func askCellText(q *atspi.Batch, path string, answer func(string)) {
	atspi.Ask(q, path, atspi.Text(0, -1), func(text string) {
		if text != "" {
			answer(text)
			return
		}
		atspi.Try(q, path, atspi.Attributes(), func(attributes map[string]string, _ bool) {
			if attributes["Formula"] != "" {
				text = noResult
			}
			answer(text)
		})
	})
}

// stepAcross lists the columns, or the rows, from the one at p to the sheet's edge.
func (w *walker) stepAcross(s *step, sheet *desk.Node, p image.Point, down bool, found *[]int) {
	if !p.In(sheet.Raw) || len(*found) >= maxRows {
		return
	}
	ask(s, sheet.ID, atspi.At(p, atspi.OnScreen), func(o atspi.Object) {
		if o.Path == "" {
			return
		}
		ask(s, o.Path, atspi.Name(), func(name string) {
			if place, ok := desk.ParseAddress(name); ok && down {
				*found = append(*found, place.Y)
			} else if ok {
				*found = append(*found, place.X)
			}
		})
		ask(s, o.Path, atspi.Extents(atspi.OnScreen), func(box image.Rectangle) {
			// A merged cell's box spans several rows, so no step is longer than a usual cell.
			if down {
				p.Y = max(p.Y+2, min(box.Max.Y+2, p.Y+20))
			} else {
				p.X = max(p.X+2, min(box.Max.X+2, p.X+90))
			}
			w.stepAcross(s, sheet, p, down, found)
		})
	})
}

func (w *walker) readSheetCell(sheet *desk.Node, place image.Point, evenEmpty bool) {
	atspi.Ask(w.q, sheet.ID, atspi.Cell(place.Y, place.X), func(o atspi.Object) {
		if o.Path == "" {
			return
		}
		askCellText(w.q, o.Path, func(text string) {
			if text == "" && !evenEmpty {
				return
			}
			// Each question may make a new object for the cell, so its address stands for it.
			n := w.addChild(sheet, sheet.ID+"/"+desk.Address(place))
			if n == nil {
				return
			}
			w.admitted[n] = true
			n.ID, n.Place, n.Role, n.Name, n.Text = o.Path, &place, desk.RoleTableCell, desk.Address(place), text
			atspi.Ask(w.q, n.ID, atspi.GetStates(), func(s desk.States) { n.States = s })
			atspi.Ask(w.q, n.ID, atspi.Extents(atspi.OnScreen), func(r image.Rectangle) {
				n.Raw = r
				w.layout.Place(n)
				n.Offscreen = !n.Box.Overlaps(n.Clip)
			})
		})
	})
}

func (c *controls) Cell(sheet *desk.Node, place image.Point) (*desk.Node, error) {
	n := &desk.Node{Parent: sheet, Traits: sheet.Traits, Role: desk.RoleTableCell, Name: desk.Address(place), Place: &place}
	c.giveRefs(n, false)
	return n, nil
}

func (c *controls) CellText(ctx context.Context, cell *desk.Node, hasCursor bool) (text string, err error) {
	err = c.batch(ctx, func(q *atspi.Batch) {
		askCellText(q, cell.ID, func(s string) {
			if text = s; text != "" && hasCursor {
				c.ifEmptied(q, cell, func() { text = "" })
			}
		})
	})
	return text, err
}
