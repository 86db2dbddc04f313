package tool

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// newValidator compiles a schema that vet has passed. It reads no file and no URL.
// It returns nil for a schema that the library finds fault with, which the tool's own server then checks.
func newValidator(root mcpwire.Object) *jsonschema.Schema {
	if root == nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil) // the default reads files
	draft7 := isDraft7(root.Text("$schema"))
	if draft7 {
		compiler.DefaultDraft(jsonschema.Draft7)
	} else {
		compiler.DefaultDraft(jsonschema.Draft2020)
	}
	document := mcpwire.As[any](rewrite(root.Raw(), func(s *mcpwire.Object) { keepRules(s, draft7) }))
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
func keepRules(s *mcpwire.Object, draft7 bool) {
	s.Remove("$schema")
	s.Remove("format")
	if !draft7 {
		s.Remove("dependencies")
		if mcpwire.As[[]json.RawMessage](s.Get("items")) != nil {
			s.Remove("items")
		}
	}
	if required := mcpwire.As[[]string](s.Get("required")); len(required) > 1 {
		s.Set("required", mcpwire.Encode(withoutRepeats(required)))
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
