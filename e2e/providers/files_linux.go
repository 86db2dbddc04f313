package providers

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func (s *suite) copy(t *testing.T) {
	contents := make([]byte, 3<<20)
	_, _ = rand.Read(contents)
	folder, back := t.TempDir(), filepath.Join(t.TempDir(), "back")
	if err := os.WriteFile(filepath.Join(folder, "Zoë's file"), contents, 0o600); err != nil {
		t.Fatal(err)
	}
	s.host.Run(t, "cp", folder, "first:copied-"+s.mark)
	if size := s.sh(t, "first", "cat ~/copied-*/Zo* | wc -c"); size != "3145728" {
		t.Errorf("the desktop has %s bytes", size)
	}
	s.host.Run(t, "cp", "first:copied-"+s.mark, back)
	if got, err := os.ReadFile(filepath.Join(back, "Zoë's file")); !bytes.Equal(got, contents) {
		t.Errorf("%d bytes came back: %v", len(got), err)
	}
}

func (s *suite) snapshot(t *testing.T) {
	const digest = "cd; cat mark-* copied-*/* | sha256sum"
	s.call(t, "first", "save_desktop", hosttest.Args{"name": "saved"})
	s.wantIntact(t, "first")
	s.call(t, "copy", "start_session", hosttest.Args{"snapshot": "saved"})
	s.wantIntact(t, "copy")
	if got, want := s.sh(t, "copy", digest), s.sh(t, "first", digest); got != want {
		t.Errorf("the copy's files have the digest %s, not %s", got, want)
	}
	s.call(t, "copy", "cleanup_session", nil)
}

func (s *suite) noSnapshot(t *testing.T) {
	s.client.Fail(t, "save_desktop", hosttest.Args{"session_id": "first", "name": "saved"}, "your own home directory")
}
