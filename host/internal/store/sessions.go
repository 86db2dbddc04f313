package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const recordSuffix = ".json"

// Record is what the next host must know of a named session.
type Record struct {
	Version int       `json:"version"`
	Owner   string    `json:"owner"`
	Name    string    `json:"name"`
	Written time.Time `json:"written"`
	// Host is set while the session has a desktop, to the id under which its host uses the store.
	Host string `json:"host,omitempty"`
	// Notice is why it lost its desktop, until its owner has been told.
	Notice string `json:"notice,omitempty"`
	// Persists says that Host means to save it.
	Persists bool `json:"persists,omitempty"`

	// Saved is the manifest of its saved desktop, which lies beside the record; or nil.
	Saved *Manifest `json:"-"`
}

// sessionPath is made from a digest, since a session's name may be longer than a file's.
func (s *Store) sessionPath(owner, name string) string {
	sum := sha256.Sum256([]byte(owner + "\x00" + name))
	return s.path(sessionsDir, hex.EncodeToString(sum[:16]))
}

// ID is this process's, for Record.Host.
func (s *Store) ID() string { return s.id }

// Note writes a session's record. It survives the host's death, but is not forced to the disk.
func (s *Store) Note(r Record) error {
	draft, err := s.draft()
	if err != nil {
		return err
	}
	defer discard(draft)
	r.Version = Version
	if err := json.NewEncoder(draft).Encode(r); err != nil {
		return err
	}
	return place(draft, s.sessionPath(r.Owner, r.Name)+recordSuffix)
}

// Forget removes a session's saved desktop, if it has one, and its record too if whole is set.
func (s *Store) Forget(owner, name string, whole bool) error {
	suffixes := []string{archiveSuffix}
	if whole {
		suffixes = append(suffixes, recordSuffix)
	}
	for _, suffix := range suffixes {
		if err := os.Remove(s.sessionPath(owner, name) + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Records returns the sessions that no running host has a desktop for, oldest first, and the faults of those that cannot be read.
func (s *Store) Records() (records []Record, faults error) {
	for _, entry := range s.entries(sessionsDir) {
		if !strings.HasSuffix(entry.Name(), recordSuffix) {
			continue
		}
		path := s.path(sessionsDir, entry.Name())
		r, err := s.readRecord(path)
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", path, err))
		}
		if r.Name != "" && !s.Held(r) {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return a.Written.Compare(b.Written) })
	return records, faults
}

// Record returns a session's record, if it has one that can be read.
func (s *Store) Record(owner, name string) (r Record, found bool) {
	if s.config.Dir != "" {
		r, _ = s.readRecord(s.sessionPath(owner, name) + recordSuffix)
	}
	return r, r.Name != ""
}

// Held reports whether a running host has a desktop for the session.
func (s *Store) Held(r Record) bool { return r.Host != "" && s.running(r.Host) }

func (s *Store) readRecord(path string) (r Record, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if r.Version > Version {
		r.Host, r.Notice = "", fmt.Sprintf("session %q was stored in format %d, and this host reads up to %d; use a newer host, "+
			"or discard it with cleanup_session", r.Name, r.Version, Version)
	} else if err != nil {
		return Record{}, err
	}
	saved, err := s.peek(Key{Owner: r.Owner, Name: r.Name, Session: true})
	switch {
	case errors.Is(err, ErrMissing):
		return r, nil
	case err != nil:
		// It still counts as saved: the attempt to resume it then says what is wrong, and nothing is thrown away.
		r.Saved = &Manifest{Saved: r.Written}
		return r, err
	}
	saved.Close()
	r.Saved = &saved.Manifest
	return r, nil
}
