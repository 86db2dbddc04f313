package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/internal/archive"
)

const archiveSuffix = ".tar.zst"

// ErrMissing is wrapped by the error for a snapshot that is not there.
var ErrMissing = errors.New("there is no snapshot")

// Key names a snapshot, or the saved desktop of a session.
type Key struct {
	Owner, Name string
	Session     bool
}

// ParseKey reads a snapshot's NAME, which is the local owner's, or TOKEN/NAME.
func ParseKey(text string) (Key, error) {
	owner, name, err := config.SplitSnapshotName(text)
	return Key{Owner: owner, Name: name}, err
}

// String is what ParseKey reads.
func (k Key) String() string {
	if k.Owner == config.LocalOwner {
		return k.Name
	}
	return k.Owner + "/" + k.Name
}

func (s *Store) archivePath(k Key) string {
	if k.Session {
		return s.sessionPath(k.Owner, k.Name) + archiveSuffix
	}
	return s.path(snapshotsDir, url.QueryEscape(k.Owner), url.QueryEscape(k.Name)+archiveSuffix)
}

// stored is an archive as the directory shows it.
type stored struct {
	path string
	key  Key // of a session, only Session is set
	size int64
	used time.Time
}

func (s *Store) archives() (found []stored) {
	add := func(key Key, entry fs.DirEntry, dir ...string) {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), archiveSuffix) {
			found = append(found, stored{s.path(append(dir, entry.Name())...), key, info.Size(), info.ModTime()})
		}
	}
	for _, folder := range s.entries(snapshotsDir) {
		owner, _ := url.QueryUnescape(folder.Name())
		for _, entry := range s.entries(snapshotsDir, folder.Name()) {
			name, _ := url.QueryUnescape(strings.TrimSuffix(entry.Name(), archiveSuffix))
			add(Key{Owner: owner, Name: name}, entry, snapshotsDir, folder.Name())
		}
	}
	for _, entry := range s.entries(sessionsDir) {
		add(Key{Session: true}, entry, sessionsDir)
	}
	return found
}

// Save stores a snapshot in the place of any with that key, and returns its size. If it fails, nothing has changed.
func (s *Store) Save(k Key, m Manifest, files Files) (int64, error) {
	m.Name = k.Name
	return s.writeArchive(s.archivePath(k), func(w io.Writer) error { return write(w, m, files) })
}

// Keys returns the snapshots' keys, sorted by owner and name.
func (s *Store) Keys() (keys []Key) {
	for _, a := range s.archives() {
		if !a.key.Session {
			keys = append(keys, a.key)
		}
	}
	return keys
}

// File opens a snapshot's file, which is also the form in which it is exported.
func (s *Store) File(k Key) (*os.File, error) {
	if s.config.Dir == "" {
		return nil, errNoDirectory
	}
	file, err := os.Open(s.archivePath(k))
	return file, s.explain(k, err)
}

func (s *Store) explain(k Key, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w %q", ErrMissing, k.String())
	}
	return err
}

// Open returns a snapshot to start from, and counts as a use of it.
func (s *Store) Open(k Key) (*Snapshot, error) {
	_ = os.Chtimes(s.archivePath(k), time.Time{}, time.Now())
	return s.peek(k)
}

func (s *Store) peek(k Key) (*Snapshot, error) {
	file, err := s.File(k)
	if err != nil {
		return nil, err
	}
	snapshot, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("snapshot %q cannot be read: %w", k.String(), err)
	}
	return snapshot, nil
}

// Delete removes a snapshot. Desktops that were started from it go on.
func (s *Store) Delete(k Key) error {
	if s.config.Dir == "" {
		return errNoDirectory
	}
	return s.explain(k, os.Remove(s.archivePath(k)))
}

// Info describes a snapshot.
type Info struct {
	Name    string     `json:"name"`
	Owner   string     `json:"owner"`
	Size    int64      `json:"size"` // bytes, compressed
	Saved   time.Time  `json:"saved"`
	Used    time.Time  `json:"used"`
	Desktop string     `json:"desktop"`
	Apps    [][]string `json:"apps"`
	Error   string     `json:"error,omitempty"` // why it cannot be read
}

// List describes the snapshots.
func (s *Store) List() []Info {
	infos := []Info{}
	for _, a := range s.archives() {
		if a.key.Session {
			continue
		}
		info := Info{Name: a.key.Name, Owner: a.key.Owner, Size: a.size, Used: a.used, Apps: [][]string{}}
		if snapshot, err := s.peek(a.key); err != nil {
			info.Error = err.Error()
		} else {
			snapshot.Close()
			info.Saved, info.Desktop = snapshot.Saved, snapshot.Desktop
			for _, app := range snapshot.Apps {
				info.Apps = append(info.Apps, app.Command)
			}
		}
		infos = append(infos, info)
	}
	return infos
}

// Expire deletes the snapshots that have not been used for the time that they are kept, and returns
// their keys. Those in use count as used now, so that another host spares them too.
func (s *Store) Expire(inUse []Key) (deleted []Key) {
	for _, a := range s.archives() {
		switch {
		case a.key.Session:
		case slices.Contains(inUse, a.key):
			_ = os.Chtimes(a.path, time.Time{}, time.Now())
		case time.Since(a.used) > s.config.Keep && os.Remove(a.path) == nil:
			deleted = append(deleted, a.key)
		}
	}
	return deleted
}

// Import checks an exported snapshot and stores it as name, or if that is empty as the local
// owner's, under the name that it was saved with. It closes source.
func (s *Store) Import(source io.ReadCloser, name string, replace bool) (key Key, err error) {
	snapshot, err := Read(source)
	if err != nil {
		return key, err
	}
	defer snapshot.Close()
	if name == "" {
		key, err = Key{Owner: config.LocalOwner, Name: snapshot.Name}, config.CheckSnapshotName(snapshot.Name)
	} else {
		key, err = ParseKey(name)
	}
	if err != nil {
		return key, fmt.Errorf("%w; give one with --name", err)
	}
	if !replace && slices.Contains(s.Keys(), key) {
		return key, fmt.Errorf("there is a snapshot %q already; pass --replace, or another --name", key.String())
	}
	_, err = s.Save(key, snapshot.Manifest, snapshot.Files(s.config.MaxSize))
	if errors.Is(err, archive.ErrTooLarge) {
		err = fmt.Errorf("%w, which is store.max_size", err)
	}
	return key, err
}
