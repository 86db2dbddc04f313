package catalog

import (
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Traits returns what the manifest of a bundled plugin says of one of its tools.
// Of any other plugin's tool the host knows nothing.
func Traits(p *plugin.Plugin, name string) manifest.Tool {
	traits := plugins.Find(p.Config.Builtin).Tools[name]
	if p.Config.Scope != config.ScopeDesktop { // the screen that it has is not a session's
		traits.Access, traits.Camera, traits.Secret = 0, false, ""
	}
	return traits
}

// Access returns how far the tools of the agents, in any of their roots, reach a desktop.
// A file without agent blocks gives no agent a list to keep to.
func (s *Snapshot) Access(agents ...string) (access manifest.Access) {
	if len(s.declared) == 0 {
		return manifest.Screen | manifest.Input | manifest.Desktop
	}
	for _, agent := range agents {
		access |= s.access[agent]
	}
	return access
}

// unlisted returns a bundled plugin for the host's own use, which no agent sees and no listing starts.
func (c *Catalog) unlisted(m manifest.Plugin) *plugin.Plugin {
	return c.newPlugin(config.Plugin{Type: config.BuiltinType(m.Name), Name: m.Name, Builtin: m.Name, Scope: config.ScopeDesktop})
}

// loadUnlisted finds the bundled plugins that the host itself uses.
func (c *Catalog) loadUnlisted() {
	for _, m := range plugins.All() {
		if m.Console {
			c.console = c.unlisted(m)
		}
		for name, traits := range m.Tools {
			if traits.Camera && c.camera.Plugin == nil {
				p := c.unlisted(m)
				c.camera = plugin.Tool{Definition: &tool.Definition{Name: name}, Key: tool.Key{Type: p.Config.Type, Name: name}, Plugin: p}
			}
		}
	}
}

// Console returns the plugin behind the console.
func (c *Catalog) Console() *plugin.Plugin { return c.console }

// Camera returns a tool that takes a picture of the whole screen. It prefers
// one of the table's, whose instance is probably running already.
func (c *Catalog) Camera(table *Table) *plugin.Tool {
	for i, t := range table.Tools {
		if Traits(t.Plugin, t.Name).Camera {
			return &table.Tools[i]
		}
	}
	return &c.camera
}

// Wraps reports whether one of the table's plugins that stand for UFO's servers works through p, which is none of them.
func (t *Table) Wraps(p *plugin.Plugin) bool {
	if p.Config.Prefix != "" || plugins.Find(p.Config.Builtin).UFOServer != "" {
		return false
	}
	return slices.ContainsFunc(t.Tools, func(other plugin.Tool) bool {
		m := plugins.Find(other.Plugin.Config.Builtin)
		return m.UFOServer != "" && slices.Contains(m.Calls, p.Config.Builtin)
	})
}
