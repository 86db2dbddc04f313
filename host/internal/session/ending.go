package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop/pool"
)

const (
	// teardownWait bounds how long the one who ends a session waits for its instances and its desktop to be gone.
	teardownWait = 2 * time.Second
	// exitWait is how long a session's instances have to exit before their desktop is destroyed.
	exitWait = time.Second
	// closeWait is how much of that goes to the desktop, whose applications may take their time to close.
	closeWait = 500 * time.Millisecond
)

// Cleanup ends a session at its owner's wish, cancelling what runs, and discards what is saved of it.
// It reports whether there was either.
func (m *Manager) Cleanup(ctx context.Context, id ID, how string) bool {
	return m.finish(ctx, id, false, func(*Session) error {
		return cleanupError(fmt.Sprintf("session %q was ended %s", id.Name, how))
	})
}

// cleanupError is what a call gets that a Cleanup cuts short.
type cleanupError string

func (e cleanupError) Error() string {
	return string(e) + "; a call that was running may have been done in part"
}

// Why words the reason for a session's end for those who read of it, and had no call running.
func Why(reason error) string {
	if plain, ok := errors.AsType[cleanupError](reason); ok {
		return string(plain)
	}
	return reason.Error()
}

// Evict is Cleanup over the owner's head, so the next call on the session is told why.
func (m *Manager) Evict(ctx context.Context, id ID, how string) bool {
	return m.finish(ctx, id, true, func(s *Session) error { return s.lostError("it was ended " + how) })
}

func (m *Manager) finish(ctx context.Context, id ID, notify bool, reason func(*Session) error) bool {
	if m.refresh(id) != nil {
		return false
	}
	m.mu.Lock()
	s := m.sessions[id]
	_, wasSaved := m.saved[id]
	delete(m.saved, id)
	var done <-chan struct{}
	recorded := wasSaved
	switch {
	case s != nil:
		why := reason(s)
		if notify && wasSaved && s.desktop() == nil { // it was yet to be resumed
			m.notices.put(notice{id, why, true})
		}
		done, recorded = m.end(s, why, notify), s.named
	case !notify:
		recorded = m.notices.take(id).named || wasSaved
	case wasSaved:
		m.notices.take(id) // which promises a resume
		m.notices.put(notice{id, reason(&Session{ID: id, manager: m}), true})
	}
	m.mu.Unlock()
	if recorded {
		m.record(id)
	}
	if s == nil {
		return wasSaved
	}
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(teardownWait):
	}
	return true
}

// lostError tells the owner why the session lost its desktop, and what the next call gets. The caller holds the lock.
func (s *Session) lostError(why string) error {
	if saved, ok := s.manager.saved[s.ID]; ok {
		return fmt.Errorf("session %q has lost its desktop: %s. The next call resumes it as it was saved at %s, without what was done since",
			s.ID.Name, why, saved.at.Format(time.RFC3339))
	}
	next := "The next call starts afresh, on a new desktop"
	if s.choice != (Choice{}) {
		next += "; to choose that, make it start_session"
	}
	return fmt.Errorf("session %q is gone, with its windows and files: %s. %s", s.ID.Name, why, next)
}

// end takes a live session out and tears it down in the background. With notify, an owner who
// had a desktop is told at the next call rather than handed a blank one. The caller holds the lock.
func (m *Manager) end(s *Session, reason error, notify bool) (done <-chan struct{}) {
	delete(m.sessions, s.ID)
	s.reason = reason
	for _, observer := range m.onEnd {
		observer(s, reason, notify)
	}
	close(s.ended)
	s.holds.Cancel(reason)
	s.saves.Cancel(reason)
	lease, hadDesktop := s.lease, s.desktop() != nil
	if notify && hadDesktop {
		m.notices.put(notice{s.ID, reason, s.named})
	}
	if lease != nil && !hadDesktop {
		lease.Release() // leave the queue now
	}
	finished := make(chan struct{})
	m.endings.Go(func() {
		defer close(finished)
		m.log.Info("session ended", "session", s.ID.Name, "owner", s.ID.Owner, "reason", Why(reason))
		if s.named && hadDesktop {
			m.record(s.ID)
		}
		s.tearDown(lease)
	})
	return finished
}

// tearDown ends the instances and then gives up the lease, which may be nil. A desktop that is
// handed on must not carry them along; any other does not wait long for one that hangs.
func (s *Session) tearDown(lease *pool.Lease) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.Toolsets.Close()
	}()
	if lease != nil {
		var overdue <-chan time.Time
		if !lease.HandsOn() {
			overdue = time.After(exitWait)
		}
		select {
		case <-closed:
		case <-overdue:
		}
		select {
		case <-lease.Release():
		case <-time.After(closeWait):
		}
	}
	<-closed
}

// idle reports whether the sweeper may take the session. The caller holds the lock.
func (s *Session) idle() bool {
	return s.activeTasks() == 0 && time.Since(s.lastActivity) >= s.manager.config.IdleTimeout
}

func (m *Manager) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		switch {
		case !s.idle() || m.saving[s.ID] != nil:
		case s.persists():
			m.suspend(s)
		default:
			why := fmt.Sprintf("it was idle for %s and was swept (register_task keeps a session between calls)", m.config.IdleTimeout)
			m.end(s, s.lostError(why), true)
		}
	}
}

// Close saves the sessions that persist and ends them all. It returns when their instances and desktops are released.
func (m *Manager) Close() {
	m.mu.Lock()
	if !m.closed {
		m.closed = true
		close(m.quit)
	}
	for _, s := range m.sessions {
		switch {
		case m.saving[s.ID] != nil:
		case s.persists():
			m.suspend(s)
		default:
			m.endWithHost(s, whyRestarted)
		}
	}
	m.mu.Unlock()
	m.endings.Wait()
}

const whyRestarted = "the host was restarted"

// endWithHost ends a session at shutdown, and leaves the next host what to tell its owner. The caller holds the lock.
func (m *Manager) endWithHost(s *Session, why string) {
	if s.named && s.desktop() != nil {
		m.notices.put(notice{s.ID, s.lostError(why), true})
	}
	m.end(s, ErrShuttingDown, false)
}
