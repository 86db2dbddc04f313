package router

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
)

// ErrNoDesktop means that a session has not needed a desktop yet.
var ErrNoDesktop = errors.New("the session has no desktop yet")

// place waits for what the call needs in order to run: a desktop, a worker, and its turn after a person's.
func (r *Router) place(ctx context.Context, c *call) (_ context.Context, err error) {
	if c.host != nil {
		return ctx, nil
	}
	patience := r.timeout(c.plugin)
	if c.place, err = c.where(ctx); err != nil {
		return nil, err
	}
	yieldsToPerson := c.onDesktop() && c.purpose != forPerson

	if c.purpose == forCaller && c.nesting.depth == 0 { // a nested call runs on its parent's worker
		// Before the worker, so that every call that waits for a person is told why.
		if yieldsToPerson {
			if err := c.session.AwaitHandBack(ctx, patience, c.progress.waiting); err != nil {
				return nil, err
			}
		}
		release, err := c.work.toolset.Work(ctx)
		if err != nil {
			return nil, err
		}
		c.hold(release)
	}
	if yieldsToPerson {
		var leave func()
		if ctx, leave, err = c.session.Drive(ctx, patience, c.progress.waiting); err != nil {
			return nil, err
		}
		c.hold(func() { c.whenStopped(leave) })
	}
	return ctx, nil
}

// whenStopped calls do once the plugin no longer acts for the call, without waiting for that.
func (c *call) whenStopped(do func()) {
	stopped := c.stopped
	if c.stopped = nil; stopped == nil {
		do()
		return
	}
	go func() {
		<-stopped
		do()
	}()
}

func (c *call) onDesktop() bool {
	return c.plugin != nil && c.plugin.Config.Scope == config.ScopeDesktop
}

// where returns the place of the plugin's instance.
func (c *call) where(ctx context.Context) (process.Place, error) {
	if !c.onDesktop() {
		return c.plugin.Local(), nil
	}
	if c.work != nil {
		return c.session.Desktop(ctx, c.work.Patient, c.progress.waiting)
	}
	if current := c.session.CurrentDesktop(); current != nil {
		return current, nil
	}
	return nil, ErrNoDesktop
}

func (r *Router) timeout(p *plugin.Plugin) time.Duration {
	return cmp.Or(p.Config.Timeout, r.execution.Timeout)
}
