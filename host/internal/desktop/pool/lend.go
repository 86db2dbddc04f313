package pool

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/host/internal/process"
)

// Lend does a short job on a desktop that no session has. If the pool is full, that is a blank
// one beyond max, one at a time: a plugin must be added whatever the sessions hold.
func (p *Pool) Lend(ctx context.Context, job func(process.Place) error) error {
	l := p.Request("", nil, func(error) {})
	defer l.Release()
	if l.Queued() {
		l.Release()
		return p.lendExtra(ctx, job)
	}
	ctx, cancel := l.Limit(ctx)
	defer cancel()
	select {
	case <-l.Ready():
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	d, err := l.Desktop()
	if err != nil {
		return err
	}
	return job(d)
}

func (p *Pool) lendExtra(ctx context.Context, job func(process.Place) error) error {
	select {
	case p.extra <- struct{}{}:
		defer func() { <-p.extra }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	p.mu.Lock()
	provider := p.source.Provider
	p.mu.Unlock()
	d, err := provider.Open(ctx, func(string) {})
	if err != nil {
		return err
	}
	return errors.Join(job(d), d.Close())
}
