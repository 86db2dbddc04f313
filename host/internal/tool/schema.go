package tool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// rewrite applies edit to the schema and to each schema inside it, innermost first.
func rewrite(raw json.RawMessage, edit func(*mcpwire.Object)) json.RawMessage {
	s, ok := mcpwire.ParseObject(raw)
	if !ok {
		return raw
	}
	for i, m := range s {
		switch m.Name {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			if named, ok := mcpwire.ParseObject(m.Value); ok {
				for j := range named {
					named[j].Value = rewrite(named[j].Value, edit)
				}
				s[i].Value = named.Raw()
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			if list := mcpwire.As[[]json.RawMessage](m.Value); list != nil {
				for j := range list {
					list[j] = rewrite(list[j], edit)
				}
				s[i].Value = mcpwire.Encode(list)
			} else {
				s[i].Value = rewrite(m.Value, edit)
			}
		}
	}
	edit(&s)
	return s.Raw()
}

// typesOf returns the schema's own `type`, as a list.
func typesOf(s mcpwire.Object) []string {
	if one := s.Text("type"); one != "" {
		return []string{one}
	}
	return mcpwire.As[[]string](s.Get("type"))
}

// follow returns the schema at a reference within root, such as #/$defs/point, or nil.
func follow(root mcpwire.Object, ref string) mcpwire.Object {
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	at := root.Raw()
	for _, step := range steps[1:] {
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		next := mcpwire.Split(at)
		for i, item := range mcpwire.As[[]json.RawMessage](at) {
			next = append(next, mcpwire.Member{Name: fmt.Sprint(i), Value: item})
		}
		at = next.Get(step)
	}
	s := mcpwire.Split(at)
	return s
}

// branches returns the schemas that s applies to its own value through the given keywords.
func branches(root, s mcpwire.Object, keywords ...string) []mcpwire.Object {
	var found []mcpwire.Object
	for _, keyword := range keywords {
		value := s.Get(keyword)
		if value == nil {
			continue
		}
		if keyword == "$ref" {
			found = append(found, follow(root, mcpwire.Text(value)))
			continue
		}
		for _, raw := range append(mcpwire.As[[]json.RawMessage](value), value) {
			if branch, ok := mcpwire.ParseObject(raw); ok {
				found = append(found, branch)
			}
		}
	}
	return found
}

// endless reports whether applying s to a value never comes to an end, or to none that we would wait for.
func endless(root, s mcpwire.Object, budget *int) bool {
	if *budget--; *budget < 0 {
		return true
	}
	next := branches(root, s, "$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else")
	for _, m := range s.Child("dependentSchemas") {
		next = append(next, branches(root, mcpwire.Object{m}, m.Name)...)
	}
	return slices.ContainsFunc(next, func(b mcpwire.Object) bool { return endless(root, b, budget) })
}
