package mount

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// rememberMirrored returns the tools without those whose arguments cannot be put into headers as they ask.
func (c *Conn) rememberMirrored(tools []json.RawMessage) []json.RawMessage {
	mirrored, excluded := map[string]*mcp.Tool{}, []string{}
	tools = slices.DeleteFunc(tools, func(raw json.RawMessage) bool {
		if !bytes.Contains(raw, []byte("x-mcp-header")) {
			return false
		}
		fields := mcpwire.Split(raw)
		t := &mcp.Tool{RawInputSchema: fields.Get("inputSchema")}
		if mcp.ValidateParamHeaderAnnotations(t) != nil {
			excluded = append(excluded, fmt.Sprintf("left out: tool %.100q has an invalid x-mcp-header", fields.Text("name")))
			return true
		}
		mirrored[fields.Text("name")] = t
		return false
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mirrored, c.excluded = mirrored, excluded
	return tools
}

// mirror adds the headers in which a modern HTTP server wants a call's name and marked arguments repeated.
func (c *Conn) mirror(ctx context.Context, s *session, req transport.JSONRPCRequest, name string) error {
	c.mu.Lock()
	t, listed := c.mirrored[name], c.mirrored != nil
	c.mu.Unlock()
	if req.Method != string(mcp.MethodToolsCall) {
		t = nil
	} else if !listed {
		if _, err := c.tools(ctx, s); err != nil {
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
