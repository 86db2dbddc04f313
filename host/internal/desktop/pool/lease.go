package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
)

// recheck is how often a wait past its time-out looks again whether a desktop is on its way.
const recheck = time.Second

var errGivenUp = errors.New("the wait for a desktop was given up")

// Lease is a place in the queue, and then the right to one desktop. Its holder must release it.
type Lease struct {
	pool    *Pool
	owner   string
	round   int
	prepare Prepare
	onDeath func(error)
	since   time.Time
	ready   chan struct{}

	// Guarded by the pool's lock. member and err do not change once ready is closed.
	member   *member
	err      error
	released bool
}

// Request joins the queue, without blocking. onDeath is called if the desktop dies while it is leased.
// With prepare, the lease gets a blank desktop and does that to it, in place of what the block would do.
func (p *Pool) Request(owner string, prepare Prepare, onDeath func(error)) *Lease {
	l := &Lease{pool: p, owner: owner, prepare: prepare, onDeath: onDeath, since: time.Now(), ready: make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		l.refuse(errClosed)
		return l
	}
	if p.retired {
		l.refuse(p.errRetired())
		return l
	}
	p.enqueue(l)
	p.balance()
	return l
}

// enqueue gives each owner one lease in each round, so that one with many holds up no other. The caller holds the lock.
func (p *Pool) enqueue(l *Lease) {
	l.round = max(p.round, p.served[l.owner]+1)
	at := 0
	for i, queued := range p.queue {
		if queued.owner == l.owner {
			l.round = max(l.round, queued.round+1)
		}
		if queued.round <= l.round {
			at = i + 1
		}
	}
	p.queue = slices.Insert(p.queue, at, l)
}

// Limit bounds one caller's wait for the lease, which several may share. The context ends once
// acquire_timeout has passed and the pool is still full, or the provider has said what holds a
// start up. That start goes on, and makes a spare. A start without a word is waited for: the provider bounds it.
func (l *Lease) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	settings := l.pool.Block()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for pause := settings.AcquireTimeout; ; pause = recheck {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if place, status := l.place(); place > 0 {
				cancel(fmt.Errorf("all %d desktops are in use after %s; end one with cleanup_session, or %s",
					settings.Max, settings.AcquireTimeout, settings.HowToGrow()))
			} else if status != "" {
				cancel(fmt.Errorf("no desktop after %s: %s; it is still starting, so call again, or raise desktop.acquire_timeout",
					settings.AcquireTimeout, status))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// place counts from 1 among the leases for which the pool has no room. For any other it is
// less, and status is what holds up the oldest start that is held up.
func (l *Lease) place() (place int, status string) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.queue, l)
	if at < 0 {
		return 0, ""
	}
	for _, last := range p.statuses {
		status = cmp.Or(status, *last)
	}
	return at + 1 - (p.config.Max - p.leased), status
}

// grant gives the lease its desktop. The caller holds the lock, as for refuse and settle.
func (l *Lease) grant(m *member) {
	p := l.pool
	l.member, m.lease, m.blank = m, l, false
	p.leased, p.failures = p.leased+1, 0
	p.round, p.served[l.owner] = l.round, l.round
	p.granted, p.waited = p.granted+1, p.waited+time.Since(l.since)
	if l.prepare == nil {
		l.settle()
		return
	}
	l.leaveQueue()
	p.members.Go(func() {
		err := l.prepare(m.life, m.desktop)
		p.mu.Lock()
		defer p.mu.Unlock()
		if l.released {
			err = errGivenUp
		} else if err != nil {
			l.giveBack()
		}
		l.err = err
		l.settle()
	})
}

func (l *Lease) refuse(err error) {
	l.err = err
	l.settle()
}

func (l *Lease) settle() {
	l.leaveQueue()
	close(l.ready)
}

func (l *Lease) leaveQueue() {
	l.pool.queue = slices.DeleteFunc(l.pool.queue, func(queued *Lease) bool { return queued == l })
}

// Ready is closed when the lease has a desktop or has been refused.
func (l *Lease) Ready() <-chan struct{} { return l.ready }

// Desktop returns the desktop, or why there is none. Ready must be closed.
func (l *Lease) Desktop() (desktop.Desktop, error) {
	if l.err != nil {
		return nil, l.err
	}
	return l.member.desktop, nil
}

// Block returns the settings that the lease's desktop was started with, or else the pool's.
// Of a later reload, only persist applies to it.
func (l *Lease) Block() config.Desktop {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.member == nil {
		return p.config
	}
	block := l.member.block
	block.Persist = p.config.Persist && block.CanSave() == nil
	return block
}

// Status says what a lease in the queue is waiting for.
func (l *Lease) Status() string {
	place, status := l.place()
	if place > 0 {
		return fmt.Sprintf("waiting for a desktop: all %d are in use; place %d in the queue", l.pool.Block().Max, place)
	}
	return cmp.Or(status, "starting a desktop")
}

// Queued reports whether the lease waits for another to be released.
func (l *Lease) Queued() bool {
	place, _ := l.place()
	return place > 0
}

// HandsOn reports whether the desktop will go to another lease after this one.
func (l *Lease) HandsOn() bool { return l.pool.Block().Reuse && l.prepare == nil }

// Release leaves the queue, or gives the desktop back to be destroyed or, with reuse, handed on.
// It does not block; the channel is closed once the desktop is gone or handed on.
func (l *Lease) Release() <-chan struct{} {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case l.released || l.err != nil:
		return l.ready
	case l.member == nil:
		l.refuse(errGivenUp)
		p.balance() // it may have held up those behind it
		return l.ready
	}
	return l.giveBack()
}

// giveBack ends the lease of a desktop. The caller holds the lock.
func (l *Lease) giveBack() <-chan struct{} {
	p, m := l.pool, l.member
	l.released, m.lease, p.leased = true, nil, p.leased-1
	// A desktop with one caller's snapshot in it is not for the next.
	reusable := p.config.Reuse && l.prepare == nil && m.generation == p.generation
	if reusable && !dead(m.desktop) && p.life.Err() == nil {
		p.idle = slices.Insert(p.idle, 0, m)
		p.balance()
		return l.ready
	}
	m.destroy()
	return m.gone
}
