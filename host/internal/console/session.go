package console

import (
	"context"
	"errors"
	"sync"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/session"
)

// serveSession shows one session, live or ended, until the socket ends. A tile gets a small screen, and nothing else.
func (c *Console) serveSession(ctx context.Context, s *socket, h hello, requests <-chan request) error {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer cancel()

	tile, changed := h.View == "tile", make(chan struct{}, 1)
	r := &report{console: c, socket: s, history: c.journal.find(s.who.sees, h.place)}
	var live *session.Session
	if r.history != nil {
		var stop func()
		live, stop = c.journal.watch(r.history, changed)
		defer stop()
	} else if !tile {
		var err error
		if r.recording, err = c.openRecording(s.who.rights, h.Recording); errors.Is(err, record.ErrNotFound) {
			return errGone
		} else if err != nil {
			s.send("notice", "The recording cannot be read: "+shorten(err.Error(), maxError)+".")
			return errors.New("the recording cannot be read")
		}
	}
	if !tile {
		work.Go(func() { r.run(ctx, changed, s.asked) })
	}
	if live != nil && !c.serveDesktop(ctx, s, live, tile, requests, changed) {
		return nil
	}
	if tile {
		return errGone
	}
	for { // what has ended can still be read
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
