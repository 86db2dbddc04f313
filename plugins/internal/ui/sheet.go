package ui

import (
	"image"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// readSheet reads the cells in view of a spreadsheet that are not empty.
// Rows may be hidden, filtered or frozen, so those in view are found by stepping over the screen.
func (w *walker) readSheet(sheet, steps *node) {
	var columns, rows []int
	if !w.noCells {
		w.stepAcross(sheet, steps, sheet.raw.Min.Add(image.Pt(2, 2)), false, &columns)
		w.stepAcross(sheet, steps, sheet.raw.Min.Add(image.Pt(2, 2)), true, &rows)
	}
	evenEmpty := func(o atspi.Object) {
		if o.Path != "" {
			askOf(w.q, steps, o.Path, atspi.Name(), func(name string) {
				if place, ok := parseAddress(name); ok {
					w.readSheetCell(sheet, place, true)
				}
			})
		}
	}
	if w.pointed != nil && w.pointed.In(sheet.box) {
		ask(w.q, steps, atspi.At(w.toRaw(sheet, *w.pointed), atspi.OnScreen), evenEmpty)
	}
	if w.cell != nil {
		w.readSheetCell(sheet, *w.cell, true)
	}
	steps.then(func() {
		if len(rows) > 0 && len(columns) > 0 {
			sheet.description = address(image.Pt(columns[0], rows[0])) + ":" + address(image.Pt(columns[len(columns)-1], rows[len(rows)-1]))
		}
		for _, row := range rows {
			for _, column := range columns {
				w.readSheetCell(sheet, image.Pt(column, row), false)
			}
		}
	})
}

// readCursorCell adds the cell that typing goes to. Only the name box tells which that is.
func (w *walker) readCursorCell(frame *node) {
	if w.toolkit != Office {
		return
	}
	sheet, nameBox := frame.find((*node).isSheet), frame.find((*node).isNameBox)
	if sheet == nil || !sheet.read || nameBox == nil {
		return
	}
	// The input line claims to be defunct, so it is in no tree. It answers all the same.
	isInputLine := func(n *node) bool { return n.states.Has(atspi.Defunct) && n.closest(atspi.RoleViewport) != nil }
	if line := nameBox.closest(atspi.RoleToolBar).find(isInputLine); line != nil {
		w.inputLine = line.path
	}
	first, _, _ := strings.Cut(nameBox.text, ":")
	if place, ok := parseAddress(first); ok {
		w.readSheetCell(sheet, place, true)
	}
	if w.q.Wait() != nil {
		return
	}
	if cell := sheet.find(func(n *node) bool { return n.states.Has(atspi.Focused) }); cell != nil && cell.text != "" {
		w.ifEmptied(w.q, cell, func() { cell.text = "" })
	}
}

// ifEmptied calls then if the cell that has the cursor is empty. That cell itself goes on telling
// its last text until the cursor leaves, so the input line is asked. A protected cell may hide from that.
func (t *tree) ifEmptied(q *atspi.Batch, cell *node, then func()) {
	if t.inputLine == "" || !cell.states.Has(atspi.Editable) {
		return
	}
	atspi.Ask(q, t.inputLine, atspi.Children(), func(paragraphs []atspi.Object) {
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

// noResult stands for the text of a cell such as #DIV/0!, which Calc does not tell from that of ="".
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

const nameBoxName = "Name Box"

// isNameBox goes by the text where the tool bar's name is in another language. That text is no
// address while a formula is being edited.
func (n *node) isNameBox() bool {
	bar := n.closest(atspi.RoleToolBar)
	if bar == nil || !n.holdsText() || n.states.Has(atspi.MultiLine) {
		return false
	}
	first, _, _ := strings.Cut(n.text, ":")
	_, ok := parseAddress(first)
	return ok || bar.name == "Formula Tool Bar"
}

// stepAcross lists the columns, or the rows, from the one at p to the sheet's edge.
func (w *walker) stepAcross(sheet, steps *node, p image.Point, down bool, found *[]int) {
	if !p.In(sheet.raw) || len(*found) >= maxRows {
		return
	}
	ask(w.q, steps, atspi.At(p, atspi.OnScreen), func(o atspi.Object) {
		if o.Path == "" {
			return
		}
		askOf(w.q, steps, o.Path, atspi.Name(), func(name string) {
			if place, ok := parseAddress(name); ok && down {
				*found = append(*found, place.Y)
			} else if ok {
				*found = append(*found, place.X)
			}
		})
		askOf(w.q, steps, o.Path, atspi.Extents(atspi.OnScreen), func(box image.Rectangle) {
			// A merged cell's box spans several rows, so no step is longer than a usual cell.
			if down {
				p.Y = max(p.Y+2, min(box.Max.Y+2, p.Y+20))
			} else {
				p.X = max(p.X+2, min(box.Max.X+2, p.X+90))
			}
			w.stepAcross(sheet, steps, p, down, found)
		})
	})
}

func (w *walker) readSheetCell(sheet *node, place image.Point, evenEmpty bool) {
	atspi.Ask(w.q, sheet.path, atspi.Cell(place.Y, place.X), func(o atspi.Object) {
		if o.Path == "" {
			return
		}
		askCellText(w.q, o.Path, func(text string) {
			if text == "" && !evenEmpty {
				return
			}
			// Each question may make a new object for the cell, so its address stands for it.
			n := w.child(sheet, atspi.Object{Path: sheet.path + "/" + address(place)})
			if n == nil {
				return
			}
			w.nodes[n.path] = n
			n.path, n.place, n.role, n.name, n.text, n.read = o.Path, &place, atspi.RoleTableCell, address(place), text, true
			ask(w.q, n, atspi.GetStates(), func(s atspi.States) { n.states = s })
			ask(w.q, n, atspi.Extents(atspi.OnScreen), func(r image.Rectangle) {
				n.raw = r
				w.place(n)
				n.offscreen = !n.box.Overlaps(n.clip)
			})
		})
	})
}

// address names a cell, such as B7 for column 1 and row 6.
func address(place image.Point) string {
	name := strconv.Itoa(place.Y + 1)
	for column := place.X + 1; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

func parseAddress(name string) (place image.Point, ok bool) {
	name = strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "CELL ")
	digits := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := name[:len(name)-len(digits)]
	row, err := strconv.ParseUint(digits, 10, 24)
	if err != nil || row == 0 || letters == "" || len(letters) > 3 {
		return place, false
	}
	for _, letter := range letters {
		place.X = 26*place.X + int(letter-'A') + 1
	}
	return image.Pt(place.X-1, int(row)-1), true
}
