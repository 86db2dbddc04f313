package snapshots

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func TestFilesAndFoldersAreCopiedBothWays(t *testing.T) {
	h := Start(t, shell+block(`temp_size = "32MiB"`))
	s := session{h.Connect(t), "s"}
	local := func(name string) string { return filepath.Join(h.Dir, name) }
	large := make([]byte, 20<<20) // more than a call can carry
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	if err := errors.Join(os.MkdirAll(local("in/sub dir"), 0o755), os.WriteFile(local("in/sub dir/Zoë"), large, 0o640),
		os.WriteFile(local("-a:b"), []byte("small"), 0o600), os.WriteFile(local("huge"), nil, 0o600), os.Truncate(local("huge"), 33<<20)); err != nil {
		t.Fatal(err)
	}

	Contains(t, h.Run(t, "cp", "in", "s:"), "copied to s:/home/agent/in")
	s.want(t, "sha256sum <'in/sub dir/Zoë'", fmt.Sprintf("%x  -", sha256.Sum256(large)))
	for _, target := range []string{"s:/tmp", "s:~/renamed", "s:-$(x)"} {
		h.Run(t, "cp", "./-a:b", target)
	}
	s.want(t, `cat /tmp/-a:b renamed './-$(x)'`, "smallsmallsmall")

	s.sh(t, "ln -s /etc/passwd in/out; ln -s 'sub dir' in/within")
	h.Run(t, "cp", "s:in", "back")
	if got, err := os.ReadFile(local("back/within/Zoë")); !bytes.Equal(got, large) {
		t.Errorf("it came back with %d bytes: %v", len(got), err)
	}
	if _, err := os.Lstat(local("back/out")); err == nil {
		t.Error("a link out of the folder was copied")
	}

	refused(t, h, "temp_size", "cp", "huge", "s:")
	refused(t, h, "no space left", "cp", "in/sub dir/Zoë", "s:renamed")
	s.want(t, "cat renamed; ls -A | grep -c '^.part' || true", "small0")
	refused(t, h, "no such file", "cp", "s:missing", ".")
	refused(t, h, "no such file", "cp", "missing", "s:")
	refused(t, h, "read-only", "cp", "./-a:b", "s:/usr/")
	refused(t, h, "no folder", "cp", "./-a:b", "s:missing/")
	refused(t, h, `no session "t"`, "cp", "t:file", ".")
	refused(t, h, "exactly one side", "cp", "in", "back")
}
