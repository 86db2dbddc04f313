// Package mcpwire reads and writes MCP's JSON without decoding it, so that a value which passes
// through the host keeps its members, their order and its digits, and a large one is not copied.
package mcpwire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"iter"
)

// encoding/json steps a state machine for every byte, twice for each level that it decodes, and
// an image is a megabyte of base64 three levels down. These functions jump over strings instead.

// longString is the length from which a string is worth checking apart from the rest.
const longString = 256

// Valid is json.Valid, which here sees the document without its long plain strings.
func Valid(doc []byte) bool {
	var rest []byte
	copied := 0
	for i := 0; ; {
		open := bytes.IndexByte(doc[i:], '"')
		if open < 0 {
			break
		}
		open += i
		if i = endOfString(doc, open); i < 0 {
			return false
		}
		if text := doc[open+1 : i-1]; len(text) >= longString && plain(text) {
			rest = append(rest, doc[copied:open+1]...)
			copied = i - 1
		}
	}
	if copied == 0 {
		return json.Valid(doc)
	}
	return json.Valid(append(rest, doc[copied:]...))
}

// plain reports whether text has neither an escape nor a control character.
func plain(text []byte) bool {
	if bytes.IndexByte(text, '\\') >= 0 {
		return false
	}
	for ; len(text) >= 8; text = text[8:] {
		// Subtracting 0x20 sets the top bit of a byte that lacked it only if some byte was smaller.
		if w := binary.LittleEndian.Uint64(text); (w-0x2020202020202020)&^w&0x8080808080808080 != 0 {
			return false
		}
	}
	return !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' })
}

// endOfString returns the index after the string that opens at doc[open], or -1.
func endOfString(doc []byte, open int) int {
	for i := open + 1; ; i++ {
		n := bytes.IndexByte(doc[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		backslashes := 0
		for doc[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// Elements yields the elements of a valid array without copying them, and nothing for any other value.
func Elements(doc json.RawMessage) iter.Seq[json.RawMessage] {
	if doc = bytes.TrimSpace(doc); !IsArray(doc) {
		doc = nil
	}
	return parts(doc)
}

// parts yields the elements of a valid array, or the "key":value pairs of a valid object.
func parts(doc []byte) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		depth, start := 0, 1
		for i := 1; i < len(doc); i++ {
			c := doc[i]
			closes := c == '}' || c == ']'
			switch {
			case c == '"':
				i = endOfString(doc, i) - 1
			case c == '{' || c == '[':
				depth++
			case depth > 0:
				if closes {
					depth--
				}
			case closes || c == ',':
				part := bytes.TrimSpace(doc[start:i:i])
				if len(part) > 0 && !yield(part) {
					return
				}
				start = i + 1
			}
		}
	}
}
