package session

import "slices"

// maxNotices bounds the memory spent on callers who never come back.
const maxNotices = 10_000

// notices remembers why sessions were lost, until their owners have been told. The oldest go first.
type notices []notice

type notice struct {
	id     ID
	reason error
	named  bool // so it is in the store too
}

func (n *notices) put(entry notice) {
	*n = append((*n)[max(0, len(*n)+1-maxNotices):], entry)
}

func (n notices) index(id ID) int {
	return slices.IndexFunc(n, func(entry notice) bool { return entry.id == id })
}

// take returns a session's notice once, or one without a reason.
func (n *notices) take(id ID) (entry notice) {
	if i := n.index(id); i >= 0 {
		entry = (*n)[i]
		*n = slices.Delete(*n, i, i+1)
	}
	return entry
}

// Lost returns, once, why a session ended without its owner's knowledge, or nil.
func (m *Manager) Lost(id ID) error {
	if err := m.refresh(id); err != nil {
		return err
	}
	m.mu.Lock()
	entry := m.notices.take(id)
	m.mu.Unlock()
	if entry.named {
		m.record(id)
	}
	return entry.reason
}

// Told records that a call has carried the reason for the session's end to its owner,
// so that the next call need not fail as well.
func (s *Session) Told() {
	m := s.manager
	m.mu.Lock()
	m.notices = slices.DeleteFunc(m.notices, func(entry notice) bool { return entry == notice{s.ID, s.reason, s.named} })
	m.mu.Unlock()
	if s.named {
		m.record(s.ID)
	}
}
