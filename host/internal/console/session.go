package console

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/session"
)

// callsEvery gathers the calls of a busy agent into fewer messages.
const callsEvery = 50 * time.Millisecond

// serveSession shows one session until it or the socket ends. A tile gets a small screen, and nothing else.
func (c *Console) serveSession(ctx context.Context, s *socket, watched *session.Session, tile bool, requests <-chan request) error {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer cancel()

	viewer := c.router.Viewer(s.who.caller(), watched)
	screen := newStream(viewer, s, watched, tile)
	work.Go(func() { screen.run(ctx) })
	person := &driver{console: c, viewer: viewer, socket: s, session: watched, changed: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
	if !tile {
		work.Go(func() { c.report(ctx, s, watched, person.changed) })
		work.Go(func() { person.run(ctx) })
	}
	for {
		select {
		case r := <-requests:
			switch {
			case r.Type == "ack":
				screen.acknowledge()
			case tile:
			case r.Type == "end":
				c.end(ctx, watched, s.who)
			case !person.enqueue(r):
				s.send("notice", "The desktop does not keep up with your input, so it was handed back.")
				return nil
			}
		case <-watched.Ended():
			s.send("ended", watched.Err().Error())
			return errGone
		case <-ctx.Done():
			return nil
		}
	}
}

// report sends the session's state and its calls as they change.
func (c *Console) report(ctx context.Context, s *socket, watched *session.Session, changed chan struct{}) {
	defer c.journal.watch(watched.ID, changed)()
	var last session.Info
	var revision uint64
	for {
		info := watched.Info()
		if !reflect.DeepEqual(info, last) {
			s.send("session", info)
			last = info
		}
		var calls []call
		if calls, revision = c.journal.since(watched.ID, info.CreatedAt, revision); len(calls) > 0 {
			s.send("calls", calls)
		}
		if !pause(ctx, callsEvery) {
			return
		}
		select {
		case <-changed:
		case <-time.After(stateEvery):
		case <-ctx.Done():
		}
	}
}
