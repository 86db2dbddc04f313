package mcpwire

import "encoding/json"

// Outline follows a message that is too long, too deep or too broken to parse, without keeping it.
// It measures the nesting and remembers the top level, because the other side waits for an answer
// that carries the message's id, and some programs write the id last.
type Outline struct {
	Deepest int // levels of objects and arrays, the message itself included
	Values  int // items and members at every level; an empty array or object counts as having one

	depth             int
	inString, escaped bool
	top               []byte // the message with its inner objects and arrays emptied
}

// MaxOutline is how many bytes of the top level an outline keeps.
const MaxOutline = 4 << 10

// OutlineOf returns the outline of a message, or of its start.
func OutlineOf(data []byte) *Outline {
	o := new(Outline)
	o.Scan(data)
	return o
}

// Scan follows the next part of the message.
func (o *Outline) Scan(data []byte) {
	for _, c := range data {
		level := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.escaped, o.inString = c == '\\', c != '"'
		case c == '"':
			o.inString = true
		case c == ',':
			o.Values++
		case c == '{' || c == '[':
			o.Values++
			o.depth++
			o.Deepest = max(o.Deepest, o.depth)
		case c == '}' || c == ']':
			o.depth--
		}
		if min(level, o.depth) <= 1 && len(o.top) < MaxOutline {
			o.top = append(o.top, c)
		}
	}
}

// ID returns the message's id, or nil if that cannot be told.
func (o *Outline) ID() json.RawMessage {
	envelope, _ := ParseObject(o.top)
	if id := envelope.Get("id"); IsID(id) {
		return id
	}
	return nil
}
