package mount

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/version"
)

// session is a link after the handshake.
type session struct {
	link   link
	modern bool // the revision without initialize, where each request introduces its sender
	users  sync.WaitGroup
}

// params are the members of a request or of an answer, for encoding/json to write.
type params = map[string]any

// refusal is a server's JSON-RPC error.
type refusal struct{ mcp.JSONRPCErrorDetails }

func (r *refusal) Error() string { return fmt.Sprintf("MCP error %d: %s", r.Code, r.Message) }

func identity() json.RawMessage {
	return mcpwire.Encode(mcp.Implementation{Name: "deskhost", Version: version.Number})
}

// initialize opens a session of a revision up to 2025-11-25. It comes before discover because
// servers of both eras answer it, while an old one may ignore an unknown method or die of it.
// No capability is declared: the host has no model, user or directories to lend.
func (c *Conn) initialize(ctx context.Context, l link) (*session, error) {
	s := &session{link: l}
	result, err := c.ask(ctx, s, mcp.MethodInitialize, params{
		"protocolVersion": mcp.LATEST_LEGACY_PROTOCOL_VERSION, "capabilities": params{}, "clientInfo": identity(),
	})
	if err != nil {
		return nil, err
	}
	revision := result.Text("protocolVersion")
	if revision == "" {
		return nil, errors.New("the answer to initialize names no protocol version; is this an MCP server?")
	}
	if mcp.IsModernProtocol(revision) {
		return nil, &refusal{mcp.JSONRPCErrorDetails{Code: mcp.UNSUPPORTED_PROTOCOL_VERSION, Message: "the server wants protocol version " + revision}}
	}
	l.speak(mcp.NegotiateLegacyVersion(revision))
	return s, l.notify(ctx, notification("notifications/initialized", nil))
}

// discover opens a session of revision 2026-07-28.
func (c *Conn) discover(ctx context.Context, l link) (*session, error) {
	s := &session{link: l, modern: true}
	l.speak(mcp.ProtocolVersion20260728)
	result, err := c.ask(ctx, s, mcp.MethodServerDiscover, params{})
	if err != nil {
		return nil, err
	}
	revisions := mcpwire.As[[]string](result.Get("supportedVersions"))
	if !slices.Contains(revisions, mcp.ProtocolVersion20260728) {
		return nil, fmt.Errorf("the server speaks only the protocol versions %q", revisions)
	}
	if string(result.Child("capabilities").Child("tools").Get("listChanged")) == "true" {
		go c.subscribe(s)
	}
	return s, nil
}

// subscribe holds open the request on which a modern server announces changes.
func (c *Conn) subscribe(s *session) {
	filter := mcp.SubscriptionFilter{ToolsListChanged: true}
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		_, err := c.ask(c.life, s, mcp.MethodSubscriptionsListen, params{"notifications": filter})
		if _, refused := errors.AsType[*refusal](err); refused || errors.Is(err, errSessionGone) {
			return
		}
		select {
		case <-time.After(pause):
			c.toolsChanged() // a change in the gap went unheard
		case <-c.life.Done():
			return
		}
	}
}

// ask sends a request that does no harm if it runs on after ctx has ended.
func (c *Conn) ask(ctx context.Context, s *session, method mcp.MCPMethod, given params) (mcpwire.Object, error) {
	req := c.newRequest(s, method, given, nil)
	result, err := c.send(ctx, s, req)
	if err != nil && ctx.Err() != nil {
		_ = s.link.stop(ctx, req.ID)
		return nil, fmt.Errorf("the server did not answer %s: %w", method, context.Cause(ctx))
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		r.Message = c.hide(r.Message)
		return nil, fmt.Errorf("the server refused %s: %w", method, r)
	}
	return mcpwire.Split(result), err
}

func (c *Conn) newRequest(s *session, method mcp.MCPMethod, given params, meta mcpwire.Object) transport.JSONRPCRequest {
	req := transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: c.nextID(), Method: string(method), Params: given}
	if s.modern {
		meta = slices.Clone(meta)
		meta.Set(mcp.MetaKeyProtocolVersion, mcpwire.Encode(mcp.ProtocolVersion20260728))
		meta.Set(mcp.MetaKeyClientCapabilities, mcpwire.Encode(params{}))
		meta.Set(mcp.MetaKeyClientInfo, identity())
		req.Header = http.Header{mcp.HeaderMethod: {req.Method}}
	}
	if len(meta) > 0 {
		given["_meta"] = meta
	}
	return req
}

// send returns a request's result, which is valid JSON. A JSON-RPC error is a *refusal.
func (c *Conn) send(ctx context.Context, s *session, req transport.JSONRPCRequest) (json.RawMessage, error) {
	ctx, cancel := within(ctx, c.life)
	defer cancel()
	resp, err := s.link.request(ctx, req)
	switch {
	case err != nil && c.Err() != nil:
		return nil, c.Err()
	case err != nil:
		return nil, err
	case resp.Error != nil:
		return nil, &refusal{*resp.Error}
	}
	return resp.Result, nil
}

func notification(method string, given params) mcp.JSONRPCNotification {
	return mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{
		Method: method, Params: mcp.NotificationParams{AdditionalFields: given},
	}}
}

func cancellation(id mcp.RequestId) mcp.JSONRPCNotification {
	return notification("notifications/cancelled", params{"requestId": id, "reason": "the caller stopped waiting"})
}

// heard takes a server's notification. It never blocks, since answers are read behind it.
// Log messages are dropped: servers put arguments in them.
func (c *Conn) heard(n mcp.JSONRPCNotification) {
	switch fields := n.Params.AdditionalFields; n.Method {
	case string(mcp.MethodNotificationToolsListChanged):
		c.toolsChanged()
	case "notifications/progress":
		var p tool.Progress
		p.Progress, _ = fields["progress"].(float64)
		p.Total, _ = fields["total"].(float64)
		p.Message, _ = fields["message"].(string)
		token, _ := fields["progressToken"].(float64)
		c.mu.Lock()
		defer c.mu.Unlock()
		select {
		case c.listeners[int64(token)] <- p:
		default:
		}
	}
}

// answer replies to a server's request. Its id goes back exactly as it came.
func answer(id json.RawMessage, method string) json.RawMessage {
	response := params{"jsonrpc": mcp.JSONRPC_VERSION, "id": id}
	switch mcp.MCPMethod(method) {
	case mcp.MethodPing:
		response["result"] = json.RawMessage(`{}`)
	case mcp.MethodListRoots:
		response["result"] = json.RawMessage(`{"roots":[]}`)
	default:
		response["error"] = mcp.JSONRPCErrorDetails{Code: mcp.METHOD_NOT_FOUND, Message: "this client does not offer " + method}
	}
	return mcpwire.Encode(response)
}
