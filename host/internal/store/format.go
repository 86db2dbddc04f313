package store

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/internal/archive"
)

const (
	manifestName = "snapshot.json"
	// MaxManifest bounds a manifest, in bytes.
	MaxManifest = 1 << 20
	maxApps     = 100
	// maxWindow is the memory that a file may ask the decompressor for.
	maxWindow = 128 << 20
	// maxPadding is how much may follow the archive's end. tar fills its last record up.
	maxPadding = 1 << 20
)

// Manifest is the first entry of a snapshot. The home directory follows it.
type Manifest struct {
	Version int       `json:"version"`
	Name    string    `json:"name"`
	Saved   time.Time `json:"saved"`
	Desktop string    `json:"desktop"` // the block that it was saved from
	apps.State
}

// Snapshot is a snapshot that is being read.
type Snapshot struct {
	Manifest
	source io.Closer
	stream *zstd.Decoder
	tar    *tar.Reader
}

// Read reads a snapshot's manifest. The snapshot owns source, also if that fails.
func Read(source io.ReadCloser) (*Snapshot, error) {
	stream, err := zstd.NewReader(source, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	s := &Snapshot{source: source, stream: stream, tar: archive.NewTar(stream)}
	if err := s.readManifest(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) readManifest() error {
	const notOurs = "it is no snapshot as `host snapshot export` writes them"
	first, err := s.tar.Next()
	if err != nil {
		return fmt.Errorf("%s: %w", notOurs, err)
	}
	if first.Name != manifestName || first.Size > MaxManifest {
		return fmt.Errorf("%s: it does not begin with a small %s", notOurs, manifestName)
	}
	text, err := io.ReadAll(s.tar)
	if err == nil {
		err = json.Unmarshal(text, &s.Manifest) // a member of another type does not hide the version
	}
	switch {
	case s.Version > Version:
		return fmt.Errorf("it has snapshot format %d, and this host reads up to %d; use a newer host", s.Version, Version)
	case err != nil:
		return fmt.Errorf("its %s is damaged: %w", manifestName, err)
	case s.Version < 1:
		return fmt.Errorf("%s: its %s has no version", notOurs, manifestName)
	}
	return s.check()
}

func (m Manifest) check() error {
	if len(m.Apps) > maxApps {
		return fmt.Errorf("%d applications are open, and a snapshot holds at most %d", len(m.Apps), maxApps)
	}
	for _, app := range m.Apps {
		if len(app.Command) == 0 {
			return errors.New("one of its applications has no command")
		}
	}
	return nil
}

// Files returns the home directory, which may hold maxBytes.
func (s *Snapshot) Files(maxBytes int64) Files {
	return Files{Reader: archive.NewReader(s.tar, maxBytes), verify: func() error {
		// The checksum comes last.
		n, err := io.Copy(io.Discard, io.LimitReader(s.stream, maxPadding))
		if err == nil && n == maxPadding {
			err = errors.New("more follows the end of the archive")
		}
		return err
	}}
}

// Close frees the snapshot.
func (s *Snapshot) Close() {
	s.stream.Close()
	_ = s.source.Close()
}

// Files is a home directory on its way into or out of the store.
type Files struct {
	*archive.Reader
	verify func() error // may be nil
}

// Finish writes the files to w, and ends its archive only if they came whole.
func (f Files) Finish(w *tar.Writer) error {
	if err := f.CopyTo(w); err != nil {
		return err
	}
	if f.verify != nil {
		if err := f.verify(); err != nil {
			return err
		}
	}
	return w.Close()
}

func write(w io.Writer, m Manifest, files Files) error {
	m.Version, m.Background, m.Notes = Version, nil, nil
	text, err := json.MarshalIndent(m, "", "  ")
	if err := errors.Join(err, m.check()); err != nil {
		return err
	}
	if len(text) > MaxManifest {
		return errors.New("the applications' commands are too long")
	}
	stream, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	out := tar.NewWriter(stream)
	if err := out.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(text)), Mode: 0o600, ModTime: m.Saved}); err != nil {
		return err
	}
	if _, err := out.Write(text); err != nil {
		return err
	}
	if err := files.Finish(out); err != nil {
		return err
	}
	return stream.Close()
}
