package rfb

import (
	"image"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

const (
	// maxPixels is a little over an 8K screen, and 144 MB.
	maxPixels = 36 << 20
	// maxCursor bounds each side of the pointer's picture.
	maxCursor = 1024
)

const (
	encodingRaw         int32 = 0
	encodingCopy        int32 = 1
	encodingZRLE        int32 = 16
	encodingDesktopSize int32 = -223
	encodingLastRect    int32 = -224
	encodingCursor      int32 = -239 // asked for so that the pointer is not drawn into the picture
	encodingFastZlib    int32 = -255
	encodingClipboard   int32 = 0xc0a1e5ce - 1<<32
)

// encodings are all lossless, which settling and OCR rely on.
var encodings = []int32{encodingCopy, encodingZRLE, encodingRaw, encodingDesktopSize, encodingLastRect, encodingCursor, encodingFastZlib, encodingClipboard}

// pixelFormat is that of pixels.Frame: 32 bits, of which 24 are colour, with blue first.
var pixelFormat = [16]byte{32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0}

// A decoder applies updates to a frame of its own, so that nobody sees half of one.
type decoder struct {
	*reader
	mostPixels int
	frame      pixels.Frame
	dirty      []bool // for each row
	blank      bool   // the frame has not been drawn since it got its size
	zrle       zrle
}

func (d *decoder) bounds() image.Rectangle { return image.Rectangle{Max: d.frame.Size} }

func (d *decoder) resize(size image.Point) {
	if size.X == 0 || size.Y == 0 || size.X > d.mostPixels/size.Y {
		d.fail("a screen of %dx%d pixels", size.X, size.Y)
	}
	if d.err == nil {
		d.frame, d.dirty, d.blank = pixels.New(size), make([]bool, size.Y), true
	}
}

// readUpdate reads an update after its type, and tells drawn of each area in it.
func (d *decoder) readUpdate(drawn func(image.Rectangle)) (resized bool) {
	d.skip(1)
	for range d.u16() {
		corner, size, encoding := d.point(), d.point(), int32(d.u32())
		switch {
		case d.err != nil, encoding == encodingLastRect:
			return resized
		case encoding == encodingDesktopSize && size == d.frame.Size:
		case encoding == encodingDesktopSize:
			d.resize(size)
			resized = true
		case encoding == encodingCursor && max(size.X, size.Y) > maxCursor:
			d.fail("a pointer of %dx%d pixels", size.X, size.Y)
		case encoding == encodingCursor:
			d.skip((4*size.X + (size.X+7)/8) * size.Y)
		default:
			area := image.Rectangle{Min: corner, Max: corner.Add(size)}
			if d.draw(area, encoding); d.err == nil {
				drawn(area)
			}
		}
	}
	return resized
}

// holds is stricter than Rectangle.In, which takes an empty area anywhere.
func (d *decoder) holds(area image.Rectangle) bool {
	if area.Max.X > d.frame.Size.X || area.Max.Y > d.frame.Size.Y {
		d.fail("the area %v is off the screen", area)
	}
	return d.err == nil
}

func (d *decoder) row(area image.Rectangle, y int) []byte {
	return d.frame.Row(area.Min.Y + y)[4*area.Min.X : 4*area.Max.X]
}

func (d *decoder) draw(area image.Rectangle, encoding int32) {
	if !d.holds(area) {
		return
	}
	switch encoding {
	case encodingRaw:
		for y := range area.Dy() {
			d.fill(d.row(area, y))
		}
	case encodingCopy:
		d.copyArea(area, area.Sub(area.Min).Add(d.point()))
	case encodingZRLE:
		d.readZRLE(area)
	default:
		d.fail("the encoding %d, which was not asked for", encoding)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		d.dirty[y] = true
	}
	if isProbe := area.Dx()*area.Dy() <= 1 && area != d.bounds(); !isProbe {
		d.blank = false
	}
}

func (d *decoder) copyArea(to, from image.Rectangle) {
	if !d.holds(from) {
		return
	}
	for y := range to.Dy() {
		if to.Min.Y > from.Min.Y { // from the bottom, since they may overlap
			y = to.Dy() - 1 - y
		}
		copy(d.row(to, y), d.row(from, y))
	}
}
