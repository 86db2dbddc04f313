package snapshot

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/apps"
)

// maxNotes bounds what is passed on of a desktop's remarks.
const maxNotes = 10

// Saved describes a save that has succeeded.
type Saved struct {
	store.Manifest
	Files int
	Bytes int64 // in those files
}

// Save stores a desktop under key. Once that has succeeded it asks last, which may be nil,
// whether the desktop is about to go; if so, what had to be closed is not reopened.
func Save(ctx context.Context, s *store.Store, key store.Key, d process.Place, block config.Desktop, last func(Saved) bool) (Saved, error) {
	if err := block.CanSave(); err != nil {
		return Saved{}, err
	}
	var saved Saved
	stored, over := false, false
	err := run(ctx, d, []string{"save"}, func(in io.WriteCloser, out io.Reader) error {
		decoder := json.NewDecoder(io.LimitReader(out, store.MaxManifest))
		if err := decoder.Decode(&saved.State); err != nil {
			return err
		}
		saved.Desktop, saved.Saved = block.Name, time.Now().UTC()
		if key.Session {
			saved.Apps = append(stillRunning(block.Setup, saved.Background), saved.Apps...)
		}
		rest := io.MultiReader(decoder.Buffered(), out)
		if _, err := io.CopyN(io.Discard, rest, int64(len("\n"))); err != nil {
			return err
		}
		files := readFiles(rest, block)
		if _, err := s.Save(key, saved.Manifest, files); err != nil {
			return explainSize(err)
		}
		stored, saved.Files, saved.Bytes = true, files.Files, files.Bytes
		if over = last != nil && last(saved); over {
			_, _ = in.Write([]byte{1})
		}
		return nil
	})
	if !stored {
		return Saved{}, err
	}
	saved.Notes = saved.Notes[:min(len(saved.Notes), maxNotes)]
	for i, note := range saved.Notes {
		saved.Notes[i] = link.Printable(note)
	}
	if err != nil && !over {
		saved.Notes = append(saved.Notes, "An application that was closed for the save did not come back: "+err.Error())
	}
	return saved, nil
}

// stillRunning returns the commands of a setup that a resumed session needs again, such as a local server's.
func stillRunning(setup, background [][]string) (found []apps.App) {
	for _, command := range setup {
		if includes(background, command) {
			found = append(found, apps.App{Command: command})
		}
	}
	return found
}

func includes(commands [][]string, command []string) bool {
	return slices.ContainsFunc(commands, func(other []string) bool { return slices.Equal(other, command) })
}
