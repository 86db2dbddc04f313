package rfb

import (
	"bytes"
	"compress/zlib"
	"image"
	"io"
	"math/bits"
)

const (
	tileSide = 64
	// slack is the compressed bytes that an area may have beyond those of its pixels.
	slack = 64 << 10
)

// zrle is the one zlib stream that runs through all areas of a connection.
type zrle struct {
	compressed bytes.Buffer
	*reader    // of what that inflates to; nil before the first area

	palette [128]colour
	tile    [tileSide * tileSide]colour
}

// A colour is blue, green and red.
type colour [3]byte

func (d *decoder) readZRLE(area image.Rectangle) {
	z, length := &d.zrle, int64(d.u32())
	if length+int64(z.compressed.Len()) > 5*int64(area.Dx()*area.Dy())+slack {
		d.fail("%d bytes for the area %v", length, area)
	}
	if d.err == nil {
		_, d.err = io.CopyN(&z.compressed, d.in, length)
	}
	if d.err != nil || area.Empty() {
		return
	}
	if z.reader == nil {
		inflated, err := zlib.NewReader(&z.compressed)
		z.reader = newReader(inflated)
		z.err = err
	}
	for top := area.Min.Y; top < area.Max.Y && z.err == nil; top += tileSide {
		for left := area.Min.X; left < area.Max.X && z.err == nil; left += tileSide {
			tile := image.Rect(left, top, left+tileSide, top+tileSide).Intersect(area)
			colours := z.readTile(tile.Size())
			for y := range tile.Dy() {
				row := d.row(tile, y)
				for x, c := range colours[y*tile.Dx():][:tile.Dx()] {
					*(*colour)(row[4*x:]) = c
				}
			}
		}
	}
	if z.err != nil {
		d.fail("the area %v does not decode (%v)", area, z.err)
	}
}

func (z *zrle) colour() colour { return colour{z.u8(), z.u8(), z.u8()} }

func (z *zrle) readTile(size image.Point) []colour {
	const hasRuns = 128
	kind := z.u8()
	tile, palette := z.tile[:size.X*size.Y], z.palette[:kind&^hasRuns]
	for i := range palette {
		palette[i] = z.colour()
	}
	switch {
	case kind == 0:
		for i := range tile {
			tile[i] = z.colour()
		}
	case kind == 1:
		paint(tile, palette[0])
	case kind <= 16:
		z.readPacked(tile, size.X, palette)
	case kind < hasRuns || len(palette) == 1:
		z.fail("a tile of kind %d", kind)
	default:
		z.readRuns(tile, palette)
	}
	return tile
}

func paint(run []colour, c colour) {
	for i := range run {
		run[i] = c
	}
}

func (z *zrle) lookUp(palette []colour, index byte) colour {
	if int(index) >= len(palette) {
		z.fail("colour %d of %d", index, len(palette))
		return colour{}
	}
	return palette[index]
}

// readPacked reads indexes of 1, 2 or 4 bits. Each row starts with a new byte.
func (z *zrle) readPacked(tile []colour, width int, palette []colour) {
	depth := bits.Len(uint(len(palette) - 1))
	if depth == 3 {
		depth = 4
	}
	for ; len(tile) > 0; tile = tile[width:] {
		var packed byte
		for x := range width {
			if x*depth%8 == 0 {
				packed = z.u8()
			}
			tile[x] = z.lookUp(palette, packed>>(8-depth))
			packed <<= depth
		}
	}
}

// readRuns reads runs of colours from the palette, or of colours in full if that is empty.
func (z *zrle) readRuns(tile, palette []colour) {
	const isRun = 128
	for len(tile) > 0 && z.err == nil {
		var c colour
		index := byte(isRun)
		if len(palette) == 0 {
			c = z.colour()
		} else {
			index = z.u8()
			c = z.lookUp(palette, index&^isRun)
		}
		length := 1
		for more := index&isRun != 0; more && length <= len(tile); {
			part := z.u8()
			length, more = length+int(part), part == 255
		}
		if length > len(tile) {
			z.fail("a run beyond its tile")
			return
		}
		paint(tile[:length], c)
		tile = tile[length:]
	}
}
