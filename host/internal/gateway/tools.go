package gateway

// The tool methods bypass mcp-go's server, which calls only the names that it lists, keeps one
// list for all callers, and passes tools, _meta and results through types that lose members
// and precision.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// listTools gives every tool on one page, since many clients read no second.
func (g *Gateway) listTools(caller router.Caller, m *message) *reply {
	if m.params.Text("cursor") != "" {
		return refuse(m.id, mcp.INVALID_PARAMS, "the tool list has one page; ask without a cursor")
	}
	tools, err := g.router.Listing(caller)
	if err != nil {
		return refuse(m.id, mcp.INVALID_PARAMS, "%v", err)
	}
	r := newResult(m.id)
	r.AddString(`{"tools":[`)
	for i, definition := range tools {
		if i > 0 {
			r.AddString(",")
		}
		r.Add(mcpwire.OneLine(definition))
	}
	r.AddString("]")
	if m.stateless() {
		r.AddString(`,"ttlMs":0,"cacheScope":"private"`)
	}
	g.finish(r, m, nil)
	return r
}

// toolReply writes a tool's result. A server's refusal is an error result, but for those on which a client itself acts.
func (g *Gateway) toolReply(m *message, revision string, result *tool.Result) *reply {
	if f := result.Fault; f != nil && (f.Code == mcp.URL_ELICITATION_REQUIRED && !m.stateless() || f.Code == mcp.MISSING_REQUIRED_CLIENT_CAPABILITY && m.stateless()) {
		return faultReply(m, *f)
	}
	members, err := resultMembers(result)
	if name := m.params.Text("name"); err != nil {
		g.log.Warn("a plugin's result is not JSON", "tool", name)
		result, members = tool.Failuref("%s ran, but its plugin sent a broken result: %v", name, err), nil
	}
	if !m.stateless() {
		adaptStructured(members)
	}
	r := newResult(m.id)
	r.AddString(`{"content":[`)
	for i, block := range result.Content {
		if i > 0 {
			r.AddString(",")
		}
		r.addContent(block, revision)
	}
	r.AddString("]")
	if result.IsError {
		r.AddString(`,"isError":true`)
	}
	g.finish(r, m, members)
	return r
}

func reportProgress(offer func(*mcpwire.Frame), token json.RawMessage, p tool.Progress) {
	if sum := p.Progress + p.Total; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return // JSON has no such number
	}
	var params mcpwire.Object
	params.Set("progress", mcpwire.Encode(p.Progress))
	params.Set(mcpwire.ProgressToken, token)
	if p.Total != 0 {
		params.Set("total", mcpwire.Encode(p.Total))
	}
	if p.Message != "" {
		params.Set("message", mcpwire.Encode(p.Message))
	}
	offer(notification(mcp.MethodNotificationProgress, params))
}

// resultMembers returns what a result has beside its content. These are a plugin's bytes,
// which must not be able to break the line that they are put in.
func resultMembers(result *tool.Result) (mcpwire.Object, error) {
	var members mcpwire.Object
	for name, value := range result.Extra {
		members = append(members, mcpwire.Member{Name: name, Value: value})
	}
	if len(result.Structured) > 0 {
		members.Set("structuredContent", result.Structured)
	}
	for i, m := range members {
		var compact bytes.Buffer
		if err := json.Compact(&compact, m.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		members[i].Value = compact.Bytes()
	}
	return members, nil
}

func (r *reply) addContent(block tool.Content, revision string) {
	switch {
	case block.Raw != nil:
		r.Add(adaptBlock(block.Raw, revision))
	case block.Image != nil:
		r.AddString(`{"type":"image","mimeType":`)
		r.Add(mcpwire.Encode(block.Image.MIME))
		r.AddString(`,"data":"`)
		r.AddBase64(block.Image.Data)
		r.AddString(`"}`)
	default:
		r.AddString(`{"type":"text","text":`)
		r.Add(mcpwire.Encode(block.Text))
		r.AddString("}")
	}
}

// finish ends a result with further members, and with those that a stateless one must have.
func (g *Gateway) finish(r *reply, m *message, members mcpwire.Object) {
	for _, member := range g.completed(m, members) {
		r.AddString(",")
		r.Add(mcpwire.Encode(member.Name))
		r.AddString(":")
		r.Add(member.Value)
	}
	r.AddString("}}")
}
