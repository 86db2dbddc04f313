package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/snapshot"
	"github.com/deskhost/deskhost/host/internal/store"
)

// NotKept is what neither a snapshot nor a saved session holds.
const NotKept = "unsaved text and all else that applications hold only in memory, the windows' places, " +
	"the clipboard, programs without a window, and files outside the home directory"

// Choice is which desktop a session is to get. Empty fields leave that to the URL and the block.
type Choice struct{ Desktop, Snapshot string }

// Choose says which desktop the session gets. It fails if the session has another already.
func (s *Session) Choose(c Choice) error {
	m := s.manager
	if _, err := m.PoolOf(s.ID.Owner, c.Desktop); err != nil {
		return err
	}
	var from store.Key
	if c.Snapshot != "" {
		var err error
		if from, err = m.findSnapshot(s.ID.Owner, c.Snapshot); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	saved, isSaved := m.saved[s.ID]
	has := saved.desktop
	_, removed := m.pools.Get(has)
	switch {
	case s.lease != nil:
		has = s.lease.Block().Name
	case !isSaved, removed != nil && c.Snapshot == "":
		s.choice, s.from = c, from
		return nil
	}
	// The same snapshot again would promise a fresh start.
	if c.Snapshot != "" || cmp.Or(c.Desktop, has) != has {
		return fmt.Errorf("session %q has a desktop already (%q), which is left as it is; "+
			"discard it with cleanup_session, or give another session_id", s.ID.Name, has)
	}
	return nil
}

// snapshotsOf returns those that the blocks name, which are shared with all who may use these.
func snapshotsOf(blocks []config.Desktop) (keys []store.Key) {
	for _, block := range blocks {
		if key, err := store.ParseKey(block.Snapshot); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// findSnapshot looks among the owner's snapshots, and then among the shared ones.
func (m *Manager) findSnapshot(owner, name string) (store.Key, error) {
	stored, shared := m.store.Keys(), snapshotsOf(m.Blocks(owner))
	usable := slices.DeleteFunc(slices.Clone(stored), func(k store.Key) bool { return k.Owner != owner })
	for _, key := range shared {
		if slices.Contains(stored, key) && !slices.Contains(usable, key) {
			usable = append(usable, key)
		}
	}
	var names []string
	for _, key := range usable {
		if name == key.Name || name == key.String() {
			return key, nil
		}
		names = append(names, key.Name)
	}
	if names == nil {
		return store.Key{}, fmt.Errorf("%w %.100q, and you have none; save_desktop makes one", store.ErrMissing, name)
	}
	return store.Key{}, fmt.Errorf("%w %.100q; you can use: %.1000s", store.ErrMissing, name, strings.Join(names, ", "))
}

// plan returns the pool that the session's desktop comes from, and what is done to it
// in place of the block's preparation, if anything. The caller holds the lock.
func (s *Session) plan() (*pool.Pool, pool.Prepare, error) {
	m := s.manager
	if saved, ok := m.saved[s.ID]; ok {
		block := saved.desktop
		if _, removed := m.pools.Get(block); removed != nil { // its files are what counts, so any block will do
			block = cmp.Or(s.choice.Desktop, s.defaultDesktop)
		}
		p, err := m.PoolOf(s.ID.Owner, block)
		return p, s.restore(s.ID.storeKey(), p), err
	}
	p, err := m.PoolOf(s.ID.Owner, cmp.Or(s.choice.Desktop, s.defaultDesktop))
	if err != nil || s.choice.Snapshot == "" {
		return p, nil, err
	}
	block := p.Block()
	if own, err := store.ParseKey(block.Snapshot); err == nil && own == s.from && !block.Reuse {
		return p, nil, nil // a spare will do
	}
	return p, s.restore(s.from, p), block.CanSave()
}

func (s *Session) restore(key store.Key, p *pool.Pool) pool.Prepare {
	return func(ctx context.Context, d desktop.Desktop) error {
		restored, err := snapshot.Restore(ctx, s.manager.store, key, d, p.Block())
		if err != nil && key.Session {
			return fmt.Errorf("session %q cannot be resumed: %w; call again, or discard it with cleanup_session", key.Name, err)
		} else if err != nil {
			return err
		}
		note := fmt.Sprintf("This desktop was started from snapshot %q", key.Name)
		if key.Session {
			note = "This session was resumed on a new desktop, so earlier refs and positions do not hold. It has its home directory"
		}
		note += fmt.Sprintf(", saved at %s. Reopened: %s.", restored.Saved.Format(time.RFC3339), snapshot.Names(restored.Opened))
		for _, failure := range restored.Failures {
			note += " Not reopened: " + failure + "."
		}
		if key.Session {
			note += " Not kept: " + NotKept + "."
		}
		if block := p.Block(); key.Session && !block.Persist {
			note += fmt.Sprintf(" It is now on desktop %q, which does not persist, so it will not be saved again.", block.Name)
		}
		s.manager.mu.Lock()
		defer s.manager.mu.Unlock()
		s.note = note
		return nil
	}
}

// Block returns the settings of the session's desktop, which it must have.
func (s *Session) Block() config.Desktop {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.lease.Block()
}

// Snapshot returns the name of the snapshot that the session's desktop was started from, or "".
func (s *Session) Snapshot() string {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if _, resumed := s.manager.saved[s.ID]; resumed {
		return ""
	}
	return cmp.Or(s.choice.Snapshot, s.lease.Block().Snapshot)
}

// Persists reports whether the session will be saved rather than ended when it is idle or the host stops.
func (s *Session) Persists() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.persists()
}

// HasState reports whether the session has a desktop, or a saved one to resume.
func (s *Session) HasState() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	_, saved := s.manager.saved[s.ID]
	return saved || s.desktop() != nil
}

// Save stores the session's desktop d as a snapshot of its owner's, and the session goes on.
func (s *Session) Save(ctx context.Context, d desktop.Desktop, name string, report func(string)) (saved snapshot.Saved, err error) {
	if err := config.CheckSnapshotName(name); err != nil {
		return saved, err
	}
	if !s.savingSnapshot.CompareAndSwap(false, true) {
		return saved, errors.New("this desktop is being saved already; wait for that to end")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, saveLimit, errSaveTooSlow)
	defer cancel()
	key, done := store.Key{Owner: s.ID.Owner, Name: name}, make(chan struct{})
	go func() {
		defer close(done)
		defer s.savingSnapshot.Store(false)
		saved, err = snapshot.Save(ctx, s.manager.store, key, d, s.Block(), nil)
	}()
	// It is waited for even when ctx has ended, so that the answer is true of the store.
	_ = wait(context.WithoutCancel(ctx), done, func() { report("saving the desktop") })
	if err != nil {
		return saved, fmt.Errorf("nothing was saved: %w", err)
	}
	s.manager.SnapshotChanged(key)
	return saved, nil
}

// SnapshotChanged replaces the spares that were started from a snapshot.
func (m *Manager) SnapshotChanged(changed store.Key) {
	for _, block := range m.pools.Blocks() {
		if key, _ := store.ParseKey(block.Snapshot); key != changed {
			continue
		}
		if p, err := m.pools.Get(block.Name); err == nil {
			p.Renew()
		}
	}
}
