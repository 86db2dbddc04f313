package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// ErrNotFound means that there is no such recording.
var ErrNotFound = errors.New("there is no such recording")

// Store is a directory of recordings, one folder each. Several hosts may share one.
type Store struct {
	dir string

	mu    sync.Mutex
	ended map[string]Info // by folder; these no longer change, so they are read once
}

// NewStore returns the store in dir, which need not exist.
func NewStore(dir string) *Store { return &Store{dir: dir} }

// Dir returns the store's directory.
func (s *Store) Dir() string { return s.dir }

// List returns the recordings, newest first. Whatever else the directory holds is left out,
// and so is a recording of a newer version.
func (s *Store) List() ([]Info, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.mu.Lock()
	known := s.ended
	s.mu.Unlock()

	infos, ended := []Info{}, map[string]Info{}
	for _, entry := range entries {
		info, ok := known[entry.Name()]
		if !ok {
			if info, err = ReadInfo(filepath.Join(s.dir, entry.Name())); err != nil {
				continue
			}
		}
		if infos = append(infos, info); !info.Live() {
			ended[info.ID] = info
		}
	}
	s.mu.Lock()
	s.ended = ended
	s.mu.Unlock()
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(b.ID, a.ID)) })
	return infos, nil
}

// Folder returns the path of a recording. An id may come from anyone, and cannot lead out of the store.
func (s *Store) Folder(id string) (string, error) {
	if !isFileName(id) {
		return "", ErrNotFound
	}
	return filepath.Join(s.dir, id), nil
}

func isFileName(name string) bool {
	return filepath.IsLocal(name) && filepath.Base(name) == name && name != "."
}

// Open reads the recording with that id. The caller checks that Info().Owner may see it.
func (s *Store) Open(id string) (*Recording, error) {
	folder, err := s.Folder(id)
	if err != nil {
		return nil, err
	}
	return Open(folder)
}

// Delete removes the recording in a folder, if it has ended.
func Delete(folder string) error {
	info, err := ReadInfo(folder)
	if err != nil {
		return err
	}
	if info.Live() {
		return fmt.Errorf("session %q is still being recorded; end it first", info.Session)
	}
	// The summary goes last, so that what a failure leaves is still listed, and deleted later.
	if err := errors.Join(os.RemoveAll(filepath.Join(folder, picturesDir)), os.RemoveAll(filepath.Join(folder, callsFile))); err != nil {
		return err
	}
	return os.RemoveAll(folder)
}

// ReadInfo reads a folder's summary. A recording that no host is writing has ended, whatever that says.
func ReadInfo(folder string) (Info, error) {
	// In this order, since a host that ends a recording writes the summary and then lets go of the lock.
	written := isLocked(folder)
	path := filepath.Join(folder, infoFile)
	stat, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return Info{}, err
	} else if err != nil {
		return Info{}, ErrNotFound
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Info{}, err
	}
	var info Info
	err = json.Unmarshal(data, &info)
	switch {
	case info.Version > Version:
		return Info{}, fmt.Errorf("%s has format version %d, and this host reads up to %d; use a newer host", folder, info.Version, Version)
	case err != nil || info.Version < 1:
		return Info{}, fmt.Errorf("%s is damaged, or is not a recording's", path)
	}
	info.ID = filepath.Base(folder)
	if info.Live() && !written {
		info.Ended, info.Lost, info.Reason = stat.ModTime().UTC(), true, "the recording stops here: its host was killed, or could not write"
		info.Bytes = sizeOf(folder)
	}
	return info, nil
}

func isLocked(folder string) bool {
	lock := flock.New(filepath.Join(folder, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func sizeOf(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
