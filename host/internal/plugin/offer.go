package plugin

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// offerer is a connection to a server that may have more than tools.
type offerer interface {
	Offer(context.Context) (tool.Offer, error)
}

// Offer returns what the plugin had beside its tools when it was last listed, as clients see it.
func (p *Plugin) Offer() tool.Offer {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.offer
}

// readOffer also returns the keys of all the items, with those that are left out.
func (p *Plugin) readOffer(ctx context.Context, conn Conn) (offer tool.Offer, keys []string) {
	server, ok := conn.(offerer)
	if !ok {
		return offer, nil
	}
	offer, err := server.Offer(ctx)
	if err != nil {
		offer.Warnings = append(offer.Warnings, err.Error())
	}
	for list, items := range offer.Items {
		for _, item := range items {
			keys = append(keys, list.KeyOf(item))
		}
		offer.Items[list] = p.Present(list, items)
	}
	for i, warning := range offer.Warnings {
		offer.Warnings[i] = p.secrets.Replace(warning)
	}
	return offer, keys
}

// Admits reports whether allow and deny let through a tool, a prompt, or a resource's URI or template.
func (p *Plugin) Admits(key string) bool {
	return !slices.Contains(p.Config.Deny, key) && (p.Config.Allow == nil || slices.Contains(p.Config.Allow, key))
}

// AdmitsResource is Admits for a URI, which a template in allow or deny may cover.
func (p *Plugin) AdmitsResource(uri string) bool {
	covers := func(template string) bool { return Covers(template, uri) }
	return !slices.ContainsFunc(p.Config.Deny, covers) && (p.Config.Allow == nil || slices.ContainsFunc(p.Config.Allow, covers))
}

// Covers reports whether a URI is the template, or begins with all that precedes its first variable.
func Covers(template, uri string) bool {
	fixed, _, hasVariable := strings.Cut(template, "{")
	return template == uri || hasVariable && strings.HasPrefix(uri, fixed)
}

// Present applies allow and deny to a list, and the prefix to prompts. A URI stays as it is, so that links to it hold.
func (p *Plugin) Present(list tool.List, items []json.RawMessage) (shown []json.RawMessage) {
	for _, item := range items {
		key := list.KeyOf(item)
		if key == "" || !p.Admits(key) {
			continue
		}
		if list == tool.Prompts && p.Config.Prefix != "" {
			prompt := mcpwire.Split(item)
			prompt.Set(list.Key, mcpwire.Encode(p.Config.Prefix+key))
			item = prompt.Raw()
		}
		shown = append(shown, item)
	}
	return shown
}
