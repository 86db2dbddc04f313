package model

import (
	"encoding/json"
	"slices"
)

// computerVersions are those of Anthropic's computer tool, newest first. A model takes one of them, or none.
var computerVersions = []struct{ kind, beta string }{
	{"computer_toolset_20260801", ""},
	{"computer_20251124", "computer-use-2025-11-24"},
	{"computer_20250124", "computer-use-2025-01-24"},
}

// nativeName is the name of the older tools, and of the toolset.
const nativeName = "computer"

// offerComputer adds the computer tool to a request in one of those versions, or past their end as any other tool.
func (req *messagesRequest) offerComputer(t Tool, version int) {
	switch {
	case version == 0:
		req.Tools = append(req.Tools, messagesTool{Type: computerVersions[0].kind})
	case version < len(computerVersions):
		v := computerVersions[version]
		req.Tools = append(req.Tools, messagesTool{Type: v.kind, Name: nativeName, Width: t.Screen.X, Height: t.Screen.Y})
		req.betas = append(req.betas, v.beta)
	default:
		req.Tools = append(req.Tools, messagesTool{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
	}
}

// toComputer makes a call of the maker's computer tool one of ours. A toolset has a tool for each action.
func (call *Call) toComputer(toolset string, c *Conversation) {
	ours := c.computer()
	isOwnName := slices.ContainsFunc(c.Tools, func(t Tool) bool { return t.Name == call.Name })
	if ours == nil || toolset != nativeName && (call.Name != nativeName || isOwnName) {
		return
	}
	if toolset != "" {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(call.Arguments, &members) // an object, as addCall has seen to
		members["action"], _ = json.Marshal(call.Name)
		call.Arguments, _ = json.Marshal(members)
	}
	call.Name = ours.Name
}
