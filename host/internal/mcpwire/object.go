package mcpwire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Object is a JSON object whose members keep their order and their exact text. Order matters in a
// schema, which a model reads, and exact text in numbers. Unlike a struct it matches names exactly.
type Object []Member

// Member is one name and its value.
type Member struct {
	Name  string
	Value json.RawMessage
}

// ParseObject checks a document and splits it. It reports false unless that is a valid JSON object.
func ParseObject(doc json.RawMessage) (Object, bool) {
	if !Valid(doc) {
		return nil, false
	}
	o := Split(doc)
	return o, o != nil
}

// Split returns the members of a document that is known to be valid, or nil unless it is an object.
// The values are not copied. Of equal names the last counts.
func Split(doc json.RawMessage) Object {
	if doc = bytes.TrimSpace(doc); !IsObject(doc) {
		return nil
	}
	o, places := Object{}, map[string]int{}
	for pair := range parts(doc) {
		end := endOfString(pair, 0)
		_, value, _ := bytes.Cut(pair[end:], []byte(":"))
		m := Member{Name: Text(pair[:end]), Value: slices.Clip(bytes.TrimSpace(value))}
		if i, seen := places[m.Name]; seen {
			o[i] = m
			continue
		}
		places[m.Name] = len(o)
		o = append(o, m)
	}
	return o
}

// Get returns a member's value, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Text returns a member that is a string, or "".
func (o Object) Text(name string) string { return Text(o.Get(name)) }

// Child returns a member that is an object, or nil.
func (o Object) Child(name string) Object { return Split(o.Get(name)) }

// Set replaces a member's value, or adds the member at the end. The value must be valid JSON.
func (o *Object) Set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{Name: name, Value: value})
}

// Remove takes the named members out.
func (o *Object) Remove(names ...string) {
	*o = slices.DeleteFunc(*o, func(m Member) bool { return slices.Contains(names, m.Name) })
}

// Sorted returns the members in the order of their names.
func (o Object) Sorted() Object {
	return slices.SortedFunc(slices.Values(o), func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
}

// Raw writes the object with its values as they are.
func (o Object) Raw() json.RawMessage {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, Encode(m.Name)...)
		out = append(out, ':')
		out = append(out, m.Value...)
	}
	return append(out, '}')
}

// MarshalJSON lets an object stand inside a value for encoding/json.
func (o Object) MarshalJSON() ([]byte, error) { return o.Raw(), nil }

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}
