package tool

import (
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// List is one of the lists that an MCP server has beside that of its tools.
type List struct {
	Method     mcp.MCPMethod
	Member     string // of the result
	Key        string // the member that names an item
	Capability string
}

// The lists.
var (
	Resources = List{mcp.MethodResourcesList, "resources", "uri", "resources"}
	Templates = List{mcp.MethodResourcesTemplatesList, "resourceTemplates", "uriTemplate", "resources"}
	Prompts   = List{mcp.MethodPromptsList, "prompts", "name", "prompts"}
)

// Lists returns all three.
func Lists() []List { return []List{Resources, Templates, Prompts} }

// ListOf returns the list that a method asks for, if it asks for one.
func ListOf(method mcp.MCPMethod) (List, bool) {
	for _, l := range Lists() {
		if l.Method == method {
			return l, true
		}
	}
	return List{}, false
}

// KeyOf returns the URI, template or name of an item.
func (l List) KeyOf(item json.RawMessage) string { return mcpwire.Split(item).Text(l.Key) }

// Offer is what a server has beside its tools. It does not change.
type Offer struct {
	Instructions string
	Capabilities mcpwire.Object
	Items        map[List][]json.RawMessage
	Warnings     []string
}

// Has reports whether the server has declared a capability.
func (o Offer) Has(capability string) bool { return !mcpwire.Absent(o.Capabilities.Get(capability)) }
