package dbuswire

import (
	"encoding/binary"
	"math"
	"strings"
)

// Args is an encoded argument list. Each method returns it with one more argument.
type Args struct {
	signature string
	data      []byte
}

// Int32 adds an "i".
func (a Args) Int32(v int) Args { return Args{a.signature + "i", appendUint32(a.data, 0, uint32(v))} }

// Uint32 adds a "u".
func (a Args) Uint32(v uint32) Args { return Args{a.signature + "u", appendUint32(a.data, 0, v)} }

// Bool adds a "b".
func (a Args) Bool(v bool) Args {
	var n uint32
	if v {
		n = 1
	}
	return Args{a.signature + "b", appendUint32(a.data, 0, n)}
}

// String adds an "s". What D-Bus cannot carry becomes U+FFFD, since a peer hangs up on it.
func (a Args) String(v string) Args {
	v = strings.ReplaceAll(strings.ToValidUTF8(v, "\uFFFD"), "\x00", "\uFFFD")
	return Args{a.signature + "s", appendString(a.data, 0, v)}
}

// Float64Variant adds a "v" that holds a "d".
func (a Args) Float64Variant(v float64) Args {
	data := pad(appendSignature(a.data, "d"), 0, 8)
	return Args{a.signature + "v", binary.LittleEndian.AppendUint64(data, math.Float64bits(v))}
}

// Int32s adds an "ai".
func (a Args) Int32s(values ...uint32) Args {
	data := appendUint32(a.data, 0, uint32(4*len(values)))
	for _, v := range values {
		data = appendUint32(data, 0, v)
	}
	return Args{a.signature + "ai", data}
}

// Empty adds an array with no elements of the given type.
func (a Args) Empty(element string) Args {
	return Args{a.signature + "a" + element, pad(appendUint32(a.data, 0, 0), 0, alignment(element[0]))}
}

// Struct adds the arguments that fields adds, as one.
func (a Args) Struct(fields func(Args) Args) Args {
	a = fields(Args{a.signature + "(", pad(a.data, 0, 8)})
	a.signature += ")"
	return a
}

// Header fields, as the specification numbers them.
const (
	fieldPath        = 1
	fieldInterface   = 2
	fieldMember      = 3
	fieldErrorName   = 4
	fieldReplySerial = 5
	fieldDestination = 6
	fieldSignature   = 8
)

const fixedHeader = 16

func appendCall(b []byte, serial uint32, c Call) []byte {
	const methodCall, version = 1, 1
	start := len(b)
	b = append(b, 'l', methodCall, 0, version)
	b = appendUint32(b, start, uint32(len(c.Args.data)))
	b = appendUint32(b, start, serial)
	b = appendUint32(b, start, 0)
	field := func(code, kind byte, value string) {
		if value == "" {
			return
		}
		b = append(pad(b, start, 8), code, 1, kind, 0)
		if kind == 'g' {
			b = appendSignature(b, value)
		} else {
			b = appendString(b, start, value)
		}
	}
	field(fieldPath, 'o', c.Path)
	field(fieldInterface, 's', c.Interface)
	field(fieldMember, 's', c.Member)
	field(fieldDestination, 's', c.Destination)
	field(fieldSignature, 'g', c.Args.signature)
	binary.LittleEndian.PutUint32(b[start+12:], uint32(len(b)-start-fixedHeader))
	return append(pad(b, start, 8), c.Args.data...)
}

// pad aligns the end of b, counting from the start of its message.
func pad(b []byte, start, to int) []byte {
	for (len(b)-start)%to != 0 {
		b = append(b, 0)
	}
	return b
}

func appendUint32(b []byte, start int, v uint32) []byte {
	return binary.LittleEndian.AppendUint32(pad(b, start, 4), v)
}

func appendString(b []byte, start int, s string) []byte {
	return append(append(appendUint32(b, start, uint32(len(s))), s...), 0)
}

func appendSignature(b []byte, s string) []byte {
	return append(append(append(b, byte(len(s))), s...), 0)
}

func alignment(kind byte) int {
	switch kind {
	case 'y', 'g', 'v':
		return 1
	case 'n', 'q':
		return 2
	case 'x', 't', 'd', '(', '{':
		return 8
	}
	return 4
}
