package tool

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// newValidator compiles a schema that vet has passed. It reads no file and no URL.
// It returns nil for a schema that the library finds fault with, which the tool's own server then checks.
func newValidator(root object) *jsonschema.Schema {
	if root == nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil) // the default reads files
	draft7 := isDraft7(as[string](root.get("$schema")))
	if draft7 {
		compiler.DefaultDraft(jsonschema.Draft7)
	} else {
		compiler.DefaultDraft(jsonschema.Draft2020)
	}
	document := as[any](rewrite(root.raw(), func(s *object) { keepRules(s, draft7) }))
	const location = "tool:///arguments"
	if compiler.AddResource(location, document) != nil {
		return nil
	}
	validator, _ := compiler.Compile(location)
	return validator
}

// isDraft7 takes all drafts up to 7 for that one, and anything else for 2020-12, which is MCP's default.
func isDraft7(dialect string) bool { return strings.Contains(dialect, "/draft-0") }

// keepRules takes out what is no rule for a value, but which the library would enforce or stumble over.
func keepRules(s *object, draft7 bool) {
	s.remove("$schema")
	s.remove("format")
	if !draft7 {
		s.remove("dependencies")
		if as[[]json.RawMessage](s.get("items")) != nil {
			s.remove("items")
		}
	}
	if required := as[[]string](s.get("required")); len(required) > 1 {
		s.set("required", encode(withoutRepeats(required)))
	}
}

func withoutRepeats(names []string) (unique []string) {
	for _, name := range names {
		if !slices.Contains(unique, name) {
			unique = append(unique, name)
		}
	}
	return unique
}
