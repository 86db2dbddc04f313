package gateway

// What a mounted server sends to a client of the revisions before 2026-07-28. rounds.go has the later ones.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

var errUnreachable = errors.New("the client has no stream open on which it could be asked")

// lent returns those of a client's capabilities that a mounted server may use. They do not keep their message in memory.
func lent(capabilities mcpwire.Object) (kept mcpwire.Object) {
	for _, name := range []string{"sampling", "elicitation", "roots"} {
		if value := capabilities.Get(name); mcpwire.IsObject(value) && len(value) < 1<<10 {
			kept.Set(name, slices.Clone(mcpwire.OneLine(value)))
		}
	}
	return kept
}

func severity(level string) int {
	return slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level)
}

func isBelow(level string, method mcp.MCPMethod, params mcpwire.Object) bool {
	return method == "notifications/message" && severity(params.Text("level")) < severity(level)
}

// greet takes note of an initialize that has been answered.
func (c *client) greet(m *message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.capabilities, c.revision = lent(m.params.Child("capabilities")), mcp.NegotiateLegacyVersion(m.params.Text("protocolVersion"))
}

func (c *client) setLevel(m *message) *reply {
	level := m.params.Text("level")
	if severity(level) < 0 {
		return refuse(m.id, mcp.INVALID_PARAMS, "the level must be one of MCP's, such as info")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.level = level
	return result(m.id, nil)
}

// send puts a frame on a request's stream or, if that has ended, on the one that the client keeps open.
func (c *client) send(out *outbox, f *mcpwire.Frame, optional bool) bool {
	if out != nil && out.enqueue(f, optional) {
		return true
	}
	standing := c.standing.Load()
	return standing != nil && standing.enqueue(f, optional)
}

// peer returns the client as a server reaches it for a request whose messages go to out.
func (c *client) peer(out *outbox) *tool.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &tool.Client{
		Identity: c, Connected: c.connected, Capabilities: c.capabilities, LogLevel: c.level, FollowRoots: c.followRoots,
		Ask: func(ctx context.Context, questions mcpwire.Object) (mcpwire.Object, error) {
			return c.ask(ctx, out, questions)
		},
		Tell: func(method mcp.MCPMethod, params mcpwire.Object) {
			c.mu.Lock()
			level := c.level
			c.mu.Unlock()
			if !isBelow(level, method, params) {
				c.send(out, notification(method, params), true)
			}
		},
	}
}

// ask puts the questions one after another, as a person would want them.
func (c *client) ask(ctx context.Context, out *outbox, questions mcpwire.Object) (answers mcpwire.Object, err error) {
	for _, q := range questions {
		answer, err := c.askOne(ctx, out, mcpwire.Split(q.Value))
		if err != nil {
			return nil, err
		}
		answers.Set(q.Name, answer)
	}
	return answers, nil
}

func (c *client) askOne(ctx context.Context, out *outbox, question mcpwire.Object) (json.RawMessage, error) {
	answered := make(chan *message, 1)
	id := mcpwire.Encode(c.lastID.Add(1))
	c.asked.Store(string(id), answered)
	defer c.asked.Delete(string(id))

	f := new(mcpwire.Frame)
	f.Add(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%s,"params":%s}`, id, question.Get("method"), mcpwire.OneLine(question.Child("params").Raw())))
	if !c.send(out, f, false) {
		return nil, errUnreachable
	}
	select {
	case m := <-answered:
		response := mcpwire.Split(m.raw)
		if !mcpwire.Absent(response.Get("error")) {
			return nil, new(mcpwire.As[tool.Fault](response.Get("error")))
		}
		return mcpwire.OneLine(response.Get("result")), nil
	case <-ctx.Done():
		c.send(out, notification(mcp.MethodNotificationCancelled, mcpwire.Object{{Name: "requestId", Value: id}}), false)
		return nil, context.Cause(ctx)
	case <-c.connected.Done():
		return nil, errors.New("the client has gone")
	}
}

// answered takes a client's response.
func (c *client) answered(m *message) {
	if waiting, ok := c.asked.LoadAndDelete(string(m.id)); ok {
		waiting.(chan *message) <- m
	}
}

func (c *client) followRoots(key any, changed func()) { c.followers.Store(key, changed) }

func (c *client) rootsChanged() {
	for key, changed := range c.followers.Range {
		c.followers.Delete(key)
		changed.(func())()
	}
}
