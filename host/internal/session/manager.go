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
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/store"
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
	config    config.Sessions // its Max is guarded by mu
	workers   int
	pools     *pool.Set
	store     *store.Store
	log       hclog.Logger
	quit      chan struct{}
	endings   sync.WaitGroup // and the sweeper, and its saves
	saveSlots chan struct{}
	tokens    atomic.Pointer[map[string]config.Token] // by name, without their values

	recording sync.Mutex       // orders the uses of records, and guards written; taken before mu
	written   map[ID]time.Time // of each record as this host last saw it

	mu       sync.Mutex // guards the rest, and the sessions' fields; taken before the pool's lock
	sessions map[ID]*Session
	notices  notices
	saved    map[ID]savedSession
	saving   map[ID]chan struct{} // closed when the save is over
	closed   bool
	onEnd    []func(s *Session, reason error, lost bool)
}

// NewManager starts a manager and its sweeper. workers is the number of calls at once in a toolset.
func NewManager(settings config.Sessions, workers int, desktops *pool.Set, stored *store.Store, log hclog.Logger) *Manager {
	m := &Manager{
		config: settings, workers: workers, pools: desktops, store: stored, log: log,
		quit: make(chan struct{}), saveSlots: make(chan struct{}, savesAtOnce), written: map[ID]time.Time{},
		sessions: map[ID]*Session{}, saved: map[ID]savedSession{}, saving: map[ID]chan struct{}{},
	}
	m.tokens.Store(new(map[string]config.Token))
	m.recall()
	m.expire()
	m.endings.Go(func() {
		ticker := time.NewTicker(settings.SweepInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.sweep()
				m.expire()
			case <-m.quit:
				return
			}
		}
	})
	return m
}

// Use is what a way in knows of a session beside its id.
type Use struct {
	// Named says that its owner chose its name, and so may come back to it after a restart.
	Named bool
	// Desktop is the block that it gets a desktop from, unless it chooses one; "" for the default.
	Desktop string
}

// Hold returns the session, made if need be, and keeps it from idle cleanup until release is called.
// Lookup and hold share one lock, so the sweeper cannot come between them. The context
// ends, with the reason as its cause, when the session does.
func (m *Manager) Hold(ctx context.Context, id ID, use Use) (_ *Session, _ context.Context, release func(), err error) {
	if err := CheckName("session_id", id.Name); err != nil {
		return nil, nil, nil, err
	}
	if use.Named {
		if err := m.refresh(id); err != nil {
			return nil, nil, nil, err
		}
	}
	m.mu.Lock()
	m.awaitSave(ctx, id)
	s, lost, err := m.find(ctx, id, use)
	if err == nil {
		ctx, release, err = s.hold(ctx)
	}
	m.mu.Unlock()
	if lost.named {
		m.record(id)
	}
	return s, ctx, release, err
}

// awaitSave waits while the session is being saved. The caller holds the lock, which is free meanwhile.
func (m *Manager) awaitSave(ctx context.Context, id ID) {
	for m.saving[id] != nil && ctx.Err() == nil && !m.closed {
		if s := m.sessions[id]; s != nil {
			s.lastActivity = time.Now() // so it keeps its desktop
		}
		over := m.saving[id]
		m.mu.Unlock()
		select {
		case <-over:
		case <-ctx.Done():
		}
		m.mu.Lock()
	}
}

// find returns the session, made if need be, or the notice that stands in its place. The caller holds the lock.
func (m *Manager) find(ctx context.Context, id ID, use Use) (s *Session, lost notice, err error) {
	if m.closed {
		return nil, lost, ErrShuttingDown
	}
	// Work that ended with its session must not make it anew, nor take a notice that nobody would read.
	if ctx.Err() != nil {
		return nil, lost, context.Cause(ctx)
	}
	if s = m.sessions[id]; s == nil {
		if lost = m.notices.take(id); lost.reason != nil {
			return nil, lost, lost.reason
		}
		if err := m.roomForSession(id.Owner); err != nil {
			return nil, lost, err
		}
		s = &Session{
			ID: id, Toolsets: toolset.NewCache(m.workers), manager: m, named: use.Named,
			created: time.Now(), tasks: map[string]time.Time{}, ended: make(chan struct{}),
		}
		m.sessions[id] = s
	}
	s.defaultDesktop = cmp.Or(use.Desktop, s.defaultDesktop)
	return s, lost, nil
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
func (m *Manager) Max() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.config.Max
}

// SetMax changes the limit on sessions, and ends none.
func (m *Manager) SetMax(most int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.config.Max = most
}

// Pool returns the counts of all desktop pools together.
func (m *Manager) Pool() pool.Stats { return m.pools.Stats() }

// Pools returns the desktop pools.
func (m *Manager) Pools() *pool.Set { return m.pools }
