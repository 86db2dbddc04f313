package router

// Requests of MCP that are not about tools: which plugins they go to. Each then goes through the chain.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// listPatience is how long a list waits for a server, before it takes the one that it has.
const listPatience = 5 * time.Second

// Instructions returns those of the caller's plugins.
func (r *Router) Instructions(c Caller) string {
	t, err := r.tableOf(c)
	if err != nil {
		return ""
	}
	return r.Scrubber().Replace(t.Instructions())
}

// OnOfferChange calls notify, which must not block, whenever resources or prompts may have changed.
func (r *Router) OnOfferChange(notify func()) (stop func()) { return r.catalog.OnOfferChange(notify) }

// relay returns the members of the result in Extra, or an error result.
func (r *Router) relay(ctx context.Context, c Caller, req Request) *tool.Result {
	key, err := r.key(c)
	if err != nil {
		return tool.Failure(err)
	}
	table, err := r.table(key)
	if err != nil {
		return tool.Failure(err)
	}
	// A request that no plugin claims starts none, and so takes no desktop.
	running := func(s catalog.Server) bool {
		session := r.sessions.Find(c.SessionID())
		return s.Plugin.Shared() != nil || session != nil && session.Toolsets.Running(key, s.Plugin)
	}
	if list, ok := tool.ListOf(req.Method); ok {
		return r.gather(ctx, c, req, table.Servers, list, running)
	}
	subject := subjectOf(req)
	var first *tool.Result
	for _, s := range subject.servers(table.Servers, running) {
		if req.Method == mcp.MethodCompletionComplete && !s.Has("completions") {
			return &tool.Result{Extra: map[string]json.RawMessage{"completion": json.RawMessage(`{"values":[]}`)}}
		}
		req.Arguments = subject.paramsFor(s.Plugin)
		result := r.relayTo(ctx, c, req, s.Plugin)
		if result.Fault == nil {
			return result
		}
		if first == nil && subject.isClaimedBy(s) {
			first = result
		}
	}
	if first == nil {
		first = subject.notFound().Result()
	}
	return first
}

func (r *Router) relayTo(ctx context.Context, caller Caller, req Request, p *plugin.Plugin) *tool.Result {
	c := newCall(caller, req, nil)
	c.purpose, c.plugin, c.arguments = forServer, p, req.Arguments
	began := time.Now()
	result, _ := r.run(ctx, c)
	if req.Method == mcp.MethodResourcesRead || req.Method == mcp.MethodPromptsGet {
		c.name = string(req.Method) + "@" + p.Config.Name
		e := c.event(ctx, Succeeded)
		if e.Duration = time.Since(began); result.IsError {
			e.Outcome = Failed
		}
		r.audit(e)
	}
	return result
}

// gather joins the plugins' lists into one page.
func (r *Router) gather(ctx context.Context, c Caller, req Request, servers []catalog.Server, list tool.List, running func(catalog.Server) bool) *tool.Result {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	lists := make([][]json.RawMessage, len(servers))
	var all sync.WaitGroup
	for i, s := range servers {
		if lists[i] = s.Items[list]; !s.Has(list.Capability) || !running(s) {
			continue
		}
		all.Go(func() {
			if now := r.relayTo(ctx, c, req, s.Plugin); !now.IsError {
				lists[i] = s.Plugin.Present(list, slices.Collect(mcpwire.Elements(now.Extra[list.Member])))
			}
		})
	}
	all.Wait()
	items, seen := []json.RawMessage{}, map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		if key := list.KeyOf(item); !seen[key] {
			items, seen[key] = append(items, item), true
		}
	}
	result := &tool.Result{Extra: map[string]json.RawMessage{list.Member: mcpwire.Encode(items)}}
	r.scrub(result)
	return result
}

// subject is the prompt or the resource that a request is about.
type subject struct {
	params   mcpwire.Object
	inRef    bool // it is named in params.ref
	isPrompt bool
	name     string // or URI
}

func subjectOf(req Request) subject {
	s := subject{params: mcpwire.Split(req.Arguments), inRef: req.Method == mcp.MethodCompletionComplete, isPrompt: req.Method == mcp.MethodPromptsGet}
	holder := s.params
	if s.inRef {
		holder = s.params.Child("ref")
		s.isPrompt = holder.Text("type") == "ref/prompt"
	}
	if s.name = holder.Text("uri"); s.isPrompt {
		s.name = holder.Text("name")
	}
	return s
}

func (s subject) isListedBy(server catalog.Server) bool {
	isName := func(key string) bool { return key == s.name }
	if s.isPrompt {
		return server.Lists(tool.Prompts, isName)
	}
	return server.Lists(tool.Resources, isName) || server.Lists(tool.Templates, isName)
}

func (s subject) isClaimedBy(server catalog.Server) bool {
	return s.isListedBy(server) || !s.isPrompt && server.Lists(tool.Templates, func(template string) bool { return plugin.Covers(template, s.name) })
}

func (s subject) mayBeWith(server catalog.Server) bool {
	if s.isPrompt {
		own, prefixed := strings.CutPrefix(s.name, server.Plugin.Config.Prefix)
		return server.Has("prompts") && prefixed && server.Plugin.Admits(own)
	}
	return server.Has("resources") && server.Plugin.AdmitsResource(s.name)
}

// servers returns those to ask, in order: the one that lists it; or those with a template for it, and then those that are running.
// A server need not list what its results link to.
func (s subject) servers(all []catalog.Server, running func(catalog.Server) bool) []catalog.Server {
	var claiming, others []catalog.Server
	for _, server := range all {
		switch {
		case s.name == "" || !s.mayBeWith(server):
		case s.isListedBy(server):
			return []catalog.Server{server}
		case s.isClaimedBy(server):
			claiming = append(claiming, server)
		case running(server):
			others = append(others, server)
		}
	}
	return append(claiming, others...)
}

// paramsFor writes the params anew with the plugin's own name for a prompt, and with the name only once, as it was checked.
func (s subject) paramsFor(p *plugin.Plugin) json.RawMessage {
	params := slices.Clone(s.params)
	holder := params
	if s.inRef {
		holder = params.Child("ref")
	}
	holder.Remove("name", "uri")
	if s.isPrompt {
		holder.Set("name", mcpwire.Encode(strings.TrimPrefix(s.name, p.Config.Prefix)))
	} else {
		holder.Set("uri", mcpwire.Encode(s.name))
	}
	if !s.inRef {
		return holder.Raw()
	}
	params.Set("ref", holder.Raw())
	return params.Raw()
}

func (s subject) notFound() *tool.Fault {
	if s.isPrompt {
		return &tool.Fault{Code: mcp.INVALID_PARAMS, Message: fmt.Sprintf("unknown prompt %.200q", s.name)}
	}
	return &tool.Fault{Code: mcp.RESOURCE_NOT_FOUND, Message: fmt.Sprintf("resource not found: %.200q", s.name), Data: mcpwire.Encode(map[string]string{"uri": s.name})}
}
