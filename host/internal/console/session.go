package console

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/session"
)

// stepsEvery gathers the calls of a busy agent into fewer messages.
const stepsEvery = 50 * time.Millisecond

// serveSession shows one session, live or ended, until the socket ends. A tile gets a small screen, and nothing else.
func (c *Console) serveSession(ctx context.Context, s *socket, h *history, tile bool, requests <-chan request) error {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer cancel()

	changed := make(chan struct{}, 1)
	live, stop := c.journal.watch(h, changed)
	defer stop()
	if !tile {
		work.Go(func() { c.report(ctx, s, h, changed) })
	}
	if live != nil && !c.serveDesktop(ctx, s, live, tile, requests, changed) {
		return nil
	}
	if tile {
		return errGone
	}
	for { // the calls that the end has cut short are still to be reported
		select {
		case <-requests:
		case <-ctx.Done():
			return nil
		}
	}
}

// serveDesktop sends the screen and takes requests. It reports whether it stopped because the session ended.
func (c *Console) serveDesktop(ctx context.Context, s *socket, live *session.Session, tile bool, requests <-chan request, changed chan struct{}) bool {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer cancel()

	viewer := c.router.Viewer(s.who.caller(), live)
	screen := newStream(viewer, s, live, tile)
	work.Go(func() { screen.run(ctx) })
	person := &driver{console: c, viewer: viewer, socket: s, session: live, changed: changed, wake: make(chan struct{}, 1)}
	work.Go(func() { person.run(ctx) })
	for {
		select {
		case r := <-requests:
			switch {
			case r.Type == "ack":
				screen.acknowledge()
			case tile:
			case r.Type == "end":
				c.end(ctx, live, s.who)
			case !person.enqueue(r):
				s.send("notice", "The desktop does not keep up with your input, so it was handed back.")
				return false
			}
		case <-live.Ended():
			return true
		case <-ctx.Done():
			return false
		}
	}
}

// report sends the session's state, its steps and its running calls as they change.
func (c *Console) report(ctx context.Context, s *socket, h *history, changed <-chan struct{}) {
	var lastSummary summary
	var lastRunning []step
	for sent := 0; ; {
		now, steps, running := c.journal.read(h, sent)
		if !reflect.DeepEqual(now, lastSummary) {
			s.send("session", now)
		}
		if len(steps) > 0 {
			s.send("steps", steps)
		}
		if !reflect.DeepEqual(running, lastRunning) {
			s.send("running", running)
		}
		lastSummary, lastRunning, sent = now, running, now.Calls
		if !pause(ctx, stepsEvery) {
			return
		}
		select {
		case <-changed:
		case <-time.After(stateEvery):
		case <-ctx.Done():
		}
	}
}
