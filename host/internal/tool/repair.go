package tool

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// repair returns an input schema in a form that MCP clients accept. Calls are still
// checked against the original, so what the repair loosens is not let through.
func repair(original mcpwire.Object) (mcpwire.Object, error) {
	if types := typesOf(original); types != nil && !slices.Contains(types, "object") {
		return nil, errors.New("its arguments are not an object")
	}
	root := slices.Clone(original)
	root.Set("type", mcpwire.Encode("object"))
	flatten(&root, original)
	root = mcpwire.Split(rewrite(root.Raw(), repairNode))
	root = mendReferences(root, original)

	if mcp.ValidateParamHeaderAnnotations(&mcp.Tool{RawInputSchema: root.Raw()}) != nil {
		root = mcpwire.Split(rewrite(root.Raw(), func(s *mcpwire.Object) { s.Remove("x-mcp-header") }))
	}
	return root, nil
}

// flatten moves the properties of the root's alternatives into the root itself.
func flatten(root *mcpwire.Object, original mcpwire.Object) {
	properties := root.Child("properties")
	required := mcpwire.As[[]string](root.Get("required"))
	var gather func(s mcpwire.Object, always bool)
	gather = func(s mcpwire.Object, always bool) {
		for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
			always := always && (keyword == "$ref" || keyword == "allOf")
			for _, branch := range branches(original, s, keyword) {
				for _, p := range branch.Child("properties") {
					if known := properties.Get(p.Name); known != nil && string(known) != string(p.Value) {
						combinator := map[bool]string{true: "allOf", false: "anyOf"}[always]
						p.Value = mcpwire.Encode(map[string][]json.RawMessage{combinator: {known, p.Value}})
					}
					properties.Set(p.Name, p.Value)
				}
				for _, name := range mcpwire.As[[]string](branch.Get("required")) {
					if always && !slices.Contains(required, name) {
						required = append(required, name)
					}
				}
				gather(branch, always)
			}
		}
	}
	gather(original, true)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		root.Remove(keyword)
	}
	root.Set("properties", spellOut(properties).Raw())
	if len(required) > 0 {
		root.Set("required", mcpwire.Encode(required))
	}
}

// spellOut replaces the schemas true and false: the TypeScript client wants an object for each of a root's properties.
func spellOut(properties mcpwire.Object) mcpwire.Object {
	for i, p := range properties {
		switch string(p.Value) {
		case "true":
			properties[i].Value = json.RawMessage("{}")
		case "false":
			properties[i].Value = json.RawMessage(`{"not":{}}`)
		}
	}
	return properties
}

// mendReferences replaces each reference to a place that the repair has moved with what stood there.
func mendReferences(root, original mcpwire.Object) mcpwire.Object {
	moved := func(s mcpwire.Object) mcpwire.Object {
		if ref := s.Text("$ref"); ref != "" && follow(root, ref) == nil {
			return follow(original, ref)
		}
		return nil
	}
	mended := mcpwire.Split(rewrite(root.Raw(), func(s *mcpwire.Object) {
		target := moved(*s)
		if target == nil {
			return
		}
		s.Remove("$ref")
		target = mcpwire.Split(rewrite(target.Raw(), func(inner *mcpwire.Object) {
			if repairNode(inner); moved(*inner) != nil {
				inner.Remove("$ref")
			}
		}))
		for _, m := range target {
			if s.Get(m.Name) == nil {
				s.Set(m.Name, m.Value)
			}
		}
	}))
	return mended
}

// modernize rewrites the forms of drafts 3 and 4, and of OpenAPI 3.0, that today's JSON Schema forbids.
func modernize(s *mcpwire.Object) {
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch flag, bound := string(s.Get(exclusive)), s.Get(inclusive); {
		case flag == "true" && bound != nil:
			s.Set(exclusive, bound)
			s.Remove(inclusive)
		case flag == "true" || flag == "false":
			s.Remove(exclusive)
		}
	}
	if slices.Contains([]string{"true", "false", "null"}, string(s.Get("required"))) {
		s.Remove("required")
	}
}

// repairNode gives an array its items, and turns a list of types into alternatives.
func repairNode(s *mcpwire.Object) {
	types := typesOf(*s)
	if slices.Contains(types, "array") && s.Get("items") == nil {
		s.Set("items", json.RawMessage("{}"))
	}
	switch {
	case mcpwire.As[[]string](s.Get("type")) == nil:
	case len(types) == 1:
		s.Set("type", mcpwire.Encode(types[0]))
	case len(types) == 0 || s.Get("anyOf") != nil:
		s.Remove("type")
	default:
		var alternatives []json.RawMessage
		for _, t := range types {
			alternative := mcpwire.Object{{Name: "type", Value: mcpwire.Encode(t)}}
			if t == "array" {
				alternative.Set("items", s.Get("items"))
				s.Remove("items")
			}
			alternatives = append(alternatives, alternative.Raw())
		}
		s.Remove("type")
		s.Set("anyOf", mcpwire.Encode(alternatives))
	}
}
