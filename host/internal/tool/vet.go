package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// vet fails for a schema that no client could use. Otherwise it returns the rules that the host may
// enforce, or nil for a sound schema that we cannot vouch for, which its own server then checks.
// With defaults, the server is trusted to fill in a required member that has one.
func vet(root mcpwire.Object, defaults bool) (rules mcpwire.Object, err error) {
	var fault error
	var dynamic, unfollowed, loosened, negating bool
	text := rewrite(root.Raw(), func(s *mcpwire.Object) {
		if loosen(s) {
			loosened = true
		}
		if defaults && dropRequiredWithDefault(root, s) {
			loosened = true
		}
		negating = negating || hasAny(*s, "oneOf", "not", "if", "maxContains")
		dynamic = dynamic || hasAny(*s, "$dynamicRef")
		for _, t := range typesOf(*s) {
			if !slices.Contains([]string{"null", "boolean", "object", "array", "number", "integer", "string"}, t) {
				fault = fmt.Errorf("%q is not a JSON type", t)
			}
		}
		if ref := s.Get("$ref"); ref != nil {
			budget := 1000
			if follow(root, mcpwire.Text(ref)) == nil {
				unfollowed = true
			} else if fault == nil && endless(root, *s, &budget) {
				fault = errors.New("its references run in a circle")
			}
		}
	})
	// This library only reads the schema here. It takes more of what servers write than the validator's does.
	var schema jsonschema.Schema
	if err := errors.Join(fault, json.Unmarshal(text, &schema)); err != nil {
		return nil, err
	}
	if isDraft7(schema.Schema) {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	_, err = schema.Resolve(nil)
	switch {
	case unfollowed || dynamic:
		return nil, err
	case err != nil: // it resolves less than clients accept
		return nil, nil
	case loosened && negating: // under a negation, a looser part makes a stricter whole
		return nil, nil
	}
	rules = mcpwire.Split(text)
	return rules, nil
}

func hasAny(s mcpwire.Object, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return s.Get(keyword) != nil })
}

// dropRequiredWithDefault makes the members optional that have a default, and reports whether there were any.
// Zod lists such members as required, though its servers take a call without them.
func dropRequiredWithDefault(root mcpwire.Object, s *mcpwire.Object) bool {
	required := mcpwire.As[[]string](s.Get("required"))
	if len(required) == 0 {
		return false
	}
	properties := s.Child("properties")
	kept := slices.DeleteFunc(required, func(name string) bool {
		property := properties.Child(name)
		target := follow(root, property.Text("$ref"))
		return hasAny(property, "default") || hasAny(target, "default")
	})
	s.Set("required", mcpwire.Encode(kept))
	return len(kept) < len(required)
}

// loosen takes out the rules by which the validator would refuse what the server accepts, and reports whether it did.
func loosen(s *mcpwire.Object) bool {
	before := len(*s)
	// JSON Schema's expressions are JavaScript's, and Go lacks some of them.
	if _, err := regexp.Compile(s.Text("pattern")); err != nil {
		s.Remove("pattern")
	}
	// In floating point, 0.07 is no multiple of 0.01.
	if step := mcpwire.As[float64](s.Get("multipleOf")); step != math.Trunc(step) {
		s.Remove("multipleOf")
	}
	for _, keyword := range []string{"maxLength", "maxItems", "maxProperties"} {
		if mcpwire.As[float64](s.Get(keyword)) > math.MaxInt32 {
			s.Remove(keyword)
		}
	}
	loosened := len(*s) < before
	// OpenAPI's way to allow null.
	if types := typesOf(*s); mcpwire.As[bool](s.Get("nullable")) && types != nil && !slices.Contains(types, "null") {
		s.Set("type", mcpwire.Encode(append(types, "null")))
		if values := mcpwire.As[[]json.RawMessage](s.Get("enum")); values != nil {
			s.Set("enum", mcpwire.Encode(append(values, json.RawMessage("null"))))
		}
	}
	return loosened
}
