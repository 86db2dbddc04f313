package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/store"
)

// record brings the store's record of a named session up to date, for the next host.
func (m *Manager) record(id ID) {
	if m.store.Settings().Dir == "" {
		return
	}
	m.recording.Lock()
	defer m.recording.Unlock()
	r := store.Record{Owner: id.Owner, Name: id.Name, Written: time.Now()}
	m.mu.Lock()
	if s := m.sessions[id]; s != nil && s.desktop() != nil {
		r.Host, r.Persists = m.store.ID(), s.persists()
	}
	if i := m.notices.index(id); i >= 0 {
		r.Notice = m.notices[i].reason.Error()
	}
	_, saved := m.saved[id]
	saved = saved || m.saving[id] != nil
	m.mu.Unlock()

	var err error
	if !saved {
		err = m.store.Forget(id.Owner, id.Name, r.Host == "" && r.Notice == "")
	}
	if saved || r.Host != "" || r.Notice != "" {
		failure := m.store.Note(r)
		if failure == nil {
			m.written[id] = r.Written
		}
		err = errors.Join(err, failure)
	} else if err == nil {
		delete(m.written, id)
	}
	if err != nil {
		m.log.Warn("after a restart, this session's owner may not be told what became of it", "session", id.Name, "owner", id.Owner, "error", err)
	}
}

// recall takes over what earlier hosts have left in the store.
func (m *Manager) recall() {
	records, faults := m.store.Records()
	if faults != nil {
		m.log.Warn("some stored sessions cannot be read", "error", faults)
	}
	for _, r := range records {
		if r.Saved == nil && time.Since(r.Written) > m.store.Settings().Keep {
			m.record(ID{Owner: r.Owner, Name: r.Name}) // which forgets it
		} else {
			m.adopt(r)
		}
	}
}

// adopt takes over a session that no host has a desktop for. The caller holds both locks, or is alone.
func (m *Manager) adopt(r store.Record) {
	s := &Session{ID: ID{Owner: r.Owner, Name: r.Name}, manager: m}
	m.written[s.ID] = r.Written
	if r.Saved != nil {
		m.saved[s.ID] = savedSession{r.Saved.Saved, r.Saved.Desktop}
	}
	if r.Host != "" {
		m.notices.put(notice{s.ID, s.lostError("the host was stopped without warning, and restarted"), true})
	} else if r.Notice != "" {
		m.notices.put(notice{s.ID, errors.New(r.Notice), true})
	}
}

// refresh learns what another host has done since with a session that is not live here. That may
// be the host before this one, still saving. It fails while such a host has state of the session to lose.
func (m *Manager) refresh(id ID) error {
	if m.Find(id) != nil {
		return nil
	}
	m.recording.Lock()
	defer m.recording.Unlock()
	r, found := m.store.Record(id.Owner, id.Name)
	if !found || r.Written.Equal(m.written[id]) {
		return nil
	}
	held := m.store.Held(r)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[id] != nil {
		return nil
	}
	delete(m.saved, id)
	m.notices.take(id)
	if !held {
		m.adopt(r)
	} else if r.Persists || r.Saved != nil {
		return fmt.Errorf("session %q is in use by another host with the same store; call again when that has saved it, or give another session_id", id.Name)
	}
	return nil
}
