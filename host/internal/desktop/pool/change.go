package pool

import (
	"fmt"

	"github.com/deskhost/deskhost/host/internal/config"
)

// Block returns the pool's settings.
func (p *Pool) Block() config.Desktop {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.config
}

// configure changes the settings, and unless source is nil the kind of desktop that is started from now on.
func (p *Pool) configure(block config.Desktop, source *Source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config, p.retired = block, false
	if source != nil {
		p.source = *source
		p.renew()
	}
	wanted := block.Warm
	if block.Reuse {
		wanted = block.Max
	}
	p.trimIdle(max(0, min(wanted, block.Max-p.leased)))
	p.balance()
}

// retire starts no more desktops. Those that are leased go on.
func (p *Pool) retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retired = true
	p.renew()
	for len(p.queue) > 0 {
		p.queue[0].refuse(p.errRetired())
	}
}

func (p *Pool) errRetired() error {
	return fmt.Errorf("%w %q: a reload has removed it", ErrUnknown, p.config.Name)
}

// Renew replaces the spares, because what they were prepared from has changed.
func (p *Pool) Renew() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.renew()
	p.balance()
}

// renew makes every desktop so far unfit for a further lease. The caller holds the lock, as for trimIdle.
func (p *Pool) renew() {
	p.generation++
	p.trimIdle(0)
	p.failures = 0
	if p.refill != nil && p.refill.Stop() {
		p.refill = nil
	}
}

// trimIdle destroys all but the first idle desktops.
func (p *Pool) trimIdle(kept int) {
	for len(p.idle) > kept {
		last := len(p.idle) - 1
		p.idle[last].destroy()
		p.idle = p.idle[:last]
	}
}
