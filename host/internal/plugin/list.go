package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/suggest"
)

const (
	// maxRetryPause is the longest pause between attempts to start a plugin that has never answered.
	maxRetryPause = time.Minute
	// The pause between listings, for a server that announces change after change.
	firstRelistPause = 50 * time.Millisecond
	maxRelistPause   = 2 * time.Second
)

// Tool is one tool of a plugin, ready to be served.
type Tool struct {
	*tool.Definition
	Key      tool.Key
	Listed   string          // the name that clients see
	Rendered json.RawMessage // the MCP tool object that they see
	Plugin   *Plugin
}

// Tools returns the tools as last listed. The slice is never changed.
func (p *Plugin) Tools() []Tool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tools
}

// List starts the plugin and reads its tools. Only a shared instance is left running.
func (p *Plugin) List(ctx context.Context) error {
	if p.shared != nil {
		return p.listIn(ctx, p.shared)
	}
	// A bundled plugin is the host's own code. Any other that is meant for a desktop never runs outside one.
	if p.Config.Scope != config.ScopeDesktop || p.Config.Builtin != "" {
		return p.listAt(ctx, p.runtime.Local)
	}
	return p.runtime.Lend(ctx, func(place process.Place) error { return p.listAt(ctx, place) })
}

// KeepListing lists the plugin in the background, and tries again until that works. The channel is
// closed after the first attempt, or after patience: the plugin then counts as failed until it answers.
func (p *Plugin) KeepListing(patience time.Duration) <-chan struct{} {
	tried, settled := make(chan struct{}), make(chan struct{})
	p.spawn(func() {
		for pause := time.Second; ; pause = min(2*pause, maxRetryPause) {
			err := p.List(p.life)
			if err != nil && !p.Closed() {
				p.fail(err)
			}
			if pause == time.Second {
				close(tried)
			}
			if err == nil {
				return
			}
			select {
			case <-time.After(pause):
			case <-p.life.Done():
				return
			}
		}
	})
	go func() {
		defer close(settled)
		select {
		case <-tried:
		case <-p.life.Done():
		case <-time.After(patience):
			p.fail(fmt.Errorf("plugin %q did not answer within %s; its tools will be added if it does", p.Config.Name, patience))
		}
	}()
	return settled
}

func (p *Plugin) listAt(ctx context.Context, place process.Place) error {
	slot := p.NewSlot(place)
	defer slot.Close()
	return p.listIn(ctx, slot)
}

func (p *Plugin) listIn(ctx context.Context, slot *Slot) error {
	in, err := slot.instance(ctx, nil)
	if err != nil {
		return err
	}
	select {
	case p.listing <- struct{}{}:
		defer func() { <-p.listing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	raw, err := in.conn.Tools(ctx)
	if err != nil {
		return in.quote(fmt.Errorf("plugin %q did not list its tools: %w", p.Config.Name, err))
	}
	offer, others := p.readOffer(ctx, in.conn)
	tools, warnings := p.define(raw, others)
	warnings = append(warnings, offer.Warnings...)

	p.mu.Lock()
	same := p.listed && slices.Equal(p.warnings, warnings) && reflect.DeepEqual(p.offer, offer) &&
		slices.EqualFunc(p.tools, tools, func(a, b Tool) bool { return bytes.Equal(a.Rendered, b.Rendered) })
	if !p.listed {
		p.lastError = ""
	}
	p.tools, p.offer, p.warnings, p.listed, p.failing = tools, offer, warnings, true, false
	p.mu.Unlock()
	if !same {
		for _, warning := range warnings {
			p.log.Warn(warning)
		}
		p.onChange()
	}
	return nil
}

// relistShared follows a change in the tools of a shared instance. The tools of
// a session's own instance are not followed: there is one list for all sessions.
func (p *Plugin) relistShared() {
	if p.shared == nil {
		return
	}
	p.mu.Lock()
	followed := p.following
	p.stale, p.following = true, true
	p.mu.Unlock()
	if !followed {
		p.spawn(p.follow)
	}
}

// follow lists the shared instance until it has announced no further change.
func (p *Plugin) follow() {
	for pause := firstRelistPause; p.takeStale(); pause = min(2*pause, maxRelistPause) {
		if err := p.listIn(p.life, p.shared); err != nil && !p.Closed() {
			p.log.Warn("keeping the old list of tools", "error", unquoted(err))
		}
		select {
		case <-time.After(pause):
		case <-p.life.Done():
			return
		}
	}
}

func (p *Plugin) takeStale() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.following, p.stale = p.stale, false
	return p.following
}

// define applies allow, deny and prefix, and leaves out what cannot be served.
// others are the names of what else allow and deny may mean.
func (p *Plugin) define(raw []json.RawMessage, others []string) (tools []Tool, warnings []string) {
	c := p.Config
	var offered []string
	for _, object := range raw {
		d, err := tool.Define(object, p.transport.lenient)
		switch {
		case err != nil:
			warnings = append(warnings, "left out: "+err.Error())
			continue
		case slices.Contains(offered, d.Name):
			warnings = append(warnings, fmt.Sprintf("left out: a second tool named %q", d.Name))
			continue
		}
		offered = append(offered, d.Name)
		if !p.Admits(d.Name) {
			continue
		}
		key := tool.Key{Type: c.Type, Name: c.Prefix + d.Name}
		if key.Name == "list_tools" {
			warnings = append(warnings, fmt.Sprintf("left out: %s is the host's own; set a prefix to keep both", key))
			continue
		}
		tools = append(tools, Tool{Definition: d, Key: key, Listed: key.Listed(), Rendered: d.Render(key.Listed()), Plugin: p})
	}
	for _, name := range slices.Concat(c.Allow, c.Deny) {
		if slices.Contains(offered, name) || slices.Contains(others, name) {
			continue
		}
		warning := fmt.Sprintf("allow or deny names %q, which the plugin does not offer", name)
		if meant, ok := suggest.Closest(name, offered); ok {
			warning += fmt.Sprintf("; did you mean %q?", meant)
		}
		warnings = append(warnings, warning)
	}
	return tools, warnings
}
