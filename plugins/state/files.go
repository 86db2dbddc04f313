// Package state is the part of snapshots and of `host cp` that runs inside a desktop. The host
// starts it as `host desktop COMMAND`, and talks to it on its standard streams.
package state

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/deskhost/deskhost/internal/archive"
)

// resolve reads a path as a shell in the home directory would.
func resolve(path string) (string, error) {
	home, err := os.UserHomeDir()
	switch {
	case filepath.IsAbs(path):
		return path, nil
	case path == "~" || strings.HasPrefix(path, "~/"):
		return home + path[1:], err
	}
	return home + "/" + path, err
}

// Send writes the file or folder at path to out, as an archive.
func Send(out io.Writer, path string) error {
	path, err := resolve(path)
	if err != nil {
		return err
	}
	return archive.Pack(out, path, nil)
}

// Receive unpacks an archive of something called name to target, as cp would, and writes where that is to out.
func Receive(in io.Reader, out io.Writer, target, name string) error {
	target, err := resolve(target)
	if err != nil {
		return err
	}
	destination, err := archive.Destination(target, name)
	if err != nil {
		return err
	}
	if err := new(archive.Unpacker).Unpack(readArchive(in), destination); err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(destination)
}

// Restore unpacks an archive into the home directory. It leaves mounts alone, whose files are not the desktop's own.
func Restore(in io.Reader) error {
	if runtime.GOOS == "windows" {
		return errors.New("a Windows desktop has its user's own home directory, which is never overwritten")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	mounts := mountsIn(home)
	return (&archive.Unpacker{Skip: mounts.hold}).Unpack(readArchive(in), home)
}

// readArchive sets no limit: the desktop's own space does.
func readArchive(in io.Reader) *archive.Reader {
	return archive.NewReader(archive.NewTar(bufio.NewReaderSize(in, 64<<10)), math.MaxInt64)
}

// mounts are paths within the home directory.
type mounts []string

func mountsIn(home string) (found mounts) {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		var skipped, point string
		if _, err := fmt.Sscan(line, &skipped, &skipped, &skipped, &skipped, &point); err != nil {
			continue
		}
		if within, ok := strings.CutPrefix(unescape.Replace(point), home+"/"); ok {
			found = append(found, within)
		}
	}
	return found
}

// hold reports whether path is a mount, or lies in one.
func (m mounts) hold(path string) bool {
	for _, mount := range m {
		if strings.HasPrefix(path+"/", mount+"/") {
			return true
		}
	}
	return false
}
