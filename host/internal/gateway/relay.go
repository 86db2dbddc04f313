package gateway

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	subscribe   mcp.MCPMethod = "resources/subscribe"
	unsubscribe mcp.MCPMethod = "resources/unsubscribe"
)

// goesToPlugins reports whether a plugin answers the request.
func (m *message) goesToPlugins() bool {
	switch m.method {
	case mcp.MethodToolsCall, mcp.MethodResourcesRead, mcp.MethodPromptsGet, mcp.MethodCompletionComplete:
		return true
	case subscribe, unsubscribe:
		return !m.stateless()
	}
	_, isList := tool.ListOf(m.method)
	return isList
}

// relay serves such a request.
func (g *Gateway) relay(ctx context.Context, c *client, caller router.Caller, m *message, out *outbox) *reply {
	request := router.Request{Meta: mcpwire.ForwardedMeta(m.meta)}
	if m.method == mcp.MethodToolsCall {
		if request.Name, request.Arguments = m.params.Text("name"), m.params.Get("arguments"); request.Name == "" {
			return refuse(m.id, mcp.INVALID_PARAMS, "tools/call needs the tool's name as a string in params.name")
		}
		if mcpwire.Absent(request.Arguments) {
			request.Arguments = json.RawMessage("{}")
		}
	} else {
		params := slices.Clone(m.params)
		params.Remove("_meta", "inputResponses", "requestState", "task")
		request.Method, request.Arguments = m.method, params.Raw()
	}
	if token := m.meta.Get(mcpwire.ProgressToken); mcpwire.IsID(token) {
		request.Progress = func(p tool.Progress) { reportProgress(out.offer, token, p) }
	}

	switch _, isList := tool.ListOf(m.method); {
	case isList && m.params.Text("cursor") != "":
		return refuse(m.id, mcp.INVALID_PARAMS, "the list has one page; ask without a cursor")
	case isList:
	case m.stateless():
		return g.callStateless(ctx, caller, m, request, out)
	case m.method == mcp.MethodToolsCall && m.params.Child("task") != nil && c.spoken() == mcp.LATEST_LEGACY_PROTOCOL_VERSION:
		return g.startTask(c, caller, m, request)
	default:
		caller.Client = c.peer(out)
	}
	return g.render(m, c.spoken(), g.router.Call(ctx, caller, request))
}

// render writes the router's result for a client of a revision, which is empty if it is not known.
func (g *Gateway) render(m *message, revision string, outcome *tool.Result) *reply {
	if m.method == mcp.MethodToolsCall {
		return g.toolReply(m, revision, outcome)
	}
	if outcome.Fault != nil {
		return faultReply(m, *outcome.Fault)
	}
	members, err := resultMembers(outcome)
	if text, _ := outcome.Split(); outcome.IsError {
		return refuse(m.id, mcp.INTERNAL_ERROR, "%s", text)
	} else if err != nil {
		return refuse(m.id, mcp.INTERNAL_ERROR, "the plugin sent a broken result: %v", err)
	}
	if messages := members.Get("messages"); messages != nil {
		members.Set("messages", adaptMessages(messages, revision))
	}
	if _, isList := tool.ListOf(m.method); m.stateless() && (isList || m.method == mcp.MethodResourcesRead) {
		members.Set("cacheScope", mcpwire.Encode(mcp.CacheScopePrivate))
		if members.Get("ttlMs") == nil {
			members.Set("ttlMs", json.RawMessage("0"))
		}
	}
	return g.result(m, members)
}

func faultReply(m *message, fault tool.Fault) *reply {
	details := mcp.JSONRPCErrorDetails{Code: fault.Code, Message: fault.Message}
	if fault.Data != nil {
		details.Data = fault.Data
	}
	if m.stateless() && fault.Code == mcp.RESOURCE_NOT_FOUND {
		details.Code = mcp.INVALID_PARAMS
	}
	return newError(m.id, details)
}

// introduce adds the instructions of the caller's plugins to the answer to initialize or server/discover.
func (g *Gateway) introduce(caller router.Caller, m *message, answer json.RawMessage) json.RawMessage {
	members := mcpwire.Split(answer)
	if more := g.router.Instructions(caller); more != "" {
		members.Set("instructions", mcpwire.Encode(instructions+"\n\n"+more))
	}
	if m.stateless() {
		members.Set("cacheScope", mcpwire.Encode(mcp.CacheScopePrivate))
	}
	if members.Text("protocolVersion") == mcp.LATEST_LEGACY_PROTOCOL_VERSION {
		capabilities := members.Child("capabilities")
		capabilities.Set("tasks", json.RawMessage(`{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`))
		members.Set("capabilities", capabilities.Raw())
	}
	return members.Raw()
}
