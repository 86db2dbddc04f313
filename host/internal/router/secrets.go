package router

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// SecretInfo is what an agent may know of a secret.
type SecretInfo struct {
	Name     string   `json:"name"`
	Origins  []string `json:"origins,omitempty"`
	Apps     []string `json:"apps,omitempty"`
	Unmasked bool     `json:"unmasked,omitempty"`
}

// Secrets describes those that the caller can have typed.
func (r *Router) Secrets(c Caller) []SecretInfo {
	infos := []SecretInfo{}
	for _, s := range r.secretsOf(c) {
		infos = append(infos, SecretInfo{s.Name, s.Origins, s.Apps, s.Unmasked})
	}
	return infos
}

func (r *Router) secretsOf(c Caller) []config.Secret {
	return slices.DeleteFunc(slices.Clone(r.policy.Load().secrets), func(s config.Secret) bool {
		return s.Tokens != nil && !slices.Contains(s.Tokens, c.Owner)
	})
}

// Hidden returns the values that no result, log or recording may hold. The caller must not change them.
func (r *Router) Hidden() []secret.Secret { return r.policy.Load().hidden }

// Scrubber replaces the values of Hidden. It is nil if there are none.
func (r *Router) Scrubber() *secret.Scrubber { return r.policy.Load().scrubber }

// secretOf returns the secret that a call names, or nil. Only a bundled tool in a desktop can take one.
func (r *Router) secretOf(c *call) (*config.Secret, error) {
	if c.traits.Secret == "" {
		return nil, nil
	}
	var arguments map[string]any // read as the plugin will read them, where a name stands twice
	_ = json.Unmarshal(c.arguments, &arguments)
	name, _ := arguments[c.traits.Secret].(string)
	if name == "" {
		return nil, nil
	}
	var names []string
	for _, s := range r.secretsOf(c.caller) {
		if s.Name == name {
			return &s, nil
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("nothing was typed: you have no secret %.64q; yours are: %s", name, cmp.Or(strings.Join(names, ", "), "none"))
}

// metaFor returns the _meta that the plugin gets: the caller's, and what the host's secrets need.
func (r *Router) metaFor(c *call) (json.RawMessage, error) {
	if c.traits.Paged && r.Scrubber() != nil {
		meta := mcpwire.Split(c.request.Meta)
		meta.Set(manifest.EdgesKey, json.RawMessage("true"))
		return meta.Raw(), nil
	}
	s, err := r.secretOf(c)
	if s == nil {
		return c.request.Meta, err
	}
	meta := mcpwire.Split(c.request.Meta)
	meta.Remove(manifest.SecretKey)
	meta.Set(manifest.SecretKey, mcpwire.Encode(manifest.Secret{Name: s.Name, Value: s.Value, Origins: s.Origins, Apps: s.Apps, Unmasked: s.Unmasked}))
	return meta.Raw(), nil
}

// scrubPage takes out the parts of secrets that a page of text has cut, and the edges by which it knows them.
func (r *Router) scrubPage(result *tool.Result) {
	meta := mcpwire.Split(result.Extra["_meta"])
	edges := mcpwire.As[*manifest.Edges](meta.Get(manifest.EdgesKey))
	if meta.Remove(manifest.EdgesKey); len(meta) > 0 {
		result.Extra["_meta"] = meta.Raw()
	} else {
		delete(result.Extra, "_meta")
	}
	if edges == nil || len(result.Content) == 0 {
		return
	}
	text := result.Content[0].Text
	length, from := min(max(edges.Length, 0), len(text)), len(edges.Before)
	result.Content[0].Text = r.Scrubber().ReplaceWithin(edges.Before+text[:length]+edges.After, from, from+length) + text[length:]
}

// scrub takes the secrets out of a result.
func (r *Router) scrub(result *tool.Result) {
	s := r.Scrubber()
	if s == nil {
		return
	}
	for i, block := range result.Content {
		if block.Raw != nil {
			result.Content[i].Raw = scrubBlock(s, block.Raw)
		} else if block.Image == nil {
			result.Content[i].Text = string(s.JSON([]byte(block.Text)))
		}
	}
	if result.Structured != nil {
		result.Structured = s.JSON(result.Structured)
	}
	for name, value := range result.Extra {
		result.Extra[name] = scrubMember(s, name, value)
	}
	if f := result.Fault; f != nil {
		result.Fault = &tool.Fault{Code: f.Code, Message: s.Replace(f.Message)}
		if f.Data != nil {
			result.Fault.Data = s.JSON(f.Data)
		}
	}
}

// scrubBlock scrubs a content block, or what holds some. It spares base64, in which a short secret turns up by chance.
func scrubBlock(s *secret.Scrubber, raw json.RawMessage) json.RawMessage {
	if mcpwire.IsArray(raw) {
		items := []json.RawMessage{}
		for item := range mcpwire.Elements(raw) {
			items = append(items, scrubBlock(s, item))
		}
		return mcpwire.Encode(items)
	}
	block := mcpwire.Split(raw)
	if block == nil {
		return s.JSON(raw)
	}
	for i, member := range block {
		if member.Name != "type" && member.Name != "data" && member.Name != "blob" {
			block[i].Value = scrubMember(s, member.Name, member.Value)
		}
	}
	return block.Raw()
}

func scrubMember(s *secret.Scrubber, name string, value json.RawMessage) json.RawMessage {
	if slices.Contains([]string{"resource", "contents", "messages", "content", "params"}, name) {
		return scrubBlock(s, value)
	}
	return s.JSON(value)
}

// scrubbed returns a listener that gets no secret in a message. It keeps nil.
func (r *Router) scrubbed(report func(tool.Progress)) func(tool.Progress) {
	if report == nil {
		return nil
	}
	return func(p tool.Progress) {
		p.Message = r.Scrubber().Replace(p.Message)
		report(p)
	}
}
