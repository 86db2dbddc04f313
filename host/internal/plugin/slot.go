package plugin

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/plugin/mount"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	firstBackOff = 250 * time.Millisecond
	maxBackOff   = 30 * time.Second
	// backOffWait is the longest back-off that a call sits out. A longer one fails it at once.
	backOffWait = 2 * time.Second
)

// Slot keeps one instance of a plugin running in one place: it starts it for the
// first call, and again after a crash. Whoever makes a slot closes it.
type Slot struct {
	plugin *Plugin
	place  process.Place
	life   context.Context
	end    context.CancelFunc
	owned  sync.WaitGroup // launches, and the instances that came of them

	watchers mount.Watchers

	mu       sync.Mutex
	current  *instance
	pending  *pending
	started  bool // it has had an instance
	failures int  // crashes and failed starts since the last answer
	retryAt  time.Time
	lastErr  error
}

// pending is a launch that racing callers share.
type pending struct {
	done chan struct{}
	in   *instance
	err  error
}

// NewSlot returns an empty slot, which also ends with the plugin.
func (p *Plugin) NewSlot(place process.Place) *Slot {
	s := &Slot{plugin: p, place: place}
	s.life, s.end = context.WithCancel(p.life)
	return s
}

// Close kills the slot's instances, and returns when they are gone.
func (s *Slot) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.owned.Wait()
}

// Running reports whether the slot has an instance.
func (s *Slot) Running() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current != nil
}

// instance returns the running instance, starting it if need be: for a call, or with nil for a listing.
func (s *Slot) instance(ctx context.Context, call *tool.Call) (*instance, error) {
	s.mu.Lock()
	if s.current != nil && s.current.lost() {
		s.forget(s.current)
	}
	if in := s.current; in != nil {
		s.mu.Unlock()
		return in, nil
	}
	launch, err := s.share(call)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	select {
	case <-launch.done:
		return launch.in, launch.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// share returns the launch under way, beginning one if there is none. The caller holds the lock.
func (s *Slot) share(call *tool.Call) (*pending, error) {
	if s.pending != nil {
		return s.pending, nil
	}
	wait := time.Until(s.retryAt)
	if wait > backOffWait {
		return nil, fmt.Errorf("plugin %q keeps failing, so its next start is in %s; call again then. Last error: %w",
			s.plugin.Config.Name, wait.Round(time.Second), s.lastErr)
	}
	launch := &pending{done: make(chan struct{})}
	if s.life.Err() == nil {
		s.owned.Add(1)
		if s.plugin.spawn(func() { s.fill(launch, call, wait) }) {
			s.pending = launch
			return launch, nil
		}
		s.owned.Done()
	}
	return nil, fmt.Errorf("plugin %q has been stopped", s.plugin.Config.Name)
}

// fill carries out a launch. It belongs to the slot, so it outlasts the caller who began it.
func (s *Slot) fill(launch *pending, call *tool.Call, wait time.Duration) {
	defer s.owned.Done()
	select {
	case <-time.After(wait):
	case <-s.life.Done():
	}
	launch.in, launch.err = s.launch(call)

	s.mu.Lock()
	s.pending, s.current = nil, launch.in
	again := s.started
	if launch.err == nil {
		s.started = true
	} else {
		s.backOff(launch.err)
	}
	s.mu.Unlock()

	switch {
	case launch.err != nil && s.life.Err() == nil:
		s.plugin.fail(launch.err)
	case launch.err == nil && again:
		s.plugin.restarted()
	}
	close(launch.done)
	if launch.in != nil {
		<-launch.in.gone
	}
}

func (s *Slot) crashed(in *instance) {
	s.mu.Lock()
	s.forget(in)
	s.mu.Unlock()
	s.plugin.fail(in.quote(in.death(s.plugin.Config.Name)))
}

// forget takes a lost instance out of the slot. The caller holds the lock.
func (s *Slot) forget(in *instance) {
	if s.current == in {
		s.current = nil
		s.backOff(in.quote(in.death(s.plugin.Config.Name)))
	}
}

// backOff delays the next start, from the second failure in a row on. A remote
// server is not ours to spare, and must work as soon as it is back. The caller holds the lock.
func (s *Slot) backOff(err error) {
	s.failures, s.lastErr = s.failures+1, err
	if s.failures > 1 && !s.plugin.transport.remote {
		s.retryAt = time.Now().Add(min(firstBackOff<<min(s.failures-2, 10), maxBackOff))
	}
}

func (s *Slot) answered() {
	if s.plugin.transport.remote {
		s.plugin.reached()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
}

// retire leaves new calls to a fresh instance, and kills this one once its other calls have ended.
func (s *Slot) retire(in *instance) {
	s.mu.Lock()
	if s.current == in {
		s.current = nil
	}
	s.mu.Unlock()
	select {
	case <-in.calls.Close(errRetired):
	case <-in.gone:
	}
	in.stop()
	<-in.gone
}

var errRetired = errors.New("the instance has been replaced")

func (p *Plugin) restarted() {
	p.mu.Lock()
	p.restarts++
	p.mu.Unlock()
	p.relistShared() // the program may have changed meanwhile
}
