package mcpwire

import (
	"io"
	"slices"
	"sync"

	"github.com/segmentio/asm/base64" // uses vector instructions
)

// Frame is one outgoing message: a line of JSON whose large parts are borrowed, not copied.
// encoding/json would encode an image into a buffer and scan it again for every Marshaler
// around it, which is half the host's time on a screenshot. Here its base64 is made once,
// a block at a time, on the way to the client.
type Frame struct {
	text    []byte
	splices []splice
}

// splice belongs at an offset in its frame's text.
type splice struct {
	at     int
	data   []byte
	base64 bool
}

const (
	borrowFrom = 16 << 10 // bytes; shorter JSON is cheaper to copy than to write by itself
	imageBlock = 96 << 10 // bytes; a multiple of 3, so that only the last block is padded
)

type encodedBlock [imageBlock / 3 * 4]byte

var encodedBlocks = sync.Pool{New: func() any { return new(encodedBlock) }}

// AddString appends JSON text, or a piece of it.
func (f *Frame) AddString(s string) {
	if f.text == nil {
		f.text = make([]byte, 0, 256) // room for most messages
	}
	f.text = append(f.text, s...)
}

// Add appends JSON that has no line break, and must not change until the frame is written.
func (f *Frame) Add(data []byte) {
	if len(data) < borrowFrom {
		f.text = append(f.text, data...)
		return
	}
	f.splices = append(f.splices, splice{at: len(f.text), data: data})
}

// AddBase64 appends data in base64, without quotes. It must not change until the frame is written.
func (f *Frame) AddBase64(data []byte) {
	f.splices = append(f.splices, splice{at: len(f.text), data: data, base64: true})
}

// AddFrame appends another frame.
func (f *Frame) AddFrame(other *Frame) {
	for _, s := range other.splices {
		s.at += len(f.text)
		f.splices = append(f.splices, s)
	}
	f.text = append(f.text, other.text...)
}

// Size is the number of bytes that Send writes.
func (f *Frame) Size() int {
	n := len(f.text)
	for _, s := range f.splices {
		if s.base64 {
			n += base64.StdEncoding.EncodedLen(len(s.data))
		} else {
			n += len(s.data)
		}
	}
	return n
}

// Send writes the frame, without a line break.
func (f *Frame) Send(w io.Writer) error {
	done := 0
	for _, s := range f.splices {
		if _, err := w.Write(f.text[done:s.at]); err != nil {
			return err
		}
		if err := s.writeTo(w); err != nil {
			return err
		}
		done = s.at
	}
	_, err := w.Write(f.text[done:])
	return err
}

func (s splice) writeTo(w io.Writer) error {
	if !s.base64 {
		_, err := w.Write(s.data)
		return err
	}
	buffer := encodedBlocks.Get().(*encodedBlock)
	defer encodedBlocks.Put(buffer)
	for block := range slices.Chunk(s.data, imageBlock) {
		encoded := buffer[:base64.StdEncoding.EncodedLen(len(block))]
		base64.StdEncoding.Encode(encoded, block)
		if _, err := w.Write(encoded); err != nil {
			return err
		}
	}
	return nil
}
