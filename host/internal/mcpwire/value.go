package mcpwire

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// IsObject reports whether a value opens as an object.
func IsObject(value json.RawMessage) bool { return len(value) > 0 && value[0] == '{' }

// IsArray reports whether a value opens as an array.
func IsArray(value json.RawMessage) bool { return len(value) > 0 && value[0] == '[' }

// Absent reports whether a value is missing or null.
func Absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// IsID reports whether a value can be a request id or a progress token: a string or a number.
func IsID(value json.RawMessage) bool {
	return bytes.ContainsAny(value[:min(1, len(value))], `"-0123456789`)
}

// As decodes a value, or returns the zero value if it is no T.
func As[T any](value json.RawMessage) T {
	var v, zero T
	if json.Unmarshal(value, &v) != nil {
		return zero
	}
	return v
}

// Text decodes a valid value that is a string. Any other gives "".
func Text(value json.RawMessage) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if inner := value[1 : len(value)-1]; plain(inner) && utf8.Valid(inner) {
		return string(inner)
	}
	return As[string](value)
}

// Encode writes compact JSON, and leaves <, > and & readable. It is for values that cannot fail to encode.
func Encode(v any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// OneLine makes valid JSON fit to be spliced into a line of UTF-8. It copies only what needs a change.
func OneLine(doc json.RawMessage) json.RawMessage {
	if !utf8.Valid(doc) {
		doc = bytes.ToValidUTF8(doc, []byte("\uFFFD"))
	}
	if bytes.IndexByte(doc, '\n') < 0 && bytes.IndexByte(doc, '\r') < 0 {
		return doc
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, doc)
	return compact.Bytes()
}
