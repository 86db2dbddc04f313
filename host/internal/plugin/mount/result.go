package mount

import (
	"encoding/json"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func isListOrAbsent(value json.RawMessage) bool {
	return mcpwire.IsArray(value) || mcpwire.Absent(value)
}

func result(fields mcpwire.Object) *tool.Result {
	const malformed = "the server answered with something other than a tool's result; the call may have taken effect"
	if fields == nil || !isListOrAbsent(fields.Get("content")) {
		return tool.Failuref(malformed)
	}
	r := &tool.Result{IsError: string(fields.Get("isError")) == "true"}
	for block := range mcpwire.Elements(fields.Get("content")) {
		if !mcpwire.IsObject(block) {
			return tool.Failuref(malformed)
		}
		r.Content = append(r.Content, tool.Content{Raw: block})
	}
	if !mcpwire.Absent(fields.Get("structuredContent")) {
		r.Structured = fields.Get("structuredContent")
	}
	fields.Remove("content", "structuredContent", "isError")
	r.Extra = members(fields)
	return r
}

// members leaves out resultType and that part of _meta which describes the hop between the host and the server.
func members(fields mcpwire.Object) (kept map[string]json.RawMessage) {
	for _, m := range fields {
		if m.Name == "_meta" {
			m.Value = mcpwire.ForwardedMeta(mcpwire.Split(m.Value))
		}
		if m.Value == nil || m.Name == "resultType" {
			continue
		}
		if kept == nil {
			kept = map[string]json.RawMessage{}
		}
		kept[m.Name] = m.Value
	}
	return kept
}
