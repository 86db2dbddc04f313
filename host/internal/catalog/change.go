package catalog

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/internal/suggest"
)

// draft is the next catalog while it is being worked out.
type draft struct {
	catalog *Catalog
	before  *Snapshot
	entries []entry
	agents  []config.Agent
	fresh   []*plugin.Plugin // to be started before the swap
}

func (d *draft) start(declared config.Plugin) *plugin.Plugin {
	p := d.catalog.newPlugin(declared)
	d.fresh = append(d.fresh, p)
	return p
}

// change is the one way to bring plugins in. plan edits a draft; the new plugins are started and
// listed; only if all that worked is the draft swapped in. It returns once the old plugins have drained.
func (c *Catalog) change(ctx context.Context, plan func(*draft) error) error {
	select {
	case c.changeLock <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	before := c.Snapshot()
	d := &draft{catalog: c, before: before, entries: slices.Clone(before.entries), agents: before.declared}
	err := plan(d)
	if err == nil {
		err = listAll(ctx, d.fresh)
	}
	dropped := d.fresh
	if err == nil {
		var overtaken []*plugin.Plugin
		dropped = c.swap(func(now *Snapshot) *Snapshot {
			// A removal does not take changeLock, and counts as having come after this change.
			removed := func(p *plugin.Plugin) bool { return before.index(p.Config.Name) >= 0 && now.index(p.Config.Name) < 0 }
			overtaken = slices.DeleteFunc(d.fresh, func(p *plugin.Plugin) bool { return !removed(p) })
			return newSnapshot(slices.DeleteFunc(d.entries, func(e entry) bool { return removed(e.plugin) }), d.agents)
		})
		dropped = append(dropped, overtaken...)
	}
	<-c.changeLock
	c.stop(drainTime, errDrained, dropped...)
	return err
}

var (
	errDrained = fmt.Errorf("the plugin was removed or replaced, and this call was cancelled after a further %s; it may have been done in part", drainTime)
	errForced  = errors.New("the plugin was removed by force, which cancelled this call; it may have been done in part")
)

func listAll(ctx context.Context, plugins []*plugin.Plugin) error {
	errs := make([]error, len(plugins))
	var all sync.WaitGroup
	for i, p := range plugins {
		all.Go(func() { errs[i] = p.List(ctx) })
	}
	all.Wait()
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("%w\nnothing was changed", err)
	}
	return nil
}

// Add starts plugins and gives them to agents. With replace, one that exists is
// replaced in its place, and without to stays with the agents that have it.
func (c *Catalog) Add(ctx context.Context, plugins []config.Plugin, to []Grant, replace bool) error {
	return c.change(ctx, func(d *draft) error {
		if err := d.before.checkGrants(to); err != nil {
			return err
		}
		for _, declared := range plugins {
			i := d.before.index(declared.Name)
			switch {
			case i >= 0 && !replace:
				return fmt.Errorf("plugin %q exists already; pass --replace to replace it", declared.Name)
			case i >= 0:
				d.entries[i] = entry{plugin: d.start(declared), byCommand: true, grants: slices.Concat(d.entries[i].grants, to)}
			case len(to) > 0 || d.before.named(declared.Name):
				d.entries = append(d.entries, entry{plugin: d.start(declared), byCommand: true, grants: to})
			case len(d.before.agents) == 1:
				d.entries = append(d.entries, entry{plugin: d.start(declared), byCommand: true, grants: []Grant{{Agent: d.before.agents[0]}}})
			default:
				return fmt.Errorf("there are several agents (%s); say which get plugin %q with --to AGENT[/ROOT]",
					strings.Join(d.before.agents, ", "), declared.Name)
			}
		}
		return nil
	})
}

// named reports whether a root in the file lists the plugin.
func (s *Snapshot) named(name string) bool {
	return slices.ContainsFunc(s.declared, func(a config.Agent) bool {
		return slices.ContainsFunc(a.Roots, func(r config.Root) bool { return slices.Contains(r.Plugins, name) })
	})
}

func (s *Snapshot) checkGrants(grants []Grant) error {
	for _, g := range grants {
		table, exact := s.Table(g.Agent, g.Root)
		if table == nil {
			return fmt.Errorf("there is no agent %q; the agents are: %s", g.Agent, strings.Join(s.agents, ", "))
		}
		if !exact && g.Root != "" {
			return fmt.Errorf("agent %q has no root %q; declare it in the file and reload", g.Agent, g.Root)
		}
	}
	return nil
}

// Remove takes a plugin out, and waits for its calls unless force is set. By force it also cuts short a drain.
// It does not wait for another change, which may be held up by a plugin that is slow to start.
func (c *Catalog) Remove(_ context.Context, name string, force bool) (err error) {
	dropped := c.swap(func(s *Snapshot) *Snapshot {
		var i int
		if i, err = s.find(name); err != nil {
			return s
		}
		return newSnapshot(slices.Delete(slices.Clone(s.entries), i, i+1), s.declared)
	})
	if !force {
		c.stop(drainTime, errDrained, dropped...)
		return err
	}
	c.mu.Lock()
	draining := slices.DeleteFunc(slices.Clone(c.draining), func(p *plugin.Plugin) bool { return p.Config.Name != name })
	c.mu.Unlock()
	if len(draining) == 0 {
		return err
	}
	c.stop(0, errForced, draining...)
	return nil
}

// Restart replaces a plugin with a fresh start of the same declaration.
func (c *Catalog) Restart(ctx context.Context, name string) error {
	return c.change(ctx, func(d *draft) error {
		i, err := d.before.find(name)
		if err == nil {
			old := d.entries[i].plugin
			d.entries[i].plugin = d.start(old.Config)
			d.entries[i].plugin.Succeeds(old)
		}
		return err
	})
}

func (s *Snapshot) find(name string) (int, error) {
	if i := s.index(name); i >= 0 {
		return i, nil
	}
	var names []string
	for _, e := range s.entries {
		names = append(names, e.plugin.Config.Name)
	}
	if meant, ok := suggest.Closest(name, names); ok {
		return 0, fmt.Errorf("there is no plugin %q; did you mean %q?", name, meant)
	}
	return 0, fmt.Errorf("there is no plugin %q; see `host admin plugin list`", name)
}

// Reload brings the catalog into line with the file, which has the last word on the names
// in it. Plugins that were added by command stay. It returns a line for each thing it did.
func (c *Catalog) Reload(ctx context.Context, plugins []config.Plugin, agents []config.Agent) (report []string, err error) {
	err = c.change(ctx, func(d *draft) error {
		d.entries, d.agents = nil, agents
		for _, declared := range plugins {
			i := d.before.index(declared.Name)
			if i < 0 {
				d.entries = append(d.entries, entry{plugin: d.start(declared)})
				report = append(report, "added plugin "+declared.Name)
				continue
			}
			old := d.before.entries[i].plugin
			next := entry{plugin: old}
			if !reflect.DeepEqual(old.Config, declared) {
				next.plugin = d.start(declared)
				next.plugin.Succeeds(old)
				report = append(report, "restarted plugin "+declared.Name)
			}
			d.entries = append(d.entries, next)
		}
		for _, e := range d.before.entries {
			name := e.plugin.Config.Name
			switch {
			case slices.ContainsFunc(plugins, func(p config.Plugin) bool { return p.Name == name }):
			case e.byCommand:
				d.entries = append(d.entries, e)
				line := "kept plugin " + name + ", which was added by command"
				if !e.servedBy(agents) {
					line += ", but no agent has it now; add it again with --replace and --to"
				}
				report = append(report, line)
			default:
				report = append(report, "removed plugin "+name)
			}
		}
		if !reflect.DeepEqual(d.before.declared, agents) {
			report = append(report, "updated the agents")
		}
		return nil
	})
	return report, err
}
