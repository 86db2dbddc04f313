package session

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
)

// ErrForbiddenDesktop is wrapped by the error for a desktop block that a token may not use.
var ErrForbiddenDesktop = errors.New("forbidden desktop")

// ErrAtLimit is why a token gets no further session or desktop.
var ErrAtLimit = errors.New("is at its limit")

var errMaxDesktops = fmt.Errorf("%w of desktops", ErrAtLimit)

// Token returns an owner's rights and limits as they are now. An owner that never had a token block is not bounded.
func (m *Manager) Token(owner string) config.Token { return (*m.tokens.Load())[owner] }

// removedToken allows nothing. It stands for one that a reload has removed, whose last requests may still be on their way.
var removedToken = config.Token{Agents: []string{}, Desktops: []string{}}

// SetTokens puts the tokens' rights and limits in force, and returns a line for each change. It ends the sessions
// of a token that is gone, and those on a desktop that their token may no longer use. A lower limit ends none.
func (m *Manager) SetTokens(tokens []config.Token) (report []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old, next := *m.tokens.Load(), map[string]config.Token{}
	for name := range old {
		next[name] = removedToken
	}
	for _, t := range tokens {
		t.Value = ""
		next[t.Name] = t
	}
	m.tokens.Store(&next)
	for _, name := range slices.Sorted(maps.Keys(next)) {
		switch before, now := old[name], next[name]; {
		case reflect.DeepEqual(before, now):
		case before.Name == "":
			report = append(report, fmt.Sprintf("added token %q", name))
		case now.Name == "":
			report = append(report, fmt.Sprintf("removed token %q, and ended its sessions", name))
		default:
			report = append(report, fmt.Sprintf("changed the rights or limits of token %q", name))
		}
	}
	for _, s := range m.sessions {
		if t, known := next[s.ID.Owner]; known && t.Name == "" {
			m.dismiss(s, "its token was removed")
		} else if s.lease != nil && !t.MayUse(s.lease.Block().Name) {
			m.dismiss(s, fmt.Sprintf("its token may no longer use desktop %q", s.lease.Block().Name))
		}
	}
	return report
}

// dismiss ends a session over its owner's head. One that persists is saved first, so that a slip
// in the configuration loses nothing. The caller holds the lock.
func (m *Manager) dismiss(s *Session, why string) {
	if !s.persists() {
		m.end(s, s.lostError(why), true)
		return
	}
	s.dismissed = why
	s.holds.Cancel(fmt.Errorf("session %q is being saved and ended: %s", s.ID.Name, why))
	if m.saving[s.ID] == nil {
		m.suspend(s)
	}
}

// Blocks returns the desktop blocks that an owner may use. The first is its default.
func (m *Manager) Blocks(owner string) []config.Desktop {
	t := m.Token(owner)
	return slices.DeleteFunc(slices.Clone(m.pools.Blocks()), func(block config.Desktop) bool { return !t.MayUse(block.Name) })
}

// PoolOf returns the pool of the block with that name, or of the owner's default for "".
func (m *Manager) PoolOf(owner, name string) (*pool.Pool, error) {
	t := m.Token(owner)
	if blocks := m.Blocks(owner); name == "" && len(blocks) > 0 {
		name = blocks[0].Name
	}
	if !t.MayUse(name) {
		return nil, fmt.Errorf("%w %.60q: token %q may use only: %s", ErrForbiddenDesktop, name, owner, strings.Join(t.Desktops, ", "))
	}
	return m.pools.Get(name)
}

// roomForSession says why an owner cannot have a further session, or is nil. The caller holds the lock, as for roomForDesktop.
func (m *Manager) roomForSession(owner string) error {
	if most := m.Token(owner).MaxSessions; most > 0 && m.count(owner, func(*Session) bool { return true }) >= most {
		return fmt.Errorf("token %q %w of sessions (max_sessions = %d); end one with cleanup_session", owner, ErrAtLimit, most)
	}
	if len(m.sessions) >= m.config.Max {
		return fmt.Errorf("there are %d sessions, which is the limit; end one with cleanup_session, or raise sessions.max", m.config.Max)
	}
	return nil
}

// roomForDesktop also counts the sessions that wait for one.
func (m *Manager) roomForDesktop(owner string) error {
	if most := m.Token(owner).MaxDesktops; most > 0 && m.count(owner, func(s *Session) bool { return s.lease != nil }) >= most {
		return fmt.Errorf("token %q %w (max_desktops = %d); end a session that has one with cleanup_session", owner, errMaxDesktops, most)
	}
	return nil
}

func (m *Manager) count(owner string, counts func(*Session) bool) (n int) {
	for id, s := range m.sessions {
		if id.Owner == owner && counts(s) {
			n++
		}
	}
	return n
}
