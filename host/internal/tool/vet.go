package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// vet fails for a schema that no client could use. Otherwise it returns the rules that the host may
// enforce, or nil for a sound schema that we cannot vouch for, which its own server then checks.
// With defaults, the server is trusted to fill in a required member that has one.
func vet(root object, defaults bool) (rules object, err error) {
	var fault error
	var dynamic, unfollowed, loosened, negating bool
	text := rewrite(root.raw(), func(s *object) {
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
		if ref := s.get("$ref"); ref != nil {
			budget := 1000
			if follow(root, as[string](ref)) == nil {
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
	rules, _ = parseObject(text)
	return rules, nil
}

func hasAny(s object, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return s.get(keyword) != nil })
}

// dropRequiredWithDefault makes the members optional that have a default, and reports whether there were any.
// Zod lists such members as required, though its servers take a call without them.
func dropRequiredWithDefault(root object, s *object) bool {
	required := as[[]string](s.get("required"))
	if len(required) == 0 {
		return false
	}
	properties := s.child("properties")
	kept := slices.DeleteFunc(required, func(name string) bool {
		property := properties.child(name)
		target := follow(root, as[string](property.get("$ref")))
		return hasAny(property, "default") || hasAny(target, "default")
	})
	s.set("required", encode(kept))
	return len(kept) < len(required)
}

// loosen takes out the rules by which the validator would refuse what the server accepts, and reports whether it did.
func loosen(s *object) bool {
	before := len(*s)
	// JSON Schema's expressions are JavaScript's, and Go lacks some of them.
	if _, err := regexp.Compile(as[string](s.get("pattern"))); err != nil {
		s.remove("pattern")
	}
	// In floating point, 0.07 is no multiple of 0.01.
	if step := as[float64](s.get("multipleOf")); step != math.Trunc(step) {
		s.remove("multipleOf")
	}
	for _, keyword := range []string{"maxLength", "maxItems", "maxProperties"} {
		if as[float64](s.get(keyword)) > math.MaxInt32 {
			s.remove(keyword)
		}
	}
	loosened := len(*s) < before
	// OpenAPI's way to allow null.
	if types := typesOf(*s); as[bool](s.get("nullable")) && types != nil && !slices.Contains(types, "null") {
		s.set("type", encode(append(types, "null")))
		if values := as[[]json.RawMessage](s.get("enum")); values != nil {
			s.set("enum", encode(append(values, json.RawMessage("null"))))
		}
	}
	return loosened
}
