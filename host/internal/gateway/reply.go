package gateway

import (
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// reply is the frame that answers a request.
type reply struct {
	mcpwire.Frame
	code int // the JSON-RPC error, or 0
}

// newResult starts a reply. The caller adds the result and a closing brace.
func newResult(id json.RawMessage) *reply {
	r := new(reply)
	r.AddString(`{"jsonrpc":"2.0","id":`)
	r.Add(id)
	r.AddString(`,"result":`)
	return r
}

func newError(id json.RawMessage, details mcp.JSONRPCErrorDetails) *reply {
	if id == nil {
		id = json.RawMessage("null")
	}
	r := &reply{code: details.Code}
	r.Add(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, mcpwire.Encode(details)))
	return r
}

func refuse(id json.RawMessage, code int, format string, args ...any) *reply {
	return newError(id, mcp.JSONRPCErrorDetails{Code: code, Message: fmt.Sprintf(format, args...)})
}

func notification(method mcp.MCPMethod, params mcpwire.Object) *mcpwire.Frame {
	f := new(mcpwire.Frame)
	f.Add(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"%s","params":%s}`, method, params.Raw()))
	return f
}

func result(id json.RawMessage, members mcpwire.Object) *reply {
	r := newResult(id)
	r.Add(members.Raw())
	r.AddString("}")
	return r
}

// result is the reply to m with these members, and with those that a stateless one must have.
func (g *Gateway) result(m *message, members mcpwire.Object) *reply {
	return result(m.id, g.completed(m, members))
}

func (g *Gateway) completed(m *message, members mcpwire.Object) mcpwire.Object {
	if m.stateless() {
		meta := members.Child("_meta")
		meta.Set(mcp.MetaKeyServerInfo, g.info)
		members.Set("_meta", meta.Sorted().Raw())
		if members.Get("resultType") == nil {
			members.Set("resultType", mcpwire.Encode(mcp.ResultTypeComplete))
		}
	}
	return members.Sorted()
}
