// Package session keeps each client's work apart: its desktop, its toolsets and its active tasks.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/toolset"
)

// MaxNameLength bounds, in bytes, the names that callers make up: of sessions, tasks, processes and roots.
const MaxNameLength = 256

// ErrShuttingDown refuses new work, and cancels what outlasts the grace.
var ErrShuttingDown = errors.New("the host is shutting down")

// ID names a session. Names are per owner, so one token cannot name another's session.
type ID struct{ Owner, Name string }

// CheckName refuses a name that is too long or could forge a line in a log or a terminal.
func CheckName(what, name string) error {
	if len(name) > MaxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%s must be at most %d bytes of UTF-8, without control characters", what, MaxNameLength)
	}
	return nil
}

// Manager owns the sessions.
type Manager struct {
	config  config.Sessions
	workers int
	pool    *pool.Pool
	log     hclog.Logger
	quit    chan struct{}
	endings sync.WaitGroup // and the sweeper

	mu       sync.Mutex // guards the rest, and the sessions' fields; taken before the pool's lock
	sessions map[ID]*Session
	notices  notices
	closed   bool
	onEnd    []func(s *Session, reason error, lost bool)
}

// NewManager starts a manager and its sweeper. workers is the number of calls at once in a toolset.
func NewManager(settings config.Sessions, workers int, desktops *pool.Pool, log hclog.Logger) *Manager {
	m := &Manager{config: settings, workers: workers, pool: desktops, log: log, quit: make(chan struct{}), sessions: map[ID]*Session{}}
	m.endings.Go(func() {
		ticker := time.NewTicker(settings.SweepInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.sweep()
			case <-m.quit:
				return
			}
		}
	})
	return m
}

// Hold returns the session, made if need be, and keeps it from idle cleanup until release is called.
// Lookup and hold share one lock, so the sweeper cannot come between them. The context
// ends, with the reason as its cause, when the session does.
func (m *Manager) Hold(ctx context.Context, id ID) (_ *Session, _ context.Context, release func(), err error) {
	if err := CheckName("session_id", id.Name); err != nil {
		return nil, nil, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, nil, nil, ErrShuttingDown
	}
	// Work that ended with its session must not make it anew, nor take a notice that nobody would read.
	if ctx.Err() != nil {
		return nil, nil, nil, context.Cause(ctx)
	}
	s := m.sessions[id]
	if s == nil {
		if reason := m.notices.take(id); reason != nil {
			return nil, nil, nil, reason
		}
		if len(m.sessions) >= m.config.Max {
			return nil, nil, nil, fmt.Errorf("there are %d sessions, which is the limit; end one with cleanup_session, or raise sessions.max", m.config.Max)
		}
		s = &Session{ID: id, Toolsets: toolset.NewCache(m.workers), manager: m, created: time.Now(), tasks: map[string]time.Time{}, ended: make(chan struct{})}
		m.sessions[id] = s
	}
	ctx, release, err = s.hold(ctx)
	return s, ctx, release, err
}

// Find returns a live session without making or touching it, or nil.
func (m *Manager) Find(id ID) *Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sessions[id]
}

// All returns the live sessions, oldest first.
func (m *Manager) All() []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.sessions), func(a, b *Session) int {
		return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.ID.Name, b.ID.Name))
	})
}

// OnEnd adds an observer of the end of each session. lost says that it came against the owner's will.
// The observer runs under the manager's lock, so it must neither block nor call the manager or a session.
func (m *Manager) OnEnd(observer func(s *Session, reason error, lost bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onEnd = append(m.onEnd, observer)
}

// Max returns the limit on sessions.
func (m *Manager) Max() int { return m.config.Max }

// Pool returns the counts of the desktop pool.
func (m *Manager) Pool() pool.Stats { return m.pool.Stats() }

// Cleanup ends a session at its owner's wish, cancelling what runs, and reports whether there was one.
func (m *Manager) Cleanup(ctx context.Context, id ID, how string) bool {
	return m.finish(ctx, id, fmt.Errorf("session %q was ended %s; a call that was running may have been done in part", id.Name, how), false)
}

// Evict ends a session over its owner's head, so the next call on it is told why.
func (m *Manager) Evict(ctx context.Context, id ID, how string) bool {
	return m.finish(ctx, id, lostError(id, "it was ended "+how), true)
}

const (
	// teardownWait bounds how long the one who ends a session waits for its desktop to be gone.
	teardownWait = 2 * time.Second
	// exitWait is how long a session's instances have to exit before their desktop is destroyed.
	exitWait = time.Second
)

func (m *Manager) finish(ctx context.Context, id ID, reason error, notify bool) bool {
	m.mu.Lock()
	s := m.sessions[id]
	if s == nil {
		if !notify {
			_ = m.notices.take(id)
		}
		m.mu.Unlock()
		return false
	}
	done := m.end(s, reason, notify)
	m.mu.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(teardownWait):
	}
	return true
}

func lostError(id ID, why string) error {
	return fmt.Errorf("session %q is gone, with its windows and files: %s. The next call starts afresh, on a new desktop", id.Name, why)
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
	lease, hadDesktop := s.lease, s.desktop() != nil
	if notify && hadDesktop {
		m.notices.put(s.ID, reason)
	}
	if lease != nil && !hadDesktop {
		lease.Release() // leave the queue now
	}
	finished := make(chan struct{})
	m.endings.Go(func() {
		defer close(finished)
		m.log.Info("session ended", "session", s.ID.Name, "owner", s.ID.Owner, "reason", reason)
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
		<-lease.Release()
	}
	<-closed
}

func (m *Manager) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if s.activeTasks() == 0 && time.Since(s.lastActivity) >= m.config.IdleTimeout {
			why := fmt.Sprintf("it was idle for %s and was swept (register_task keeps a session between calls)", m.config.IdleTimeout)
			m.end(s, lostError(s.ID, why), true)
		}
	}
}

// Close ends every session, and returns when their instances and desktops are released.
func (m *Manager) Close() {
	m.mu.Lock()
	if !m.closed {
		m.closed = true
		close(m.quit)
	}
	for _, s := range m.sessions {
		m.end(s, ErrShuttingDown, false)
	}
	m.mu.Unlock()
	m.endings.Wait()
}
