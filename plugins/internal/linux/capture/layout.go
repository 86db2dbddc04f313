package capture

import (
	"fmt"
	"image"
	"math/bits"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// layout is how the server stores the screen's pixels.
type layout struct {
	pixelBytes, rowAlign int
	masks                [3]uint32 // blue, green, red
	bigEndian            bool
}

func layoutOf(c *x11.Conn) (layout, error) {
	l := layout{bigEndian: c.Setup.ImageByteOrder == xproto.ImageOrderMSBFirst}
	for _, format := range c.Setup.PixmapFormats {
		if format.Depth == c.Screen.RootDepth {
			l.pixelBytes, l.rowAlign = int(format.BitsPerPixel)/8, int(format.ScanlinePad)/8
		}
	}
	for _, depth := range c.Screen.AllowedDepths {
		for _, v := range depth.Visuals {
			if v.VisualId == c.Screen.RootVisual && v.Class >= xproto.VisualClassTrueColor && l.pixelBytes > 0 {
				l.masks = [3]uint32{v.BlueMask, v.GreenMask, v.RedMask}
				return l, nil
			}
		}
	}
	return l, fmt.Errorf("the screen has a palette of %d bits; screenshots need true colour, so start the X server with depth 24", c.Screen.RootDepth)
}

func (l layout) stride(width int) int {
	return (width*l.pixelBytes + l.rowAlign - 1) / l.rowAlign * l.rowAlign
}

// frame returns raw itself for the usual screen of depth 24, and converts the rest.
func (l layout) frame(raw []byte, size image.Point) pixels.Frame {
	if l == (layout{pixelBytes: 4, rowAlign: 4, masks: [3]uint32{0xff, 0xff00, 0xff0000}}) {
		return pixels.Frame{Pix: raw, Size: size}
	}
	f := pixels.New(size)
	for y := range size.Y {
		in, out := raw[y*l.stride(size.X):], f.Row(y)
		for x := range size.X {
			var p uint32
			for i, b := range in[x*l.pixelBytes:][:l.pixelBytes] {
				if l.bigEndian {
					i = l.pixelBytes - 1 - i
				}
				p |= uint32(b) << (8 * i)
			}
			for channel, mask := range l.masks {
				shift := bits.TrailingZeros32(mask)
				most := mask >> shift
				out[4*x+channel] = byte((p&mask>>shift*255 + most/2) / most)
			}
		}
	}
	return f
}
