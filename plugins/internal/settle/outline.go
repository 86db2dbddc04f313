package settle

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// The screen is judged in cells of this size.
const (
	cellWidth  = 32
	cellHeight = 16
)

// outline stands in for a copy of the screen at a sixteenth of the memory: one
// hash for each column of each band of cellHeight rows. It keeps whole columns
// apart, because width is what tells a caret from a letter.
type outline struct {
	size    image.Point
	columns []uint32
}

func (o *outline) trace(f pixels.Frame) {
	const (
		colour = 0x00ffffff
		odd    = 0x9e3779b1 // so that a change of one pixel always shows
	)
	n := f.Size.X * ((f.Size.Y + cellHeight - 1) / cellHeight)
	o.size, o.columns = f.Size, slices.Grow(o.columns[:0], n)[:n]
	clear(o.columns)
	for y := 0; y < f.Size.Y; y += 2 {
		sums := o.columns[y/cellHeight*f.Size.X:][:f.Size.X]
		upper, lower := f.Row(y), f.Row(min(y+1, f.Size.Y-1))
		for x := range sums {
			sum := (sums[x] ^ binary.LittleEndian.Uint32(upper[4*x:4*x+4:4*x+4])&colour) * odd
			sum = (sum ^ sum>>15 + binary.LittleEndian.Uint32(lower[4*x:4*x+4:4*x+4])&colour) * odd
			sums[x] = sum ^ sum>>15
		}
	}
}

// change is the part of one cell in which two outlines differ.
type change struct {
	cell image.Point
	area image.Rectangle
}

// differences compares outlines of one size.
func (o *outline) differences(other *outline) (changes []change) {
	for y := 0; y < o.size.Y; y += cellHeight {
		at := y / cellHeight * o.size.X
		a, b := o.columns[at:at+o.size.X], other.columns[at:at+o.size.X]
		for left := 0; left < len(a); left += cellWidth {
			x0, x1 := left, min(left+cellWidth, len(a))
			for x0 < x1 && a[x0] == b[x0] {
				x0++
			}
			for x0 < x1 && a[x1-1] == b[x1-1] {
				x1--
			}
			if x0 < x1 {
				changes = append(changes, change{image.Pt(left/cellWidth, y/cellHeight), image.Rect(x0, y, x1, min(y+cellHeight, o.size.Y))})
			}
		}
	}
	return changes
}
