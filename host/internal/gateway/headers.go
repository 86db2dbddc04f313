package gateway

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
)

// checkHeaders refuses an unknown revision, and a stateless request whose headers disagree with
// its body: a proxy in front may have decided by the headers.
func (g *Gateway) checkHeaders(h http.Header, caller router.Caller, m *message) *reply {
	version := h.Get(mcp.HeaderProtocolVersion)
	if !m.stateless() && !mcp.IsModernProtocol(version) {
		if version != "" && m.method != mcp.MethodInitialize && !mcp.IsValidProtocolVersion(version) {
			return unsupportedVersion(m.id, version)
		}
		return nil
	}
	switch {
	case !m.isRequest():
		return nil
	case m.version == "" && !mcp.IsValidProtocolVersion(version):
		return unsupportedVersion(m.id, version)
	case m.version == "":
		return refuse(m.id, mcp.INVALID_PARAMS, "_meta needs the revision in %s", mcp.MetaKeyProtocolVersion)
	case m.version != version:
		return refuse(m.id, mcp.HEADER_MISMATCH, "the header %s must repeat the revision in _meta", mcp.HeaderProtocolVersion)
	}
	if refusal := m.checkStateless(); refusal != nil {
		return refusal
	}
	name := m.params.Text("name")
	if m.method == mcp.MethodResourcesRead {
		name = m.params.Text("uri")
	}
	err := mcp.ValidateStandardHeadersFunc(h.Get, version, m.method, func() (string, bool) { return name, true })
	if err == nil && m.method == mcp.MethodToolsCall {
		if bindings := g.bindings.of(g.router, caller)[name]; bindings != nil {
			lookup := func(header string) (string, bool) { return h.Get(header), h.Values(header) != nil }
			err = mcp.ValidateParamHeadersWithBindings(lookup, bindings, m.params.Raw())
		}
	}
	if err != nil {
		return refuse(m.id, mcp.HEADER_MISMATCH, "%v", err)
	}
	return nil
}

// bindings tell, by listed name, which arguments a tool wants repeated in headers (x-mcp-header).
type bindings map[string][]mcp.ParamHeaderBinding

// bindingCache spares each call a search through the whole tool list.
type bindingCache struct {
	mu      sync.Mutex
	lists   map[listKey]bindings
	changes int
}

type listKey struct{ agents, agent, root string }

// maxCachedLists bounds the cache, since a client can make up roots.
const maxCachedLists = 256

func (c *bindingCache) of(r Router, caller router.Caller) bindings {
	key := listKey{strings.Join(caller.Agents, "\x00"), caller.Agent, caller.Root}
	c.mu.Lock()
	found, ok := c.lists[key]
	changes := c.changes
	c.mu.Unlock()
	if ok {
		return found
	}

	tools, err := r.Listing(caller)
	if err != nil {
		return nil // the call will report it
	}
	found = findBindings(tools)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lists == nil || len(c.lists) >= maxCachedLists {
		c.lists = map[listKey]bindings{}
	}
	if changes == c.changes {
		c.lists[key] = found
	}
	return found
}

func (c *bindingCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lists = nil
	c.changes++
}

func findBindings(tools []json.RawMessage) bindings {
	found := bindings{}
	for _, raw := range tools {
		if bytes.Contains(raw, []byte("x-mcp-header")) {
			definition := mcpwire.Split(raw)
			found[definition.Text("name")] = mcp.ExtractParamHeaderBindings(&mcp.Tool{RawInputSchema: definition.Get("inputSchema")})
		}
	}
	return found
}
