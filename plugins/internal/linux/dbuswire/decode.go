package dbuswire

import (
	"encoding/binary"
	"errors"
	"math"
)

var errMalformed = errors.New("malformed D-Bus message")

// Reader decodes values in order. Past the end of its data it gives zeros and sets Failed, so a
// peer that sends something unexpected cannot crash its caller.
type Reader struct {
	// Signature is the type of the whole reply.
	Signature string
	Failed    bool

	data  []byte
	pos   int
	order binary.ByteOrder
}

func (r *Reader) take(align, n int) []byte {
	start := (r.pos + align - 1) &^ (align - 1)
	if r.Failed || n < 0 || n > len(r.data)-start {
		r.Failed = true
		return nil
	}
	r.pos = start + n
	return r.data[start:r.pos]
}

func (r *Reader) byte() byte {
	if b := r.take(1, 1); b != nil {
		return b[0]
	}
	return 0
}

// Uint32 reads a "u".
func (r *Reader) Uint32() uint32 {
	if b := r.take(4, 4); b != nil {
		return r.order.Uint32(b)
	}
	return 0
}

// Int32 reads an "i".
func (r *Reader) Int32() int { return int(int32(r.Uint32())) }

// Bool reads a "b".
func (r *Reader) Bool() bool { return r.Uint32() != 0 }

// Float64 reads a "d".
func (r *Reader) Float64() float64 {
	if b := r.take(8, 8); b != nil {
		return math.Float64frombits(r.order.Uint64(b))
	}
	return 0
}

// Bytes reads an "s" or an "o" without copying it.
func (r *Reader) Bytes() []byte { return r.terminated(r.Int32()) }

// String reads an "s" or an "o".
func (r *Reader) String() string { return string(r.Bytes()) }

// Variant reads the type of a "v". Its value comes next.
func (r *Reader) Variant() string { return string(r.terminated(int(r.byte()))) }

func (r *Reader) terminated(n int) []byte {
	b := r.take(1, n)
	r.take(1, 1)
	return b
}

// Struct enters a struct or a dictionary's entry.
func (r *Reader) Struct() { r.take(8, 0) }

// Array calls read for each element. kind is the first character of the elements' type.
func (r *Reader) Array(kind byte, read func()) {
	size := r.Int32()
	r.take(alignment(kind), 0)
	for end := r.pos + size; r.pos < end && !r.Failed; {
		r.take(alignment(kind), 0)
		before := r.pos
		read()
		r.Failed = r.Failed || r.pos == before
	}
}

// Skip passes over a value of a basic type, or a struct of such.
func (r *Reader) Skip(signature string) {
	for _, kind := range []byte(signature) {
		switch kind {
		case '(':
			r.Struct()
		case ')':
		case 's', 'o':
			r.Bytes()
		case 'g':
			r.Variant()
		case 'y', 'n', 'q', 'b', 'i', 'u', 'h', 'x', 't', 'd':
			r.take(alignment(kind), alignment(kind))
		default:
			r.Failed = true
		}
	}
}

type message struct {
	replyTo   uint32
	errorName string
	body      Reader
}

// parse decodes the first message in b. Its size is 0 while it is incomplete.
func parse(b []byte) (m message, size int, err error) {
	if len(b) < fixedHeader {
		return m, 0, nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if b[0] == 'B' {
		order = binary.BigEndian
	}
	bodySize, fieldsSize := order.Uint32(b[4:]), order.Uint32(b[12:])
	if bodySize > maxMessage || fieldsSize > maxMessage {
		return m, 0, errMalformed
	}
	bodyStart := (fixedHeader + int(fieldsSize) + 7) &^ 7
	size = bodyStart + int(bodySize)
	if len(b) < size {
		return m, 0, nil
	}
	m.body = Reader{data: b[bodyStart:size], order: order}
	header := Reader{data: b[:bodyStart], pos: 12, order: order}
	header.Array('(', func() {
		switch code, kind := header.byte(), header.Variant(); code {
		case fieldReplySerial:
			m.replyTo = header.Uint32()
		case fieldErrorName:
			m.errorName = header.String()
		case fieldSignature:
			m.body.Signature = header.Variant()
		default:
			header.Skip(kind)
		}
	})
	if header.Failed {
		return m, 0, errMalformed
	}
	return m, size, nil
}
