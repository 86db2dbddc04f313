// Package store keeps snapshots, and what is left of named sessions, in a directory that several
// hosts may share. A file appears whole or not at all. docs/snapshots.md has the formats.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/internal/archive"
)

// Version is that of both formats.
const Version = 1

// The store's folders.
const (
	snapshotsDir = "snapshots"
	sessionsDir  = "sessions"
	// usersDir has a locked file for each process that writes here, and that process's drafts.
	usersDir = "users"
)

var errNoDirectory = errors.New("the host has no directory to store things in; set DESKHOST_STATE_DIR, or dir in a store block")

// Store is one process's use of the directory. It makes nothing until it first writes.
type Store struct {
	config config.Store
	id     string

	mu   sync.Mutex // held while the lock is taken, and from a last look at the size until a draft is in place
	lock *flock.Flock
}

// New returns a store. Without a directory it is empty, and refuses to write.
func New(settings config.Store) *Store { return &Store{config: settings, id: rand.Text()} }

// Settings returns what it was made with.
func (s *Store) Settings() config.Store { return s.config }

// Close tells other processes that this one is gone.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock != nil {
		_ = s.lock.Close()
		_ = os.Remove(s.lock.Path())
		s.lock = nil
	}
}

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.config.Dir}, parts...)...)
}

// entries lists a folder, which may be missing.
func (s *Store) entries(parts ...string) []fs.DirEntry {
	if s.config.Dir == "" {
		return nil
	}
	entries, _ := os.ReadDir(s.path(parts...))
	return entries
}

// join makes this process a user of the directory.
func (s *Store) join() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.config.Dir == "":
		return errNoDirectory
	case s.lock != nil:
		return nil
	}
	if err := os.MkdirAll(s.path(usersDir), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path(usersDir, s.id))
	if err := lock.Lock(); err != nil {
		return err
	}
	s.lock = lock
	return nil
}

// running reports whether the process with that id still uses the directory.
func (s *Store) running(id string) bool {
	lock := flock.New(s.path(usersDir, filepath.Base(id)), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// draft returns a file that is cleared away if this process dies before it is in place.
func (s *Store) draft() (*os.File, error) {
	if err := s.join(); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.path(usersDir), s.id+".*")
}

func discard(draft *os.File) {
	_ = draft.Close()
	_ = os.Remove(draft.Name())
}

// place closes a draft and moves it to path.
func place(draft *os.File, path string) error {
	if err := errors.Join(draft.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// room returns how large the archive at path may be. One that is there already is replaced, and so does not count.
func (s *Store) room(path string) int64 {
	room := s.config.MaxSize
	for _, a := range s.archives() {
		if a.path != path {
			room -= a.size
		}
	}
	return room
}

func (s *Store) full() error {
	return fmt.Errorf("the store would pass its limit of %s; delete a snapshot (`host snapshot delete`), "+
		"discard a saved session (cleanup_session), or raise store.max_size", archive.Size(s.config.MaxSize))
}

// writeArchive has write fill a file, and puts that at path for good. It returns the file's size.
func (s *Store) writeArchive(path string, write func(io.Writer) error) (int64, error) {
	draft, err := s.draft()
	if err != nil {
		return 0, err
	}
	defer discard(draft)
	out := &boundedWriter{w: draft, room: s.room(path), full: s.full()}
	if err := write(out); err != nil {
		return 0, err
	}
	if err := draft.Sync(); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if out.written > s.room(path) { // another was saved meanwhile
		return 0, out.full
	}
	if err := place(draft, path); err != nil {
		return 0, err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // not every system can
		_ = dir.Close()
	}
	return out.written, nil
}

type boundedWriter struct {
	w             io.Writer
	written, room int64
	full          error
}

func (b *boundedWriter) Write(p []byte) (int, error) {
	if b.written += int64(len(p)); b.written > b.room {
		return 0, b.full
	}
	return b.w.Write(p)
}

// ClearDrafts removes what killed processes have left.
func (s *Store) ClearDrafts() {
	for _, entry := range s.entries(usersDir) {
		id, _, isDraft := strings.Cut(entry.Name(), ".")
		// A new lock file is not locked at once.
		info, err := entry.Info()
		isNewLock := err == nil && !isDraft && time.Since(info.ModTime()) < time.Minute
		if !isNewLock && !s.running(id) {
			_ = os.Remove(s.path(usersDir, entry.Name()))
		}
	}
}
