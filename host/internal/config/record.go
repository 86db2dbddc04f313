package config

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Record says where the sessions are recorded, and how much of that is kept.
type Record struct {
	Dir         string
	Screenshots bool
	Keep        time.Duration
	MaxSize     int64 // bytes, of all recordings together
}

// StateDir returns where a host keeps what outlives it: $DESKHOST_STATE_DIR, or else "deskhost" in the user's config directory.
func StateDir() (string, error) {
	if dir := os.Getenv("DESKHOST_STATE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; set DESKHOST_STATE_DIR", err)
	}
	return filepath.Join(base, "deskhost"), nil
}

// DefaultRecordDir returns the directory of a record block that names none.
func DefaultRecordDir() (string, error) {
	state, err := StateDir()
	return filepath.Join(state, "recordings"), err
}

func readRecord(b *block) *Record {
	r := &Record{Screenshots: true, Keep: 7 * 24 * time.Hour, MaxSize: 5 << 30}
	b.location("dir", &r.Dir)
	b.flag("screenshots", &r.Screenshots)
	b.duration("keep", &r.Keep)
	b.amount("max_size", &r.MaxSize, 1)
	if !b.has("dir") {
		var err error
		if r.Dir, err = DefaultRecordDir(); err != nil {
			b.fail("there is no place for the recordings: %v, or dir", err)
		}
	}
	return r
}
