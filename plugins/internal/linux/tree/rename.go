package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// renames maps an object, with the name that an action on it has given it, to the name that its ref holds,
// as from Pause to Play. They are kept in a file, since one process acts and another reads.
// Names are kept as hashes.
type renames map[string]string

// maxRenames is the size in bytes at which the file starts anew.
const maxRenames = 64 << 10

func hashOf(name string) string { return strconv.FormatUint(checksum(name), 36) }

func renameKey(path, name string) string { return path + "/" + hashOf(name) }

// original is the hash of the name that n's ref holds.
func (r renames) original(n *desk.Node) string {
	if len(r) == 0 {
		return hashOf(n.Name)
	}
	return cmp.Or(r[renameKey(n.ID, n.Name)], hashOf(n.Name))
}

func renamesPath(app *atspi.App) string {
	cache, _ := os.UserCacheDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), cache), "deskhost-names-"+hashOf(app.BusID+app.Name))
}

func readRenames(app *atspi.App) renames {
	r := renames{}
	text, _ := os.ReadFile(renamesPath(app)) // mostly there is none
	for line := range strings.Lines(string(text)) {
		if key, original, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			r[key] = original
		}
	}
	return r
}

func addRename(app *atspi.App, key, original string) error {
	mode := os.O_APPEND
	if info, err := os.Stat(renamesPath(app)); err == nil && info.Size() > maxRenames {
		mode = os.O_TRUNC
	}
	f, err := os.OpenFile(renamesPath(app), os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, key, original)
	return errors.Join(err, f.Close())
}

// KeepRef tells a label that has changed from a row that has moved up, by what became of n's peers.
func (c *controls) KeepRef(ctx context.Context, n *desk.Node) error {
	if !mayBeRecycled(n) || isRun(n) {
		return nil
	}
	name, err := c.Name(ctx, n)
	if err != nil || name == n.Name {
		return err
	}
	const mostPeers = 50
	peers, changed, shifted := 0, 0, false
	err = c.batch(ctx, func(q *atspi.Batch) {
		for peer := range n.Page().All() {
			if peer == n || peer.Role != n.Role || peers == mostPeers {
				continue
			}
			peers++
			isOfSeries := withoutDigits(peer.Name) == withoutDigits(name) && withoutDigits(name) == withoutDigits(n.Name)
			shifted = shifted || isOfSeries
			atspi.Try(q, peer.ID, atspi.Name(), func(now string, ok bool) {
				if ok && now != peer.Name {
					changed++
				}
				shifted = shifted || peer.Name == name && now != name
			})
		}
	})
	if err != nil || shifted || changed > 1 {
		return err
	}
	return addRename(c.app, renameKey(n.ID, name), readRenames(c.app).original(n))
}

func withoutDigits(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }
