package tool

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// Client is the MCP client on whose behalf a request runs, as far as a mounted server can reach it.
// Its functions may be called after the request has ended.
type Client struct {
	// Identity is equal for the requests of one connection.
	Identity any
	// Connected ends when the client has gone.
	Connected context.Context
	// Capabilities are those of sampling, elicitation and roots that it has declared.
	Capabilities mcpwire.Object
	// LogLevel is empty unless it has asked for log messages.
	LogLevel string
	// Ask puts requests to it, each with a method and params, and returns their results under the same names.
	Ask func(ctx context.Context, questions mcpwire.Object) (answers mcpwire.Object, err error)
	// Tell sends it a notification, without waiting.
	Tell func(method mcp.MCPMethod, params mcpwire.Object)
	// FollowRoots calls changed, once for each key, when its roots next change. It is nil for a client that cannot say.
	FollowRoots func(key any, changed func())
}

// Offers reports whether the client has declared what a request needs. A nil client offers nothing.
func (c *Client) Offers(question mcpwire.Object) bool {
	if c == nil {
		return false
	}
	params := question.Child("params")
	switch mcp.MCPMethod(question.Text("method")) {
	case mcp.MethodListRoots:
		return c.Capabilities.Get("roots") != nil
	case mcp.MethodSamplingCreateMessage:
		return c.Capabilities.Get("sampling") != nil && (mcpwire.Absent(params.Get("tools")) || c.Capabilities.Child("sampling").Get("tools") != nil)
	case mcp.MethodElicitationCreate:
		modes := c.Capabilities.Child("elicitation")
		if params.Text("mode") == "url" {
			return modes.Get("url") != nil
		}
		return c.Capabilities.Get("elicitation") != nil && (modes.Get("form") != nil || modes.Get("url") == nil)
	}
	return false
}

// Fault is a JSON-RPC error, as a server or a client sent it.
type Fault struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (f *Fault) Error() string { return fmt.Sprintf("MCP error %d: %s", f.Code, f.Message) }

// Result returns an error result that holds the fault, and says it in words.
func (f *Fault) Result() *Result {
	r := Failure(f)
	if r.Fault = f; f.Data != nil {
		r.Content[0].Text += "\n" + string(f.Data)
	}
	return r
}
