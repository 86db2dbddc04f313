package x11

import (
	"context"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Subscription queues events, without loss, for one reader.
type Subscription struct {
	conn  *Conn
	match func(xgb.Event) bool
	queue []xgb.Event // guarded by conn.mu
	ready chan struct{}
}

// Subscribe queues the events for which match is true, until Close. match runs
// for every event of the connection and must only look at it.
//
// The root window's structure, substructure and property events are always
// selected; do not replace its event mask.
func (c *Conn) Subscribe(match func(xgb.Event) bool) *Subscription {
	s := &Subscription{conn: c, match: match, ready: make(chan struct{}, 1)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscriptions[s] = struct{}{}
	return s
}

// Close ends the subscription.
func (s *Subscription) Close() {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	delete(s.conn.subscriptions, s)
}

// Ready receives when Take may have something.
func (s *Subscription) Ready() <-chan struct{} { return s.ready }

// Take removes and returns all queued events.
func (s *Subscription) Take() []xgb.Event {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	events := s.queue
	s.queue = nil
	return events
}

// Next waits for one event, for the end of ctx, or for that of the connection.
func (s *Subscription) Next(ctx context.Context) (xgb.Event, error) {
	for {
		s.conn.mu.Lock()
		var event xgb.Event
		if len(s.queue) > 0 {
			event, s.queue = s.queue[0], s.queue[1:]
		}
		s.conn.mu.Unlock()
		if event != nil {
			return event, nil
		}
		select {
		case <-s.ready:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-s.conn.Done():
			return nil, s.conn.Err()
		}
	}
}

func (c *Conn) pump() {
	for {
		event, unchecked := c.X.WaitForEvent()
		if unchecked != nil {
			continue // whoever cares about an error makes a checked request
		}
		if event == nil {
			c.fail(ErrDisconnected)
			return
		}
		c.mu.Lock()
		for s := range c.subscriptions {
			if s.match(event) {
				s.queue = append(s.queue, event)
				select {
				case s.ready <- struct{}{}:
				default:
				}
			}
		}
		c.mu.Unlock()
	}
}

// recheckInterval catches what the root window is not told of, such as a new title.
const recheckInterval = 25 * time.Millisecond

// Await asks done now and whenever the windows may have changed, until it says
// true or fails, or until the timeout.
func (c *Conn) Await(ctx context.Context, timeout time.Duration, done func() (bool, error)) error {
	changes := c.Subscribe(func(e xgb.Event) bool {
		switch e.(type) {
		case xproto.PropertyNotifyEvent, xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ConfigureNotifyEvent, xproto.DestroyNotifyEvent:
			return true
		}
		return false
	})
	defer changes.Close()
	deadline := time.Now().Add(timeout)
	for {
		changes.Take()
		late := time.Now().After(deadline)
		if ok, err := done(); ok || err != nil {
			return err
		}
		if late {
			return desk.ErrTimeout
		}
		select {
		case <-changes.Ready():
		case <-time.After(recheckInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.Done():
			return c.Err()
		}
	}
}
