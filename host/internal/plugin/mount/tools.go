package mount

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

const (
	maxPages = 1000
	// maxRounds bounds how often a modern server may ask to be called again with its own state.
	maxRounds = 10
	// progressBacklog reports may wait for a slow listener; later ones are dropped.
	progressBacklog = 1024
)

// Tools implements tool.Conn.
func (c *Conn) Tools(ctx context.Context) (tools []json.RawMessage, err error) {
	err = c.use(ctx, func(s *session) error {
		tools, err = c.list(ctx, s)
		return err
	})
	return tools, err
}

func (c *Conn) list(ctx context.Context, s *session) ([]json.RawMessage, error) {
	var tools []json.RawMessage
	query, size := params{}, 0
	for range maxPages {
		page, err := c.ask(ctx, s, mcp.MethodToolsList, query)
		if err != nil {
			return nil, err
		}
		if page == nil || !isListOrAbsent(page.Get("tools")) {
			return nil, errors.New("the answer to tools/list holds no list of tools")
		}
		if size += len(page.Get("tools")); size > maxReply {
			return nil, errTooLarge
		}
		tools = slices.AppendSeq(tools, mcpwire.Elements(mcpwire.OneLine(page.Get("tools"))))
		if page.Text("nextCursor") == "" {
			c.rememberMirrored(tools)
			return tools, nil
		}
		query = params{"cursor": page.Get("nextCursor")}
	}
	return nil, fmt.Errorf("the server's list of tools has not ended after %d pages", maxPages)
}

func (c *Conn) rememberMirrored(tools []json.RawMessage) {
	mirrored := map[string]*mcp.Tool{}
	for _, t := range tools {
		if bytes.Contains(t, []byte("x-mcp-header")) {
			fields := mcpwire.Split(t)
			if t := (&mcp.Tool{RawInputSchema: fields.Get("inputSchema")}); mcp.ValidateParamHeaderAnnotations(t) == nil {
				mirrored[fields.Text("name")] = t
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mirrored = mirrored
}

// mirror adds the headers in which a modern HTTP server wants a call's name and marked arguments repeated.
func (c *Conn) mirror(ctx context.Context, s *session, req transport.JSONRPCRequest, name string) error {
	c.mu.Lock()
	t, listed := c.mirrored[name], c.mirrored != nil
	c.mu.Unlock()
	if !listed {
		if _, err := c.list(ctx, s); err != nil {
			return err
		}
		return c.mirror(ctx, s, req, name)
	}
	encoded, _ := mcp.EncodeHeaderValue(name)
	req.Header.Set(mcp.HeaderName, encoded)
	if t != nil {
		for header, value := range mcp.GenerateParamHeaders(t, mcpwire.Encode(req.Params)) {
			req.Header.Set(header, value)
		}
	}
	return nil
}

// Call implements tool.Conn. MCP lets a server drop a cancelled call without a word,
// so ErrAbandoned does not prove that it is still at work.
func (c *Conn) Call(ctx context.Context, abandon <-chan struct{}, call tool.Call) (*tool.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	meta, _ := mcpwire.ParseObject(call.Meta)
	meta = mcpwire.Split(mcpwire.ForwardedMeta(meta))
	// Whatever a client has put there is not the host's word.
	meta.Remove(wire.ConfigMeta, wire.CallerMeta)
	if call.Origin != (tool.Origin{}) {
		meta.Set(wire.CallerMeta, mcpwire.Encode(call.Origin))
	}
	if len(c.config) > 0 {
		meta.Set(wire.ConfigMeta, mcpwire.OneLine(c.config))
	}
	if call.Progress != nil {
		token, finish := c.listen(call.Progress)
		defer finish()
		meta.Set(mcpwire.ProgressToken, mcpwire.Encode(token))
	}
	given := params{"name": call.Name, "arguments": call.Arguments}
	if len(call.Arguments) == 0 {
		given["arguments"] = params{}
	}
	for range maxRounds {
		var raw json.RawMessage
		err := c.use(ctx, func(s *session) (err error) {
			raw, err = c.callOnce(ctx, abandon, s, c.newRequest(s, mcp.MethodToolsCall, given, meta), call.Name)
			return err
		})
		if r, ok := err.(*refusal); ok { //nolint:errorlint // a wrapped one refused another request than the call
			return r.result(), nil
		}
		if err != nil {
			return nil, err
		}
		fields := mcpwire.Split(mcpwire.OneLine(raw))
		if fields.Text("resultType") != "input_required" {
			return result(fields), nil
		}
		if len(fields.Child("inputRequests")) > 0 || mcpwire.Absent(fields.Get("requestState")) {
			return tool.Failuref("the tool asks for input from a user, a model or a list of roots, which this host does not offer; give it what it needs as arguments"), nil
		}
		given["requestState"] = fields.Get("requestState")
	}
	return tool.Failuref("the server put the call off %d times; try again later", maxRounds), nil
}

func (c *Conn) callOnce(ctx context.Context, abandon <-chan struct{}, s *session, req transport.JSONRPCRequest, name string) (json.RawMessage, error) {
	if s.modern && c.redial != nil {
		if err := c.mirror(ctx, s, req, name); err != nil {
			return nil, err
		}
	}
	raw, err := c.send(ctx, s, req)
	if err == nil || ctx.Err() == nil {
		return raw, err
	}
	patience, cancel := context.WithCancel(c.life)
	stopped := make(chan error, 1)
	go func() { stopped <- s.link.stop(patience, req.ID) }()
	select {
	case err = <-stopped:
		cancel()
		if err == nil || c.Err() != nil {
			return nil, ctx.Err()
		}
	case <-abandon:
		// A caller with no patience at all must not keep the cancellation from being sent.
		time.AfterFunc(goodbye, cancel)
	}
	return nil, tool.ErrAbandoned
}

// listen passes progress on from a goroutine of its own, so that one slow listener holds up
// no other call. finish returns when everything heard so far has been passed on.
func (c *Conn) listen(report func(tool.Progress)) (token int64, finish func()) {
	token = c.lastID.Add(1)
	reports, done := make(chan tool.Progress, progressBacklog), make(chan struct{})
	go func() {
		defer close(done)
		for p := range reports {
			report(p)
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[token] = reports
	return token, func() {
		c.mu.Lock()
		delete(c.listeners, token)
		c.mu.Unlock()
		close(reports)
		<-done
	}
}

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
	// resultType, like a part of _meta, describes the hop between the host and the server.
	fields.Remove("content", "structuredContent", "isError", "resultType")
	for _, m := range fields {
		if m.Name == "_meta" {
			m.Value = mcpwire.ForwardedMeta(mcpwire.Split(m.Value))
		}
		if m.Value == nil {
			continue
		}
		if r.Extra == nil {
			r.Extra = map[string]json.RawMessage{}
		}
		r.Extra[m.Name] = m.Value
	}
	return r
}

func (r *refusal) result() *tool.Result {
	if r.Data == nil {
		return tool.Failure(r)
	}
	return tool.Failuref("%v\n%s", r, mcpwire.Encode(r.Data))
}
