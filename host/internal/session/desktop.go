package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
)

// reportInterval is how often a waiting call says what it is waiting for.
const reportInterval = time.Second

// ErrDesktopDied is the kind of a session's Err when that is what ended it.
var ErrDesktopDied = errors.New("the desktop died")

// A Hindrance says why a session that has asked for a desktop has none.
type Hindrance struct {
	Kind string `json:"kind"` // queued, starting or failed
	Text string `json:"text"`
}

// Hindrance returns the zero value for a session that has a desktop, or wants none.
func (s *Session) Hindrance() Hindrance {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	switch {
	case s.startError != nil:
		return Hindrance{"failed", s.startError.Error()}
	case s.lease == nil || s.desktop() != nil:
		return Hindrance{}
	case s.lease.Queued():
		return Hindrance{"queued", s.lease.Status()}
	}
	return Hindrance{"starting", s.lease.Status()}
}

// desktop returns the session's desktop, or nil. The caller holds the lock.
func (s *Session) desktop() desktop.Desktop {
	if s.lease == nil {
		return nil
	}
	select {
	case <-s.lease.Ready():
		d, _ := s.lease.Desktop()
		return d
	default:
		return nil
	}
}

// CurrentDesktop returns the session's desktop if it has one, or nil.
func (s *Session) CurrentDesktop() desktop.Desktop {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.reason != nil {
		return nil
	}
	return s.desktop()
}

// Desktop returns the session's desktop, taking one from the pool if need be. Calls that race
// share one place in the queue, which is given up with the last of them. Each has its own time-out,
// and a patient one has none. report is told what the call is waiting for.
func (s *Session) Desktop(ctx context.Context, patient bool, report func(string)) (desktop.Desktop, error) {
	d, err := s.awaitDesktop(ctx, patient, report)
	if err == nil && s.named {
		// Before any call runs there, so that none is acknowledged and then lost without a word.
		s.recorded.Do(func() { s.manager.record(s.ID) })
	}
	return d, err
}

func (s *Session) awaitDesktop(ctx context.Context, patient bool, report func(string)) (desktop.Desktop, error) {
	lease, d, err := s.await()
	for ; patient && errors.Is(err, errMaxDesktops); lease, d, err = s.await() {
		report("waiting: " + err.Error())
		select {
		case <-time.After(reportInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if lease == nil {
		return d, err
	}
	defer s.stopAwaiting(lease)
	if !patient {
		var cancel context.CancelFunc
		ctx, cancel = lease.Limit(ctx)
		defer cancel()
	}
	if err := wait(ctx, lease.Ready(), func() { report(lease.Status()) }); err != nil {
		return nil, err
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	return lease.Desktop()
}

// await returns the desktop, or else the lease to wait for.
func (s *Session) await() (*pool.Lease, desktop.Desktop, error) {
	m := s.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	d := s.desktop()
	if d != nil {
		select {
		case <-d.Done():
			s.lose(d.Err())
		default:
		}
	}
	switch {
	case s.reason != nil:
		return nil, nil, s.reason
	case d != nil:
		return nil, d, nil
	case s.lease == nil:
		p, prepare, err := s.plan()
		if err = cmp.Or(err, m.roomForDesktop(s.ID.Owner)); err != nil {
			return nil, nil, err
		}
		s.lease, s.awaiting = p.Request(s.ID.Owner, prepare, func(err error) {
			m.mu.Lock()
			defer m.mu.Unlock()
			s.lose(err)
		}), 0
		s.startError = nil
	}
	s.awaiting++
	return s.lease, nil, nil
}

func (s *Session) stopAwaiting(lease *pool.Lease) {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.lease != lease || s.desktop() != nil {
		return
	}
	s.awaiting--
	select {
	case <-lease.Ready():
		if _, s.startError = lease.Desktop(); s.startError == nil {
			return // granted this instant
		}
	default:
		if s.awaiting > 0 {
			return
		}
	}
	lease.Release()
	s.lease = nil
}

// lose ends the session because its desktop died. The caller holds the lock.
func (s *Session) lose(err error) {
	if s.reason == nil {
		s.manager.end(s, worded{s.lostError(fmt.Sprintf("its desktop died (%v)", err)).Error(), ErrDesktopDied}, true)
	}
}

// wait blocks until ready is closed or ctx ends, and calls tick now and then.
func wait(ctx context.Context, ready <-chan struct{}, tick func()) error {
	timer := time.NewTimer(reportInterval / 4)
	defer timer.Stop()
	for {
		select {
		case <-ready:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timer.C:
			tick()
			timer.Reset(reportInterval)
		}
	}
}
