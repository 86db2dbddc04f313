// Package rfb is a client of the remote framebuffer protocol, which VNC servers speak (RFC 6143, and the
// extensions of the rfbproto project). The server is not trusted: every length and place that it sends is checked.
package rfb

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"strings"
	"unicode"
)

// A reader reads the protocol's fields. After its first error, it returns zeros.
type reader struct {
	in  *bufio.Reader
	err error
}

func newReader(in io.Reader) *reader { return &reader{in: bufio.NewReaderSize(in, 32<<10)} }

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("the server broke the protocol: "+format, args...)
	}
}

func (r *reader) fill(into []byte) {
	if r.err == nil {
		_, r.err = io.ReadFull(r.in, into)
	}
	if r.err != nil {
		clear(into)
	}
}

// bytes allocates n bytes, so the caller bounds n.
func (r *reader) bytes(n int) []byte {
	data := make([]byte, n)
	r.fill(data)
	return data
}

func (r *reader) skip(n int) {
	if r.err == nil {
		_, r.err = r.in.Discard(n)
	}
}

func (r *reader) u8() (b byte) {
	if r.err == nil {
		b, r.err = r.in.ReadByte()
	}
	return b
}

func (r *reader) u16() int    { return int(r.u8())<<8 | int(r.u8()) }
func (r *reader) u32() uint32 { return uint32(r.u16())<<16 | uint32(r.u16()) }

func (r *reader) point() image.Point { return image.Pt(r.u16(), r.u16()) }

// text reads a name or a reason, fit to be printed.
func (r *reader) text() string {
	const longest = 4096
	n := r.u32()
	if n > longest {
		r.fail("a text of %d bytes", n)
		return ""
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, string(r.bytes(int(n))))
}

// pack joins fields, which are numbers of a fixed size or slices of them.
func pack(fields ...any) (message []byte) {
	for _, field := range fields {
		message, _ = binary.Append(message, binary.BigEndian, field) // it fails only for other types
	}
	return message
}
