// Package gateway is the MCP front door: it serves the router's tools, resources and prompts over
// streamable HTTP and stdio, to every protocol revision that mcp-go knows.
//
// mcp-go answers the lifecycle (initialize, ping, server/discover, methods that the host does
// not offer) and supplies the revisions, the types and the header rules. What goes to plugins and
// the two transports are written here; tools.go, http.go and stdio.go each say why.
package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/hashicorp/go-hclog"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/version"
)

const (
	serverName   = "deskhost"
	instructions = "Tools named data_collection__* observe, and tools named action__* change things. " +
		"Calls share one session, and so one desktop, unless you pass a session_id of your choice. " +
		"Tools can be added while you work: list_tools shows the current ones, and run_commands calls any of them, or several in a row."
)

// Router is what the gateway needs of router.Router.
type Router interface {
	Listing(router.Caller) ([]json.RawMessage, error)
	Check(router.Caller) error
	Call(context.Context, router.Caller, router.Request) *tool.Result
	Release(router.Caller)
	OnChange(func()) (stop func())
	OnOfferChange(func()) (stop func())
	Instructions(router.Caller) string
}

// Gateway serves one router. It is an http.Handler for /mcp and the paths below it.
type Gateway struct {
	router    Router
	guard     *access.Guard
	log       hclog.Logger
	lifecycle *server.MCPServer
	info      []byte // the serverInfo of a stateless result
	handler   http.Handler
	sessions  *sessionTable
	budget    *budget
	shelf     shelf
	bindings  bindingCache
	unwatch   func()

	closed context.Context // ends with Close
	close  context.CancelFunc
}

// New returns a gateway to r. The guard may be nil if only stdio is served.
func New(r Router, guard *access.Guard, log hclog.Logger) *Gateway {
	// All is declared whatever the plugins have now, since a reload may bring others.
	lifecycle := server.NewMCPServer(serverName, version.Number, server.WithInstructions(instructions), server.WithToolCapabilities(true),
		server.WithResourceCapabilities(true, true), server.WithPromptCapabilities(true), server.WithCompletions(), server.WithLogging())
	g := &Gateway{
		router:    r,
		guard:     guard,
		log:       log,
		lifecycle: lifecycle,
		info:      mcpwire.Encode(mcp.Implementation{Name: serverName, Version: version.Number}),
		sessions:  newSessionTable(r),
		budget:    newBudget(),
	}
	g.handler = guard.SameSite(http.HandlerFunc(g.route))
	g.unwatch = r.OnChange(g.bindings.forget)
	g.closed, g.close = context.WithCancel(context.Background())
	return g
}

// Close ends the notification streams, which would otherwise hold an http.Server open for ever,
// and admits no new transport session. Running calls go on.
func (g *Gateway) Close() {
	g.close()
	g.unwatch()
	g.sessions.close()
}

// answer serves one request, and returns nil if none is due. Messages that precede the answer go to out.
func (g *Gateway) answer(ctx context.Context, c *client, caller router.Caller, m *message, out *outbox) *reply {
	if m.stateless() {
		if refusal := m.checkStateless(); refusal != nil {
			return refusal
		}
	}
	switch {
	case m.goesToPlugins():
		return g.relay(ctx, c, caller, m, out)
	case m.method == mcp.MethodToolsList:
		return g.listTools(caller, m)
	case m.method == mcp.MethodSubscriptionsListen && m.stateless():
		return g.listen(ctx, caller, m, out)
	case m.stateless():
	case m.method == mcp.MethodSetLogLevel:
		return c.setLevel(m)
	case slices.Contains([]mcp.MCPMethod{mcp.MethodTasksList, mcp.MethodTasksGet, mcp.MethodTasksCancel, mcp.MethodTasksResult}, m.method):
		return g.serveTasks(ctx, c, caller.Owner, m, out)
	}
	switch response := g.lifecycle.HandleMessage(ctx, m.raw).(type) {
	case mcp.JSONRPCResponse:
		r, answer := newResult(m.id), mcpwire.Encode(response.Result)
		if m.method == mcp.MethodInitialize || m.method == mcp.MethodServerDiscover {
			answer = g.introduce(caller, m, answer)
		}
		r.Add(answer)
		r.AddString("}")
		return r
	case mcp.JSONRPCError:
		return newError(m.id, response.Error)
	}
	return refuse(m.id, mcp.INVALID_REQUEST, "a message is either a request or a response")
}
