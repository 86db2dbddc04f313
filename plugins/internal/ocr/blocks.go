package ocr

import (
	"image"
	"slices"
)

const (
	// leastText is the height of the smallest legible line. What is lower is a dot, an accent or an underline.
	leastText = 5
	// leastIcon is the width from which a solid shape before a text is no letter of it.
	leastIcon = 11
	// leastSolidIcon is the same for a filled square, as a ticked box is in Tk.
	leastSolidIcon = 8
	// usualIcon is higher than a capital with the underline of a shortcut.
	usualIcon = 15
)

// A span is a range of rows or of columns.
type span struct{ from, to int }

func (s span) size() int { return s.to - s.from }

// blocks cuts an area along its blank rows and wide blank columns, until each part is one phrase
// or a few lines that touch. They come from the top down, and from left to right.
func blocks(ink *image.Gray, area image.Rectangle) (found []image.Rectangle) {
	for _, rows := range joinSlivers(inked(ink, area, true, 1)) {
		band := image.Rect(area.Min.X, rows.from, area.Max.X, rows.to)
		// A space is narrower than this, in a terminal too.
		wide := min(max(rows.size(), 12), 18)
		for _, columns := range inked(ink, band, false, wide) {
			part := image.Rect(columns.from, rows.from, columns.to, rows.to)
			if part != area {
				found = append(found, blocks(ink, part)...)
			} else if text := withoutIcon(ink, part); text != part {
				found = append(found, blocks(ink, text)...)
			} else if part.Dy() >= leastText {
				found = append(found, part)
			}
		}
	}
	return found
}

// inked returns the runs of rows, or else of columns, that have ink. It takes gap blank ones to end a run.
func inked(ink *image.Gray, area image.Rectangle, rows bool, gap int) (runs []span) {
	start, marks := area.Min.X, make([]bool, area.Dx())
	if rows {
		start, marks = area.Min.Y, make([]bool, area.Dy())
	}
	for y := range area.Dy() {
		for x, shade := range ink.Pix[ink.PixOffset(area.Min.X, area.Min.Y+y):][:area.Dx()] {
			if shade >= faint && rows {
				marks[y] = true
				break
			} else if shade >= faint {
				marks[x] = true
			}
		}
	}
	for i, marked := range marks {
		if last := len(runs) - 1; marked && last >= 0 && start+i-runs[last].to < gap {
			runs[last].to = start + i + 1
		} else if marked {
			runs = append(runs, span{start + i, start + i + 1})
		}
	}
	return runs
}

// joinSlivers gives dots, accents and underscores back to the line that is nearest to them.
func joinSlivers(rows []span) []span {
	const near = 3
	for i := 0; i < len(rows); i++ {
		above, below := near+1, near+1
		if i > 0 {
			above = rows[i].from - rows[i-1].to
		}
		if i+1 < len(rows) {
			below = rows[i+1].from - rows[i].to
		}
		if rows[i].size() >= leastText || min(above, below) > near {
			continue
		}
		if below <= above {
			rows[i+1].from = rows[i].from
		} else {
			rows[i-1].to = rows[i].to
		}
		rows = slices.Delete(rows, i, i+1)
		i--
	}
	return rows
}

// withoutIcon cuts off a leading icon, check box or radio button, which would be read as a word.
func withoutIcon(ink *image.Gray, block image.Rectangle) image.Rectangle {
	shapes := inked(ink, block, false, 1)
	if len(shapes) < 2 || shapes[0].size() < leastSolidIcon {
		return block
	}
	icon, text := block, block
	icon.Max.X, text.Min.X = shapes[0].to, shapes[1].from
	iconRows, textRows := inked(ink, icon, true, block.Dy())[0], inked(ink, text, true, block.Dy())[0]
	isSquare := 2*distance(icon.Dx(), iconRows.size()) <= iconRows.size()
	if isSquare && isSolid(ink, image.Rect(icon.Min.X, iconRows.from, icon.Max.X, iconRows.to)) {
		return text
	}
	if !isSquare || min(icon.Dx(), iconRows.size()) < leastIcon {
		return block
	}
	// A first letter is neither set apart from the rest, nor both higher and lower than all of it.
	setApart := text.Min.X-icon.Max.X >= 3 && (iconRows.from < textRows.from || iconRows.size() >= textRows.size())
	towers := iconRows.size() >= usualIcon && iconRows.from < textRows.from-1 && iconRows.to > textRows.to
	if setApart || towers {
		return text
	}
	return block
}

func isSolid(ink *image.Gray, area image.Rectangle) bool {
	inked := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, shade := range ink.Pix[ink.PixOffset(area.Min.X, y):][:area.Dx()] {
			if shade >= faint {
				inked++
			}
		}
	}
	return 100*inked >= 80*area.Dx()*area.Dy()
}
