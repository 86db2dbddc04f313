package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

// Store says where snapshots and saved sessions are kept, and how much of them.
type Store struct {
	Dir     string // empty for the default, which Located fills in
	MaxSize int64  // bytes, of all together
	Keep    time.Duration
}

// Located returns s with its default directory. That stays empty on a machine without a state directory.
func (s Store) Located() Store {
	if state, err := StateDir(); s.Dir == "" && err == nil {
		s.Dir = filepath.Join(state, "store")
	}
	return s
}

func readStore(b *block, s *Store) {
	b.location("dir", &s.Dir)
	b.amount("max_size", &s.MaxSize, 1)
	b.duration("keep", &s.Keep)
}

const maxSnapshotName = 64 // bytes

// CheckSnapshotName refuses a name that is no plain word or phrase.
func CheckSnapshotName(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(" ._-", r)
	}
	switch {
	case len(name) == 0 || len(name) > maxSnapshotName:
		return fmt.Errorf("a snapshot's name has 1 to %d bytes", maxSnapshotName)
	case strings.ContainsFunc(name, odd):
		return errors.New(`a snapshot's name has only letters, digits, spaces, ".", "_" and "-"`)
	case strings.ContainsAny(name[:1], " .-"):
		return errors.New("a snapshot's name starts with a letter or a digit")
	}
	return nil
}

// SplitSnapshotName reads NAME, which is the local owner's, or TOKEN/NAME.
func SplitSnapshotName(text string) (owner, name string, err error) {
	owner, name, owned := strings.Cut(text, "/")
	if !owned {
		owner, name = LocalOwner, text
	}
	if strings.Trim(owner, ". ") == "" {
		return "", "", errors.New("write a snapshot as NAME, or a token's as TOKEN/NAME")
	}
	return owner, name, CheckSnapshotName(name)
}
