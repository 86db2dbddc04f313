package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/snapshot"
	"github.com/deskhost/deskhost/host/internal/store"
)

const (
	// saveLimit ends the save of a desktop that has stopped answering.
	saveLimit = 10 * time.Minute
	// savesAtOnce keeps a shutdown with many sessions from starving each of them.
	savesAtOnce = 8
	// saveTries is how often the sweeper tries to save a session before it frees the desktop all the same.
	saveTries = 3
)

var errSaveTooSlow = fmt.Errorf("it took longer than %s", saveLimit)

// savedSession is a session whose desktop is in the store. It stays there until it is saved again or discarded.
type savedSession struct {
	at      time.Time
	desktop string
}

func (id ID) storeKey() store.Key { return store.Key{Owner: id.Owner, Name: id.Name, Session: true} }

// persists reports whether the session is to be saved rather than ended. The caller holds the lock.
func (s *Session) persists() bool { return s.named && s.desktop() != nil && s.lease.Block().Persist }

// suspend saves a session in the background, and then ends it, unless it has been used meanwhile.
// Calls wait for the outcome. The caller holds the lock.
func (m *Manager) suspend(s *Session) {
	ctx, leave, err := s.saves.Enter(context.Background())
	if err != nil {
		return
	}
	d, block, done := s.desktop(), s.lease.Block(), make(chan struct{})
	m.saving[s.ID] = done
	m.endings.Go(func() {
		defer close(done)
		defer leave()
		m.saveSlots <- struct{}{}
		ctx, cancel := context.WithTimeoutCause(ctx, saveLimit, errSaveTooSlow)
		defer cancel()
		_, err := snapshot.Save(ctx, m.store, s.ID.storeKey(), d, block, s.endSaved)
		<-m.saveSlots

		m.mu.Lock()
		delete(m.saving, s.ID)
		s.afterSave(err)
		m.mu.Unlock()
		m.record(s.ID)
	})
}

// endSaved notes that the session is in the store, and reports whether it is over.
func (s *Session) endSaved(saved snapshot.Saved) (over bool) {
	m := s.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.reason != nil {
		return true
	}
	m.saved[s.ID], s.failedSaves = savedSession{saved.Saved, saved.Desktop}, 0
	if !m.closed && !s.idle() && s.dismissed == "" {
		return false
	}
	m.end(s, fmt.Errorf("session %q was saved, and its desktop freed; its next call resumes it", s.ID.Name), false)
	return true
}

// afterSave decides on a session that has outlived its save. The caller holds the lock.
func (s *Session) afterSave(err error) {
	m := s.manager
	switch {
	case s.reason != nil:
		return
	case err == nil && m.closed: // shutdown began after the save, and no call has run since
		m.end(s, ErrShuttingDown, false)
		return
	case err == nil && s.dismissed != "": // likewise
		m.end(s, s.lostError(s.dismissed), true)
		return
	case err == nil:
		return
	}
	m.log.Error("a session could not be saved", "session", s.ID.Name, "owner", s.ID.Owner, "error", err)
	s.failedSaves++
	switch {
	case m.closed:
		m.endWithHost(s, fmt.Sprintf("%s, and saving it failed (%v)", whyRestarted, err))
	case s.dismissed != "":
		m.end(s, s.lostError(fmt.Sprintf("%s, and saving it failed (%v)", s.dismissed, err)), true)
	case s.failedSaves >= saveTries && s.idle():
		m.end(s, s.lostError(fmt.Sprintf("it was idle, and %d tries to save it failed (%v)", s.failedSaves, err)), true)
	default:
		s.lastActivity = time.Now() // the next try comes after another idle time-out
		s.note = fmt.Sprintf("This session was idle and could not be saved: %v. It has kept its desktop, but will lose it if that goes on.", err)
	}
}

// expire deletes from the store what has not been used for as long as that keeps things.
func (m *Manager) expire() {
	keep := m.store.Settings().Keep
	m.mu.Lock()
	expired := slices.DeleteFunc(slices.Collect(maps.Keys(m.saved)), func(id ID) bool { return !m.tooOld(id) })
	m.mu.Unlock()
	for _, id := range expired {
		_ = m.refresh(id) // another host may be using it, or have saved it again
	}
	m.mu.Lock()
	expired = slices.DeleteFunc(expired, func(id ID) bool { return !m.tooOld(id) })
	for _, id := range expired {
		delete(m.saved, id)
		m.notices.take(id)
		gone := &Session{ID: id, manager: m}
		m.notices.put(notice{id, gone.lostError(fmt.Sprintf("it was saved more than %s ago, which is the limit (store.keep)", keep)), true})
	}
	m.mu.Unlock()
	for _, id := range expired {
		m.log.Info("deleted a saved session that was too old", "session", id.Name, "owner", id.Owner)
		m.record(id)
	}
	for _, key := range m.store.Expire(snapshotsOf(m.pools.Blocks())) {
		m.log.Info("deleted a snapshot that was not used", "snapshot", key.String(), "for", keep)
	}
	m.store.ClearDrafts()
}

// tooOld reports whether a saved session is due to be deleted. The caller holds the lock.
func (m *Manager) tooOld(id ID) bool {
	saved, ok := m.saved[id]
	return ok && m.sessions[id] == nil && time.Since(saved.at) > m.store.Settings().Keep
}

// Saved returns the names of an owner's sessions that are in the store and not running, with the times of their saves.
func (m *Manager) Saved(owner string) map[string]time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	found := map[string]time.Time{}
	for id, saved := range m.saved {
		if id.Owner == owner && m.sessions[id] == nil {
			found[id.Name] = saved.at
		}
	}
	return found
}

// Owners returns those who have a live or saved session with that name, sorted.
func (m *Manager) Owners(name string) (owners []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range slices.AppendSeq(slices.Collect(maps.Keys(m.sessions)), maps.Keys(m.saved)) {
		if id.Name == name {
			owners = append(owners, id.Owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// TakeNote returns, once, what has happened to a session that its owner should know; or "".
func (m *Manager) TakeNote(id ID) (note string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.sessions[id]; s != nil {
		note, s.note = s.note, ""
	}
	return note
}
