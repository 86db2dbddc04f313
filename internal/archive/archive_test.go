//go:build unix

package archive

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// listing describes all that lies below dir.
func listing(t testing.TB, dir string) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, _ := entry.Info()
		text, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			contents, _ := os.ReadFile(path)
			text = fmt.Sprint(string(contents), " ", info.ModTime().Round(time.Second).Unix())
		}
		found[strings.TrimPrefix(path, dir)] = fmt.Sprint(info.Mode(), " ", text)
		return nil
	}))
	return found
}

func read(data []byte) *Reader { return NewReader(NewTar(bytes.NewReader(data)), 1<<20) }

// stream makes an archive of "name/", "name->target" and "name", each below Top unless it starts with "=".
func stream(entries ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		name, exact := strings.CutPrefix(entry, "=")
		if !exact {
			name = Top + "/" + name
		}
		h := &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o6777, Size: 1}
		if link, target, ok := strings.Cut(name, "->"); ok {
			h = &tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}
		} else if link, target, ok := strings.Cut(name, "=>"); ok {
			h = &tar.Header{Name: link, Typeflag: tar.TypeLink, Linkname: target}
		} else if strings.HasSuffix(name, "/") {
			h = &tar.Header{Name: name, Typeflag: tar.TypeDir, Mode: 0o777}
		}
		_ = w.WriteHeader(h)
		_, _ = w.Write(make([]byte, h.Size))
	}
	_ = w.Close()
	return out.Bytes()
}

func TestAFolderArrivesAsItWas(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from"), filepath.Join(t.TempDir(), "to")
	long := filepath.Join(from, strings.Repeat("é", 100))
	must(t, os.MkdirAll(long, 0o750), os.Mkdir(from+"/empty", 0o700),
		os.WriteFile(long+"/Zoë \n日本", []byte("text"), 0o640), os.WriteFile(from+"/run", nil, 0o755),
		os.WriteFile(from+"/latin1-\xe9", []byte("x"), 0o600),
		os.Chtimes(from+"/run", time.Unix(1e9, 0), time.Unix(1e9, 0)), os.Symlink("/usr/bin/env", from+"/link"), os.Chmod(long, 0o550))
	t.Cleanup(func() { must(t, os.Chmod(long, 0o700), os.Chmod(filepath.Join(to, filepath.Base(long)), 0o700)) })
	var packed bytes.Buffer
	must(t, Pack(&packed, from, nil), new(Unpacker).Unpack(read(packed.Bytes()), to))
	if diff := cmp.Diff(listing(t, from), listing(t, to)); diff != "" {
		t.Error(diff)
	}
}

func TestFaultyArchivesAreRefusedAndReachNothingOutside(t *testing.T) {
	for want, entries := range map[string][]string{
		`"files/../x" lies outside`:        {"", "../x"},
		`"/tmp/x" lies outside`:            {"", "=/tmp/x"},
		`"other" lies outside`:             {"", "=other"},
		`"files/up/x" lies below`:          {"", "up->..", "up/x"},
		`"files/a/x" lies below`:           {"", "a/x"},
		`"files/a/" comes twice`:           {"", "a->..", "a/"},
		`"files/hard" is neither`:          {"", "hard=>/etc/passwd"},
		`"files" is no usable link`:        {"=files->/etc"},
		`"files/inside-a-file" lies below`: {"=files", "inside-a-file"},
		`the archive is empty`:             {},
	} {
		dir := t.TempDir()
		err := new(Unpacker).Unpack(read(stream(entries...)), filepath.Join(dir, "to"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", entries, err, want)
		}
		for path := range listing(t, dir) {
			if path != "" && !strings.HasPrefix(path, "/to") {
				t.Errorf("%q wrote %s", entries, path)
			}
		}
	}
}

func TestEveryCutIsNoticedAndSpoilsNoFile(t *testing.T) {
	whole := stream("", "a", "b")
	for size := 0; size < len(whole); size += 256 {
		dir := t.TempDir()
		must(t, os.WriteFile(dir+"/b", []byte("old"), 0o600))
		if new(Unpacker).Unpack(read(whole[:size]), dir) == nil {
			t.Errorf("%d of %d bytes passed for all", size, len(whole))
		}
		drafts, _ := filepath.Glob(dir + "/.part-*")
		if b, _ := os.ReadFile(dir + "/b"); string(b) != "old" && string(b) != "\x00" || drafts != nil {
			t.Errorf("after %d bytes, b is %q beside %q", size, b, drafts)
		}
	}
}

func TestSizeIsRefusedBeforeItIsRead(t *testing.T) {
	var out bytes.Buffer
	must(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: Top, Typeflag: tar.TypeReg, Size: 1 << 50}))
	if _, err := read(out.Bytes()).Next(); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Error(err)
	}
}

func TestGuardedCopyHasNoWayOut(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "to")
	u := Unpacker{Guarded: true}
	must(t, u.Unpack(read(stream("", "d/", "f", "d/in->../f", "d/top->..", "abs->/etc", "up->..", "chain->d/top/..")), dir))
	if diff := cmp.Diff([]string{"abs", "up", "chain"}, u.LeftOut); diff != "" {
		t.Error(diff)
	}
	if got := listing(t, dir); !strings.HasPrefix(got["/f"], "-rwxr-xr-x") || !strings.HasSuffix(got["/d/in"], "../f") || len(got) != 5 {
		t.Errorf("got %q", got)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(stream("", "d/", "d/f", "l->d/../..", "l/x"))
	f.Add(stream("=files"))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		_ = (&Unpacker{Guarded: true}).Unpack(read(data), filepath.Join(dir, "to"))
		if entries, _ := os.ReadDir(dir); len(entries) > 1 || len(entries) == 1 && entries[0].Name() != "to" {
			t.Errorf("it wrote %v", entries)
		}
	})
}

func TestACopyGoesThroughALinkAndNeverReplacesAPipe(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err, os.WriteFile(dir+"/file", nil, 0o600), os.Symlink("file", dir+"/link"),
		unix.Mkfifo(dir+"/pipe", 0o600), os.Symlink("pipe", dir+"/stdout"), os.Symlink("missing", dir+"/dangling"))
	if got, err := Destination(dir+"/link", "name"); got != dir+"/file" {
		t.Errorf("the link gave %q, %v", got, err)
	}
	for _, name := range []string{"pipe", "stdout", "dangling"} {
		if got, err := Destination(dir+"/"+name, "name"); err == nil {
			t.Errorf("%s gave %q", name, got)
		}
	}
}
