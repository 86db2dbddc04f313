// Package catalog holds the plugins and agents in force as an immutable snapshot,
// and changes them live: start the new, swap, then drain the old.
package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Grant gives a plugin to one root of an agent, or with an empty Root to all its roots.
type Grant struct{ Agent, Root string }

// entry is a plugin and how it got into the catalog.
type entry struct {
	plugin    *plugin.Plugin
	byCommand bool    // so a reload keeps it
	grants    []Grant // beyond what the file's agents say
}

func (e entry) belongsTo(agent config.Agent, root config.Root) bool {
	return slices.Contains(root.Plugins, e.plugin.Config.Name) ||
		slices.Contains(e.grants, Grant{agent.Name, root.Name}) || slices.Contains(e.grants, Grant{Agent: agent.Name})
}

// servedBy reports whether any of the file's agents has the plugin.
func (e entry) servedBy(agents []config.Agent) bool {
	return len(agents) == 0 || slices.ContainsFunc(agents, func(agent config.Agent) bool {
		return slices.ContainsFunc(agent.Roots, func(root config.Root) bool { return e.belongsTo(agent, root) })
	})
}

// Snapshot is the catalog at one moment. It never changes.
type Snapshot struct {
	entries  []entry
	declared []config.Agent // as in the file, so perhaps none
	agents   []string
	tables   map[Grant]*Table
	access   map[string]manifest.Access // by agent
	skipped  map[*plugin.Plugin][]string
}

// Table is the tools of one root of one agent.
type Table struct {
	Tools    []plugin.Tool
	Rendered []json.RawMessage // those that clients see
	Servers  []Server
	Warnings []string // of what is skipped
	offered  map[offerKey]bool
	byKey    map[tool.Key]*plugin.Tool
	byListed map[string]*plugin.Tool
}

func newSnapshot(entries []entry, declared []config.Agent) *Snapshot {
	s := &Snapshot{entries: entries, declared: declared, tables: map[Grant]*Table{}, access: map[string]manifest.Access{}, skipped: map[*plugin.Plugin][]string{}}
	for _, agent := range s.effectiveAgents() {
		s.agents = append(s.agents, agent.Name)
		for _, root := range agent.Roots {
			t := &Table{offered: map[offerKey]bool{}, byKey: map[tool.Key]*plugin.Tool{}, byListed: map[string]*plugin.Tool{}}
			for _, e := range entries {
				if len(declared) == 0 || e.belongsTo(agent, root) {
					s.add(t, e.plugin)
					s.addOffer(t, e.plugin)
				}
			}
			s.tables[Grant{agent.Name, root.Name}] = t
			for _, offered := range t.Tools {
				if !offered.Plugin.Config.Unlisted {
					t.Rendered = append(t.Rendered, offered.Rendered)
				}
				s.access[agent.Name] |= Traits(offered.Plugin, offered.Name).Access
				if offered.Plugin.Config.Scope == config.ScopeDesktop {
					s.access[agent.Name] |= manifest.Desktop
				}
			}
		}
	}
	return s
}

func (s *Snapshot) effectiveAgents() []config.Agent {
	if len(s.declared) > 0 {
		return s.declared
	}
	return []config.Agent{{Name: config.DefaultName, Roots: []config.Root{{Name: config.DefaultName}}}}
}

// add puts a plugin's tools into t. A name stays with the plugin that was declared first.
func (s *Snapshot) add(t *Table, p *plugin.Plugin) {
	for _, candidate := range p.Tools() {
		if holder := t.byListed[candidate.Listed]; holder != nil {
			s.skip(t, p, fmt.Sprintf("%s is skipped: plugin %q has it; set a prefix to keep both", candidate.Key, holder.Plugin.Config.Name))
			i := slices.IndexFunc(t.Tools, func(other plugin.Tool) bool { return other.Listed == holder.Listed })
			t.Tools[i].Rendered = withNote(t.Tools[i].Rendered, fmt.Sprintf("(Of plugin %q. It hides plugin %q's tool of this name.)", holder.Plugin.Config.Name, p.Config.Name))
			continue
		}
		t.Tools = append(t.Tools, candidate)
		t.byKey[candidate.Key], t.byListed[candidate.Listed] = &candidate, &candidate
	}
}

// skip tells the operator and the table's clients of what p cannot have there.
func (s *Snapshot) skip(t *Table, p *plugin.Plugin, warning string) {
	t.Warnings = append(t.Warnings, fmt.Sprintf("Plugin %q: %s.", p.Config.Name, warning))
	if !slices.Contains(s.skipped[p], warning) {
		s.skipped[p] = append(s.skipped[p], warning)
	}
}

func withNote(rendered json.RawMessage, note string) json.RawMessage {
	members := mcpwire.Split(rendered)
	members.Set("description", mcpwire.Encode(strings.TrimSpace(members.Text("description")+" "+note)))
	return members.Raw()
}

// Agents returns the agents' names in the order of the file. The caller must not change the slice.
func (s *Snapshot) Agents() []string { return s.agents }

// Tools returns those of the agents in all their roots, so some perhaps twice.
func (s *Snapshot) Tools(agents ...string) (tools []plugin.Tool) {
	for root, t := range s.tables {
		if slices.Contains(agents, root.Agent) {
			tools = append(tools, t.Tools...)
		}
	}
	return tools
}

// Declared returns the declarations of the plugins.
func (s *Snapshot) Declared() (plugins []config.Plugin) {
	for _, e := range s.entries {
		plugins = append(plugins, e.plugin.Config)
	}
	return plugins
}

// Table returns the tools of a root, or of the agent's default root if it has no such one.
// It is nil for an unknown agent.
func (s *Snapshot) Table(agent, root string) (t *Table, exact bool) {
	if t := s.tables[Grant{agent, root}]; t != nil {
		return t, true
	}
	return s.tables[Grant{agent, config.DefaultName}], false
}

func (s *Snapshot) index(name string) int {
	return slices.IndexFunc(s.entries, func(e entry) bool { return e.plugin.Config.Name == name })
}

// Find returns the tool with a listed name, a key or a bare name, or nil.
// only, if it is set, limits the search to one type.
func (t *Table) Find(name string, only tool.Type) *plugin.Tool {
	found := t.byListed[name]
	if typ, bare, ok := strings.Cut(name, "::"); ok && found == nil {
		found = t.byKey[tool.Key{Type: tool.Type(typ), Name: bare}]
	}
	for _, typ := range tool.Types() {
		if found == nil {
			found = t.byKey[tool.Key{Type: cmp.Or(only, typ), Name: name}]
		}
	}
	if found != nil && only != "" && found.Key.Type != only {
		return nil
	}
	return found
}
