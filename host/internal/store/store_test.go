package store

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/internal/archive"
)

func newStore(t testing.TB, dir string) *Store {
	s := New(config.Store{Dir: dir, MaxSize: 1 << 20, Keep: time.Hour})
	t.Cleanup(s.Close)
	return s
}

// exported makes a file of a manifest and of empty entries, each a folder if it ends in a slash.
func exported(manifest string, entries ...tar.Header) []byte {
	var out bytes.Buffer
	stream, _ := zstd.NewWriter(&out)
	w := tar.NewWriter(stream)
	_ = w.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(manifest))})
	_, _ = io.WriteString(w, manifest)
	for _, h := range entries {
		_ = w.WriteHeader(&h)
		_, _ = w.Write(make([]byte, h.Size))
	}
	_, _ = w.Close(), stream.Close()
	return out.Bytes()
}

func source(data []byte) io.ReadCloser { return io.NopCloser(bytes.NewReader(data)) }

func TestAStoreOfVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/version1")); err != nil {
		t.Fatal(err)
	}
	s := newStore(t, dir)
	records, err := s.Records()
	if err != nil || len(records) != 2 {
		t.Fatalf("got %+v, %v", records, err)
	}
	for _, r := range records {
		if (r.Name == "kept") != (r.Saved != nil) || (r.Name == "lost") != strings.Contains(r.Notice, "restarted") {
			t.Errorf("got %+v", r)
		}
	}
	for _, key := range []Key{{Owner: "local", Name: "sample"}, {Owner: "local", Name: "kept", Session: true}} {
		snapshot, err := s.Open(key)
		if err != nil {
			t.Fatal(err)
		}
		defer snapshot.Close()
		if diff := cmp.Diff([]apps.App{{Command: []string{"xterm", "-T", "sample"}, Dir: "/home/agent"}}, snapshot.Apps); diff != "" {
			t.Error(diff)
		}
		home := t.TempDir()
		if err := new(archive.Unpacker).Unpack(snapshot.Files(1<<20).Reader, home); err != nil {
			t.Fatal(err)
		}
		if text, err := os.ReadFile(home + "/link"); string(text) != "Zoë\n" {
			t.Errorf("got %q, %v", text, err)
		}
	}
}

func TestImportRefusesWhatCannotBeTrustedAndStoresNothing(t *testing.T) {
	const manifest = `{"version":1,"name":"n"}`
	top := tar.Header{Name: "files/"}
	good := exported(manifest, top, tar.Header{Name: "files/a", Size: 9})
	damaged := bytes.Clone(good)
	damaged[len(damaged)-1]++
	for want, data := range map[string][]byte{
		"snapshot format 2":  exported(`{"version":2,"apps":7}`, top),
		"has no version":     exported(`{}`, top),
		"has no command":     exported(`{"version":1,"name":"n","apps":[{}]}`, top),
		"give one with":      exported(`{"version":1,"name":"../n"}`, top),
		"lies outside":       exported(manifest, top, tar.Header{Name: "files/../../a"}),
		"lies below":         exported(manifest, top, tar.Header{Name: "files/l", Typeflag: tar.TypeSymlink, Linkname: "/"}, tar.Header{Name: "files/l/a"}),
		"is neither":         exported(manifest, top, tar.Header{Name: "files/null", Typeflag: tar.TypeChar}),
		"store.max_size":     exported(manifest, top, tar.Header{Name: "files/zeros", Size: 2 << 20}),
		"CRC":                damaged,
		"unexpected EOF":     good[:len(good)-9],
		"it is no snapshot":  []byte("text"),
		"archive is empty":   exported(manifest),
		"more follows":       append(bytes.Clone(good), exported(manifest, tar.Header{Name: "a", Size: 2 << 20})...),
		"archive is cut sho": nil,
	} {
		s := newStore(t, t.TempDir())
		if _, err := s.Import(source(data), "", false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if left := s.entries(usersDir); len(s.Keys()) > 0 || len(left) > 1 {
			t.Errorf("%s: the store has %v and %v", want, s.Keys(), left)
		}
	}
	if key, err := newStore(t, t.TempDir()).Import(source(good), "ci/Zoë 1", false); err != nil || key != (Key{Owner: "ci", Name: "Zoë 1"}) {
		t.Errorf("got %v, %v", key, err)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(exported(`{"version":1,"name":"n","apps":[{"command":["a"]}]}`, tar.Header{Name: "files/"}, tar.Header{Name: "files/a", Size: 9}))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newStore(t, t.TempDir())
		_, err := s.Import(source(data), "", false)
		if list := s.List(); (err == nil) != (len(list) == 1) || err == nil && list[0].Error != "" {
			t.Errorf("got %v and %+v", err, list)
		}
	})
}
