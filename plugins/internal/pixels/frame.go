// Package pixels holds pictures in the X server's own layout, and scales them.
package pixels

import "image"

// Frame is a picture of four bytes a pixel: blue, green, red, and one that
// means nothing. Rows follow each other without gaps.
type Frame struct {
	Pix  []byte
	Size image.Point
}

// New returns a black frame.
func New(size image.Point) Frame {
	return Frame{Pix: make([]byte, 4*size.X*size.Y), Size: size}
}

// Row returns the bytes of row y.
func (f Frame) Row(y int) []byte { return f.Rows(y, y+1).Pix }

// Rows returns the rows from y0 up to y1, sharing f's memory.
func (f Frame) Rows(y0, y1 int) Frame {
	stride := 4 * f.Size.X
	return Frame{Pix: f.Pix[y0*stride : y1*stride : y1*stride], Size: image.Pt(f.Size.X, y1-y0)}
}

// Crop returns an area of f. One of whole rows shares f's memory.
func (f Frame) Crop(area image.Rectangle) Frame {
	if area.Dx() == f.Size.X {
		return f.Rows(area.Min.Y, area.Max.Y)
	}
	part := New(area.Size())
	for y := range area.Dy() {
		copy(part.Row(y), f.Row(area.Min.Y + y)[4*area.Min.X:])
	}
	return part
}
