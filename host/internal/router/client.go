package router

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// clientFor returns the caller's client as the call's plugin may reach it: without secrets, and while the caller has that plugin.
func (r *Router) clientFor(c *call) *tool.Client {
	caller, p, whole := c.caller, c.plugin, c.caller.Client
	if whole == nil {
		return nil
	}
	client := *whole
	// Servers take a client's roots in place of the directories that the operator gave them.
	if len(p.Config.Command) > 0 && p.Config.Scope != config.ScopeDesktop && caller.Owner != LocalOwner {
		client.Capabilities = slices.Clone(client.Capabilities)
		client.Capabilities.Remove("roots")
	}
	client.Tell = func(method mcp.MCPMethod, params mcpwire.Object) {
		t, err := r.tableOf(caller)
		if err == nil && slices.ContainsFunc(t.Servers, func(s catalog.Server) bool { return s.Plugin == p }) {
			whole.Tell(method, mcpwire.Split(r.Scrubber().JSON(params.Raw())))
		}
	}
	client.Ask = func(ctx context.Context, questions mcpwire.Object) (mcpwire.Object, error) {
		if s := r.Scrubber(); s != nil {
			questions = slices.Clone(questions)
			for i, q := range questions {
				questions[i].Value = scrubBlock(s, q.Value)
			}
		}
		return whole.Ask(ctx, questions)
	}
	return &client
}
