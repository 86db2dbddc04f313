package tool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// rewrite applies edit to the schema and to each schema inside it, innermost first.
func rewrite(raw json.RawMessage, edit func(*object)) json.RawMessage {
	s, ok := parseObject(raw)
	if !ok {
		return raw
	}
	for i, m := range s {
		switch m.name {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			if named, ok := parseObject(m.value); ok {
				for j := range named {
					named[j].value = rewrite(named[j].value, edit)
				}
				s[i].value = named.raw()
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			if list := as[[]json.RawMessage](m.value); list != nil {
				for j := range list {
					list[j] = rewrite(list[j], edit)
				}
				s[i].value = encode(list)
			} else {
				s[i].value = rewrite(m.value, edit)
			}
		}
	}
	edit(&s)
	return s.raw()
}

// typesOf returns the schema's own `type`, as a list.
func typesOf(s object) []string {
	if one := as[string](s.get("type")); one != "" {
		return []string{one}
	}
	return as[[]string](s.get("type"))
}

// follow returns the schema at a reference within root, such as #/$defs/point, or nil.
func follow(root object, ref string) object {
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	at := root.raw()
	for _, step := range steps[1:] {
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		next, _ := parseObject(at)
		for i, item := range as[[]json.RawMessage](at) {
			next = append(next, member{fmt.Sprint(i), item})
		}
		at = next.get(step)
	}
	s, _ := parseObject(at)
	return s
}

// branches returns the schemas that s applies to its own value through the given keywords.
func branches(root, s object, keywords ...string) []object {
	var found []object
	for _, keyword := range keywords {
		value := s.get(keyword)
		if value == nil {
			continue
		}
		if keyword == "$ref" {
			found = append(found, follow(root, as[string](value)))
			continue
		}
		for _, raw := range append(as[[]json.RawMessage](value), value) {
			if branch, ok := parseObject(raw); ok {
				found = append(found, branch)
			}
		}
	}
	return found
}

// endless reports whether applying s to a value never comes to an end, or to none that we would wait for.
func endless(root, s object, budget *int) bool {
	if *budget--; *budget < 0 {
		return true
	}
	next := branches(root, s, "$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else")
	for _, m := range s.child("dependentSchemas") {
		next = append(next, branches(root, object{m}, m.name)...)
	}
	return slices.ContainsFunc(next, func(b object) bool { return endless(root, b, budget) })
}
