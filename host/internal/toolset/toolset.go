// Package toolset holds what one session has of its own to run tools with:
// its toolsets, their workers, and the plugin instances that are not shared.
package toolset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
)

const (
	// MaxToolsets bounds the toolsets of one session.
	MaxToolsets = 64
	// MaxWaiting bounds the calls that wait for a worker in one toolset.
	MaxWaiting = 1000
)

var errClosed = errors.New("the session has ended")

// Key names a toolset within a session.
type Key struct{ Agent, Process, Root string }

func (k Key) String() string { return k.Agent + "::" + k.Process + "::" + k.Root }

type slots map[*plugin.Plugin]*plugin.Slot

// Cache is the toolsets of one session. Which tools they have is not cached:
// that is read from the catalog at each call, so changes reach open sessions.
type Cache struct {
	workers int
	closing sync.WaitGroup

	mu       sync.Mutex // guards the rest, and the toolsets' own fields
	toolsets map[Key]*Toolset
	dropped  map[*Toolset]struct{} // out of the cache, but still in use
	slots    slots                 // shared by the toolsets
	closed   bool
}

// Toolset is one agent::process::root in one session.
type Toolset struct {
	cache   *Cache
	workers *semaphore.Weighted
	waiting atomic.Int32

	users int
	slots slots // of plugins with reset = true
}

// NewCache returns an empty cache whose toolsets run up to workers calls at once.
func NewCache(workers int) *Cache {
	return &Cache{workers: workers, toolsets: map[Key]*Toolset{}, dropped: map[*Toolset]struct{}{}, slots: slots{}}
}

// Use returns the toolset for key, and whether it is new. The caller calls Done on it.
func (c *Cache) Use(key Key) (t *Toolset, made bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t = c.toolsets[key]; t == nil {
		if len(c.toolsets) >= MaxToolsets {
			// Nobody can tell that an idle toolset without instances was forgotten.
			maps.DeleteFunc(c.toolsets, func(_ Key, t *Toolset) bool { return t.users == 0 && len(t.slots) == 0 })
		}
		if len(c.toolsets) >= MaxToolsets {
			return nil, false, fmt.Errorf("this session has %d toolsets, which is the limit; use an agent, process and root that it has used, or another session", MaxToolsets)
		}
		t, made = &Toolset{cache: c, workers: semaphore.NewWeighted(int64(c.workers)), slots: slots{}}, true
		c.toolsets[key] = t
	}
	t.users++
	return t, made, nil
}

// Done ends a use of the toolset.
func (t *Toolset) Done() {
	c := t.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	t.users--
	if _, dropped := c.dropped[t]; dropped && t.users == 0 {
		delete(c.dropped, t)
		c.close(t.slots)
	}
}

// Work waits, in order of arrival, for one of the toolset's workers.
func (t *Toolset) Work(ctx context.Context) (release func(), err error) {
	defer t.waiting.Add(-1)
	if t.waiting.Add(1) > MaxWaiting {
		return nil, fmt.Errorf("%d calls are waiting in this toolset, which is the limit; let some finish first", MaxWaiting)
	}
	if t.workers.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { t.workers.Release(1) }, nil
}

// Slot returns where this toolset's calls to p go. place is used if the slot has to be made.
func (t *Toolset) Slot(p *plugin.Plugin, place process.Place) (*plugin.Slot, error) {
	if p.Config.Reset {
		return t.cache.slotIn(t.slots, p, place)
	}
	return t.cache.Slot(p, place)
}

// Slot returns the slot of p that the session's toolsets share.
func (c *Cache) Slot(p *plugin.Plugin, place process.Place) (*plugin.Slot, error) {
	if shared := p.Shared(); shared != nil {
		return shared, nil
	}
	return c.slotIn(c.slots, p, place)
}

// Running reports whether a toolset has an instance of p, which is not shared.
func (c *Cache) Running(key Key, p *plugin.Plugin) bool {
	c.mu.Lock()
	slot := c.slots[p]
	if t := c.toolsets[key]; t != nil && p.Config.Reset {
		slot = t.slots[p]
	}
	c.mu.Unlock()
	return slot != nil && slot.Running()
}

func (c *Cache) slotIn(in slots, p *plugin.Plugin, place process.Place) (*plugin.Slot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if in[p] == nil {
		maps.DeleteFunc(in, func(p *plugin.Plugin, _ *plugin.Slot) bool { return p.Closed() })
		in[p] = p.NewSlot(place)
	}
	return in[p], nil
}

// close kills the instances in the background. The caller holds the lock.
func (c *Cache) close(s slots) {
	for _, slot := range s {
		c.closing.Go(slot.Close)
	}
	clear(s)
}

// Keys returns the cached toolsets' keys, printed and sorted.
func (c *Cache) Keys() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	keys := []string{}
	for key := range c.toolsets {
		keys = append(keys, key.String())
	}
	slices.Sort(keys)
	return keys
}

// Reset drops the toolsets and returns their number. Running calls finish in the old ones.
func (c *Cache) Reset() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.toolsets {
		if t.users == 0 {
			c.close(t.slots)
		} else {
			c.dropped[t] = struct{}{}
		}
	}
	defer clear(c.toolsets)
	return len(c.toolsets)
}

// Close kills the session's own instances, and returns when they are gone.
func (c *Cache) Close() {
	c.mu.Lock()
	c.closed = true
	for _, t := range c.toolsets {
		c.close(t.slots)
	}
	for t := range c.dropped {
		c.close(t.slots)
	}
	c.close(c.slots)
	c.mu.Unlock()
	c.closing.Wait()
}
