package mount

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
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

	offer   tool.Offer  // without items
	verbose atomic.Bool // it has been asked for log messages
	streams sync.Map    // by URI, what ends a subscription to a modern server
}

// params are the members of a request or of an answer, for encoding/json to write.
type params = map[string]any

func identity() json.RawMessage {
	return mcpwire.Encode(mcp.Implementation{Name: "deskhost", Version: version.Number})
}

// initialize opens a session of a revision up to 2025-11-25. It comes before discover because
// servers of both eras answer it, while an old one may ignore an unknown method or die of it.
// A server of both eras also keeps a session only this way, which scope = "session" counts on.
func (c *Conn) initialize(ctx context.Context, l link) (*session, error) {
	s := &session{link: l}
	result, err := c.ask(ctx, s, mcp.MethodInitialize, params{
		"protocolVersion": mcp.LATEST_LEGACY_PROTOCOL_VERSION, "capabilities": c.declared, "clientInfo": identity(),
	})
	if err != nil {
		return nil, err
	}
	revision := result.Text("protocolVersion")
	if revision == "" {
		return nil, errors.New("the answer to initialize names no protocol version; is this an MCP server?")
	}
	if mcp.IsModernProtocol(revision) {
		return nil, &tool.Fault{Code: mcp.UNSUPPORTED_PROTOCOL_VERSION, Message: "the server wants protocol version " + revision}
	}
	l.speak(mcp.NegotiateLegacyVersion(revision))
	if err := l.notify(ctx, notification("notifications/initialized", nil)); err != nil {
		return nil, err
	}
	if first := c.first; first.Offers(mcpwire.Object{{Name: "method", Value: mcpwire.Encode(mcp.MethodListRoots)}}) {
		c.awaitRoots(ctx, s)
	}
	return c.greeted(ctx, s, result), nil
}

// greeted finishes a session from the server's introduction.
func (c *Conn) greeted(ctx context.Context, s *session, introduction mcpwire.Object) *session {
	s.offer = tool.Offer{Instructions: introduction.Text("instructions"), Capabilities: introduction.Child("capabilities")}
	c.watchers.renew(ctx, c, s)
	return s
}

// allCapabilities are declared for a server that any client may come to.
func allCapabilities() mcpwire.Object {
	return mcpwire.Split([]byte(`{"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}},"roots":{"listChanged":true}}`))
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
	changes := func(list string) bool {
		return mcpwire.As[bool](result.Child("capabilities").Child(list).Get("listChanged"))
	}
	filter := mcp.SubscriptionFilter{ToolsListChanged: changes("tools"), ResourcesListChanged: changes("resources"), PromptsListChanged: changes("prompts")}
	if !filter.IsEmpty() {
		go c.holdOpen(c.life, s, filter)
	}
	return c.greeted(ctx, s, result), nil
}

// holdOpen keeps up a request on which a modern server announces changes.
func (c *Conn) holdOpen(ctx context.Context, s *session, filter mcp.SubscriptionFilter) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		_, err := c.ask(ctx, s, mcp.MethodSubscriptionsListen, params{"notifications": filter})
		if _, refused := errors.AsType[*tool.Fault](err); refused || errors.Is(err, errSessionGone) {
			return
		}
		select {
		case <-time.After(pause):
			c.listsChanged() // a change in the gap went unheard
		case <-ctx.Done():
			return
		}
	}
}

// ask sends a request that does no harm if it runs on after ctx has ended.
func (c *Conn) ask(ctx context.Context, s *session, method mcp.MCPMethod, given params) (mcpwire.Object, error) {
	req := c.newRequest(s, method, given, nil, &tool.Client{Capabilities: c.declared})
	result, err := c.send(ctx, s, req)
	if err != nil && ctx.Err() != nil {
		if method == mcp.MethodSubscriptionsListen { // it would run for ever
			patience, cancel := context.WithTimeout(c.life, goodbye)
			defer cancel()
			_ = s.link.stop(patience, req.ID)
		}
		_ = s.link.stop(ctx, req.ID)
		return nil, fmt.Errorf("the server did not answer %s: %w", method, context.Cause(ctx))
	}
	if r, ok := errors.AsType[*tool.Fault](err); ok {
		r.Message = c.hide(r.Message)
		return nil, fmt.Errorf("the server refused %s: %w", method, r)
	}
	return mcpwire.Split(result), err
}

func (c *Conn) newRequest(s *session, method mcp.MCPMethod, given params, meta mcpwire.Object, client *tool.Client) transport.JSONRPCRequest {
	req := transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: c.nextID(), Method: string(method), Params: given}
	req.Header = http.Header{mcp.HeaderMethod: {req.Method}}
	if s.modern {
		meta = slices.Clone(meta)
		meta.Set(mcp.MetaKeyProtocolVersion, mcpwire.Encode(mcp.ProtocolVersion20260728))
		meta.Set(mcp.MetaKeyClientCapabilities, mcpwire.Encode(params{}))
		if client != nil {
			meta.Set(mcp.MetaKeyClientCapabilities, client.Capabilities.Raw())
		}
		if client != nil && client.LogLevel != "" {
			meta.Set(mcp.MetaKeyLogLevel, mcpwire.Encode(client.LogLevel))
		}
		meta.Set(mcp.MetaKeyClientInfo, identity())
	}
	if len(meta) > 0 {
		given["_meta"] = meta
	}
	return req
}

// send returns a request's result, which is valid JSON. A JSON-RPC error is a *tool.Fault.
func (c *Conn) send(ctx context.Context, s *session, req transport.JSONRPCRequest) (json.RawMessage, error) {
	ctx, cancel := within(ctx, c.life)
	defer cancel()
	resp, err := s.link.request(ctx, req)
	switch {
	case err != nil && c.Err() != nil, errors.Is(c.Err(), errClosed): // an answer after Close is only to its cancellation
		return nil, c.Err()
	case err != nil:
		return nil, err
	case resp.Error != nil:
		fault := &tool.Fault{Code: resp.Error.Code, Message: resp.Error.Message}
		if resp.Error.Data != nil {
			fault.Data = mcpwire.Encode(resp.Error.Data)
		}
		return nil, fault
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
