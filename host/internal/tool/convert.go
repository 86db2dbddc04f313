package tool

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// kindOf returns the JSON type of a valid value, with "number" for integers too.
func kindOf(raw json.RawMessage) string {
	switch raw[0] {
	case '"':
		return "string"
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

// converter mends the values of one call that a model sent as strings, such as "2" for an integer.
type converter struct {
	root    mcpwire.Object // the schema that references point into
	lenient bool
	values  int // in the arguments, with those found inside strings; past maxValues no string is opened
}

// shape is what a schema allows for a value. Its parts are read when they are first needed, once for all items of an array.
type shape struct {
	kinds []string // nil if the type is open

	tuple  func() []*shape          // of an array's first items
	item   func() *shape            // of the others
	member func(name string) *shape // of an object
}

// shapeOf returns nil if there is no schema.
func (c *converter) shapeOf(schema mcpwire.Object) *shape {
	if len(schema) == 0 {
		return nil
	}
	// The schema, with all that it refers to or offers as an alternative.
	schemas := []mcpwire.Object{schema}
	for i := 0; i < len(schemas) && i < 100; i++ {
		schemas = append(schemas, branches(c.root, schemas[i], "$ref", "allOf", "anyOf", "oneOf")...)
	}
	keywords := slices.Concat(schemas...)
	return &shape{
		kinds: kinds(schemas),
		tuple: sync.OnceValue(func() (tuple []*shape) {
			for _, item := range tupleOf(keywords) {
				tuple = append(tuple, c.shapeOf(item))
			}
			return tuple
		}),
		item:   sync.OnceValue(func() *shape { return c.shapeOf(alternatives(keywords, "items")) }),
		member: c.memberShapes(schemas),
	}
}

func (c *converter) memberShapes(schemas []mcpwire.Object) func(name string) *shape {
	var properties, open mcpwire.Object
	for _, s := range schemas {
		properties = append(properties, s.Child("properties")...)
		if s.Child("additionalProperties") != nil && s.Get("patternProperties") == nil {
			open = append(open, s...)
		}
	}
	additional := sync.OnceValue(func() *shape { return c.shapeOf(alternatives(open, "additionalProperties")) })
	named := map[string]*shape{}
	return func(name string) *shape {
		if properties.Get(name) == nil {
			return additional()
		}
		if _, ok := named[name]; !ok {
			named[name] = c.shapeOf(alternatives(properties, name))
		}
		return named[name]
	}
}

// refuses reports whether the schema names types, and not this one.
func (s *shape) refuses(kind string) bool {
	return s != nil && s.kinds != nil && !slices.Contains(s.kinds, kind)
}

// kinds returns the JSON types that the schemas name, or nil if they leave the type open.
func kinds(schemas []mcpwire.Object) []string {
	var found []string
	for _, s := range schemas {
		own := typesOf(s)
		for _, v := range mcpwire.As[[]json.RawMessage](s.Get("enum")) {
			own = append(own, kindOf(v))
		}
		if v := s.Get("const"); v != nil {
			own = append(own, kindOf(v))
		}
		if slices.Contains(own, "integer") {
			own = append(own, "number")
		}
		found = append(found, own...)
	}
	return found
}

// convert mends a value and all inside it. Where the schema allows a string, the string stays.
func (c *converter) convert(value json.RawMessage, s *shape) json.RawMessage {
	if s == nil {
		return value
	}
	if s.refuses(kindOf(value)) {
		value = c.changeKind(value, s)
	}
	switch kindOf(value) {
	case "object":
		return c.convertMembers(value, s)
	case "array":
		return c.convertItems(value, s)
	}
	return value
}

// changeKind returns the value as a kind that the shape allows, or as it is.
func (c *converter) changeKind(value json.RawMessage, s *shape) json.RawMessage {
	switch kindOf(value) {
	case "string":
		var inner bytes.Buffer
		if json.Compact(&inner, []byte(mcpwire.Text(value))) != nil || s.refuses(kindOf(inner.Bytes())) {
			return value
		}
		if c.values += countValues(inner.Bytes()); c.values <= maxValues {
			return inner.Bytes()
		}
	case "number", "boolean":
		if c.lenient && !s.refuses("string") {
			return mcpwire.Encode(string(value))
		}
	}
	return value
}

func (c *converter) convertMembers(value json.RawMessage, s *shape) json.RawMessage {
	members := mcpwire.Split(value)
	kept := members[:0]
	for _, m := range members {
		property := s.member(m.Name)
		meansAbsent := kindOf(m.Value) == "null" && property.refuses("null")
		if c.lenient && meansAbsent {
			continue
		}
		m.Value = c.convert(m.Value, property)
		kept = append(kept, m)
	}
	return kept.Raw()
}

func (c *converter) convertItems(value json.RawMessage, s *shape) json.RawMessage {
	tuple, rest := s.tuple(), s.item()
	if tuple == nil && rest == nil {
		return value
	}
	items := mcpwire.As[[]json.RawMessage](value)
	for i := range items {
		if i < len(tuple) {
			items[i] = c.convert(items[i], tuple[i])
		} else {
			items[i] = c.convert(items[i], rest)
		}
	}
	return mcpwire.Encode(items)
}

// tupleOf returns the schemas of an array's first items, which older drafts list under items.
func tupleOf(s mcpwire.Object) (tuple []mcpwire.Object) {
	for _, keyword := range []string{"prefixItems", "items"} {
		for _, raw := range mcpwire.As[[]json.RawMessage](s.Get(keyword)) {
			item := mcpwire.Split(raw)
			tuple = append(tuple, item)
		}
	}
	return tuple
}

// alternatives returns one schema that allows each of the members with the given name, or nil.
func alternatives(members mcpwire.Object, name string) mcpwire.Object {
	var found []json.RawMessage
	for _, m := range members {
		// Under a recursive anyOf, repeats would multiply at each level.
		isSame := func(other json.RawMessage) bool { return bytes.Equal(other, m.Value) }
		if m.Name == name && !slices.ContainsFunc(found, isSame) {
			found = append(found, m.Value)
		}
	}
	switch len(found) {
	case 0:
		return nil
	case 1:
		s := mcpwire.Split(found[0])
		return s
	}
	return mcpwire.Object{{Name: "anyOf", Value: mcpwire.Encode(found)}}
}
