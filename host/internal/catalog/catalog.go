package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
)

const (
	// loadPatience is how long a start waits for a slow plugin. Some clients give up on a server after 10 s.
	loadPatience = 7 * time.Second
	// drainTime is how long the calls of a removed or replaced plugin may go on.
	drainTime = 30 * time.Second
)

var errClosed = errors.New("the host is shutting down")

// Catalog owns the plugins.
type Catalog struct {
	runtime plugin.Runtime
	current atomic.Pointer[Snapshot]
	// changeLock is held by the one change that is being prepared. Calls, removals and drains never wait for it.
	changeLock chan struct{}

	// The bundled plugins that the host itself uses.
	console *plugin.Plugin
	camera  plugin.Tool

	toolListeners, offerListeners listeners

	mu       sync.Mutex // guards the rest, and orders the stores to current
	owned    map[*plugin.Plugin]struct{}
	draining []*plugin.Plugin
	closed   bool
}

// Load starts the declared plugins in parallel. One that fails, or is slow, does not hold
// up the others: it shows as failed, and joins the catalog when it answers.
func Load(ctx context.Context, plugins []config.Plugin, agents []config.Agent, runtime plugin.Runtime) *Catalog {
	c := &Catalog{runtime: runtime, changeLock: make(chan struct{}, 1), owned: map[*plugin.Plugin]struct{}{}}
	c.loadUnlisted()
	var entries []entry
	for _, declared := range plugins {
		entries = append(entries, entry{plugin: c.newPlugin(declared)})
	}
	c.current.Store(newSnapshot(entries, agents))
	var listings []<-chan struct{}
	for _, e := range entries {
		listings = append(listings, e.plugin.KeepListing(loadPatience))
	}
	for _, settled := range listings {
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
	return c
}

// newPlugin makes a plugin that Close will stop, whether or not it gets into a snapshot.
func (c *Catalog) newPlugin(declared config.Plugin) *plugin.Plugin {
	p := plugin.New(declared, c.runtime, func() { c.swap(func(s *Snapshot) *Snapshot { return newSnapshot(s.entries, s.declared) }) })
	c.mu.Lock()
	closed := c.closed
	c.owned[p] = struct{}{}
	c.mu.Unlock()
	if closed {
		c.stop(0, errClosed, p)
	}
	return p
}

// Snapshot returns the catalog in force.
func (c *Catalog) Snapshot() *Snapshot { return c.current.Load() }

// OnChange calls notify, which must not block, after each change to any agent's tools, until stop is called.
func (c *Catalog) OnChange(notify func()) (stop func()) { return c.toolListeners.add(notify) }

// OnOfferChange is OnChange for resources and prompts.
func (c *Catalog) OnOfferChange(notify func()) (stop func()) { return c.offerListeners.add(notify) }

type listeners struct{ set sync.Map }

func (l *listeners) add(notify func()) (stop func()) {
	l.set.Store(&notify, nil)
	return func() { l.set.Delete(&notify) }
}

func (l *listeners) call() {
	for notify := range l.set.Range {
		(*notify.(*func()))()
	}
}

// swap puts the next snapshot in force, and returns the plugins that it dropped.
func (c *Catalog) swap(next func(*Snapshot) *Snapshot) (dropped []*plugin.Plugin) {
	c.mu.Lock()
	before := c.current.Load()
	after := next(before)
	c.current.Store(after)
	for _, e := range before.entries {
		if i := after.index(e.plugin.Config.Name); i < 0 || after.entries[i].plugin != e.plugin {
			dropped = append(dropped, e.plugin)
		}
	}
	c.draining = append(c.draining, dropped...)
	c.mu.Unlock()

	for p, warnings := range after.skipped {
		for _, warning := range warnings {
			if !slices.Contains(before.skipped[p], warning) {
				c.runtime.Log.Named(p.Config.Name).Warn(warning)
			}
		}
	}
	if !maps.EqualFunc(before.tables, after.tables, sameTools) {
		c.Announce()
	}
	if !maps.EqualFunc(before.tables, after.tables, sameOffers) {
		c.offerListeners.call()
	}
	return dropped
}

// Announce calls the listeners of OnChange.
func (c *Catalog) Announce() { c.toolListeners.call() }

func sameTools(a, b *Table) bool {
	return slices.EqualFunc(a.Rendered, b.Rendered, func(x, y json.RawMessage) bool { return bytes.Equal(x, y) })
}

// stop gives the plugins' calls some time, and returns when their processes are gone.
func (c *Catalog) stop(patience time.Duration, reason error, plugins ...*plugin.Plugin) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var all sync.WaitGroup
	for _, p := range plugins {
		all.Go(func() {
			p.Close(ctx, reason)
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.owned, p)
			c.draining = slices.DeleteFunc(c.draining, func(d *plugin.Plugin) bool { return d == p })
		})
	}
	all.Wait()
}

// Close kills every plugin.
func (c *Catalog) Close() {
	c.mu.Lock()
	c.closed = true
	owned := slices.Collect(maps.Keys(c.owned))
	c.mu.Unlock()
	c.stop(0, errClosed, owned...)
}

// Statuses describes the plugins in the order of their declaration, then those that are draining.
func (c *Catalog) Statuses() []plugin.Status {
	c.mu.Lock()
	s, draining := c.current.Load(), slices.Clone(c.draining)
	c.mu.Unlock()
	statuses := []plugin.Status{}
	for _, e := range s.entries {
		status := e.plugin.Status()
		status.Warnings = append(status.Warnings, s.skipped[e.plugin]...)
		statuses = append(statuses, status)
	}
	for _, p := range draining {
		status := p.Status()
		status.State = "draining"
		statuses = append(statuses, status)
	}
	return statuses
}
