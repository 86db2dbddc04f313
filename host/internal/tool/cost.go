package tool

import "github.com/santhosh-tekuri/jsonschema/v6"

// maxSteps bounds how often the validator may apply a schema to a value in one call. It goes on after a fault
// and keeps each one, so under a recursive anyOf every level of the arguments multiplies its time and memory.
const maxSteps = 50_000

// isTooCostly reports whether validating the value could take more than maxSteps.
func isTooCostly(schema *jsonschema.Schema, value any) bool {
	var steps stepCount
	steps.apply(schema, value)
	return steps > maxSteps
}

// stepCount follows the validator's way through a value, into every alternative, and stops past maxSteps.
type stepCount int

// apply takes any of the library's forms of a subschema: one, a list, a truth value, or none.
func (n *stepCount) apply(subschema, value any) {
	switch s := subschema.(type) {
	case []*jsonschema.Schema:
		for _, each := range s {
			n.apply(each, value)
		}
	case *jsonschema.Schema:
		if s == nil || *n > maxSteps {
			return
		}
		*n++
		for _, inPlace := range []any{s.Ref, s.AllOf, s.AnyOf, s.OneOf, s.Not, s.If, s.Then, s.Else} {
			n.apply(inPlace, value)
		}
		switch value := value.(type) {
		case map[string]any:
			n.members(s, value)
		case []any:
			n.items(s, value)
		}
	}
}

func (n *stepCount) members(s *jsonschema.Schema, object map[string]any) {
	for name, member := range object {
		if *n++; *n > maxSteps {
			return
		}
		if property := s.Properties[name]; property != nil {
			n.apply(property, member)
		} else {
			n.apply(s.AdditionalProperties, member)
			n.apply(s.UnevaluatedProperties, member)
		}
		for pattern, property := range s.PatternProperties {
			if pattern.MatchString(name) {
				n.apply(property, member)
			}
		}
		n.apply(s.DependentSchemas[name], object)
		n.apply(s.Dependencies[name], object)
	}
}

func (n *stepCount) items(s *jsonschema.Schema, array []any) {
	tuple, rest := s.PrefixItems, []any{s.Items2020, s.AdditionalItems, s.UnevaluatedItems}
	if list, ok := s.Items.([]*jsonschema.Schema); ok {
		tuple = list
	} else {
		rest = append(rest, s.Items)
	}
	for i, item := range array {
		if *n++; *n > maxSteps {
			return
		}
		n.apply(s.Contains, item)
		if i < len(tuple) {
			n.apply(tuple[i], item)
			continue
		}
		for _, subschema := range rest {
			n.apply(subschema, item)
		}
	}
}
