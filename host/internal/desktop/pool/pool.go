// Package pool keeps a bounded set of desktops, some of them warm, and leases them to their owners in turn.
package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
)

const (
	// refillDelay keeps the start of the next spare from competing with a session's first call.
	refillDelay = 250 * time.Millisecond
	// A spare that fails is tried again after a pause that doubles from firstPause to maxPause.
	firstPause = time.Second
	maxPause   = time.Minute
)

var errClosed = errors.New("the host is shutting down")

// Prepare gets a blank desktop ready for a session.
type Prepare func(context.Context, desktop.Desktop) error

// Source is how a pool gets its desktops.
type Source struct {
	Provider desktop.Provider
	Prepare  Prepare // may be nil
}

// Pool owns the desktops of one block. Each is in one state: starting, idle, leased or being destroyed.
type Pool struct {
	log     hclog.Logger
	life    context.Context
	end     context.CancelFunc
	members sync.WaitGroup
	extra   chan struct{} // held while a desktop is lent beyond max

	mu         sync.Mutex // guards the rest, and the leases; never held while a provider or a desktop is called
	config     config.Desktop
	source     Source
	generation int  // changes when the desktops so far must not be handed out any more
	retired    bool // its block is gone
	total      int  // in any state, so not above max, unless that was lowered
	starting   int
	statuses   []*string // the provider's last word on each start, oldest first
	idle       []*member
	leased     int
	queue      []*Lease       // by round
	round      int            // of the latest lease that was granted
	served     map[string]int // likewise for each owner
	failures   int            // spares that failed in a row
	refill     *time.Timer    // while it is set, no spare is started
	waited     time.Duration
	granted    int
}

type member struct {
	desktop    desktop.Desktop
	block      config.Desktop // as it was at the start
	generation int
	blank      bool // nothing has been done in it
	prepared   bool // it is as the block wants it
	life       context.Context
	destroy    context.CancelFunc
	lease      *Lease
	gone       chan struct{}
}

// suits reports whether m can serve l. The caller holds the lock.
func (m *member) suits(l *Lease) bool {
	if l.prepare != nil {
		return m.blank
	}
	return m.prepared
}

// newPool returns a pool that starts nothing until it is configured.
func newPool(log hclog.Logger) *Pool {
	p := &Pool{log: log, served: map[string]int{}, extra: make(chan struct{}, 1)}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// balance hands idle desktops to the queue and starts what is missing. The caller holds the lock.
func (p *Pool) balance() {
	if p.life.Err() != nil || p.retired {
		return
	}
	for len(p.queue) > 0 {
		i := slices.IndexFunc(p.idle, func(m *member) bool { return m.suits(p.queue[0]) })
		if i < 0 {
			break
		}
		m := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		if dead(m.desktop) {
			continue // its goroutine is about to see to it
		}
		p.queue[0].grant(m)
		p.holdRefill(refillDelay)
	}
	p.makeRoom()
	want := len(p.queue)
	if p.refill == nil {
		want += max(0, p.config.Warm-len(p.idle))
	}
	for p.starting < want && p.total < p.config.Max {
		p.starting++
		p.total++
		p.members.Go(p.run)
	}
}

// makeRoom destroys the idle desktops that are in the way: those that were left blank for a lease
// which has gone, and one more if none suits the first lease and no other can be started.
func (p *Pool) makeRoom() {
	p.idle = slices.DeleteFunc(p.idle, func(m *member) bool {
		if !m.prepared {
			m.destroy()
		}
		return !m.prepared
	})
	stuck := p.total >= p.config.Max && p.total == p.leased+len(p.idle)
	if stuck && len(p.queue) > 0 && len(p.idle) > 0 {
		p.trimIdle(len(p.idle) - 1)
	}
}

func dead(d desktop.Desktop) bool {
	select {
	case <-d.Done():
		return true
	default:
		return false
	}
}

// holdRefill starts no spare for a while, unless a pause runs already. The caller holds the lock.
func (p *Pool) holdRefill(pause time.Duration) {
	if p.refill != nil || p.life.Err() != nil {
		return
	}
	p.refill = time.AfterFunc(pause, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.refill = nil
		p.balance()
	})
}

// spareFailed backs off from starting spares. The caller holds the lock.
func (p *Pool) spareFailed() {
	p.holdRefill(min(firstPause<<min(p.failures, 10), maxPause))
	p.failures++
}

// run is the whole life of one desktop.
func (p *Pool) run() {
	wanted, destroy := context.WithCancel(p.life)
	defer destroy()
	m := &member{life: wanted, destroy: destroy, gone: make(chan struct{})}
	if err := p.start(m); err != nil {
		p.startFailed(m, err)
		return
	}
	d := m.desktop
	p.mu.Lock()
	p.starting--
	if m.generation == p.generation {
		p.idle = append(p.idle, m)
	} else {
		destroy()
	}
	p.balance()
	p.mu.Unlock()

	select {
	case <-wanted.Done():
	case <-d.Done():
		p.log.Warn("a desktop died", "error", d.Err())
	}
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(idle *member) bool { return idle == m })
	if m.lease == nil && wanted.Err() == nil {
		p.spareFailed()
		// A desktop that dies as it starts must not keep its caller in an endless round of starts.
		if len(p.queue) > p.starting && p.failures > 2 {
			p.queue[0].refuse(fmt.Errorf("desktops die as soon as they have started: %w", d.Err()))
		}
	}
	lease := m.lease
	p.mu.Unlock()
	if lease != nil && wanted.Err() == nil {
		lease.onDeath(d.Err())
	}

	if err := d.Close(); err != nil {
		p.log.Warn("closing a desktop", "error", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total--
	close(m.gone)
	p.balance()
}

// start gives m a desktop. That is prepared, unless the first lease brings a preparation of its own.
func (p *Pool) start(m *member) (err error) {
	p.mu.Lock()
	source := p.source
	m.block, m.generation = p.config, p.generation
	p.mu.Unlock()
	if m.desktop, err = p.open(source.Provider); err != nil {
		return err
	}
	p.mu.Lock()
	leftBlank := len(p.queue) > 0 && p.queue[0].prepare != nil
	p.mu.Unlock()
	if source.Prepare == nil || leftBlank {
		m.blank, m.prepared = true, source.Prepare == nil
		return nil
	}
	if err := source.Prepare(m.life, m.desktop); err != nil {
		_ = m.desktop.Close()
		return err
	}
	m.prepared = true
	return nil
}

// open starts a desktop, and meanwhile keeps what the provider says of it.
func (p *Pool) open(provider desktop.Provider) (desktop.Desktop, error) {
	last := new(string)
	p.mu.Lock()
	p.statuses = append(p.statuses, last)
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.statuses = slices.DeleteFunc(p.statuses, func(status *string) bool { return status == last })
	}()
	return provider.Open(p.life, func(status string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		*last = status
	})
}

func (p *Pool) startFailed(m *member, err error) {
	if p.life.Err() == nil {
		p.log.Error("a desktop did not start", "error", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starting, p.total = p.starting-1, p.total-1
	if m.generation == p.generation { // or else the next start may well work
		if len(p.queue) > p.starting {
			p.queue[0].refuse(fmt.Errorf("no desktop could be started: %w", err))
		}
		p.spareFailed()
	}
	p.balance()
}

// Stats counts the pool's desktops and its queue.
type Stats struct {
	Max     int `json:"max"`
	InUse   int `json:"in_use"`
	Warm    int `json:"warm"`
	Waiting int `json:"waiting"`

	// Granted leases so far, and the time that they spent in the queue.
	Granted int           `json:"-"`
	Waited  time.Duration `json:"-"`
}

// Stats returns the counts of this moment.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := Stats{Max: p.config.Max, InUse: p.leased, Warm: len(p.idle), Waiting: len(p.queue), Granted: p.granted, Waited: p.waited}
	if p.retired {
		stats.Max = p.leased
	}
	return stats
}

// close refuses the queue and destroys every desktop, leased or not.
func (p *Pool) close() {
	p.mu.Lock()
	p.end()
	if p.refill != nil {
		p.refill.Stop()
	}
	for len(p.queue) > 0 {
		p.queue[0].refuse(errClosed)
	}
	p.mu.Unlock()
	p.members.Wait()
}
