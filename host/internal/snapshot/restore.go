package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/apps"
)

// prepareLimit ends a preparation in a desktop that has stopped answering.
const prepareLimit = 15 * time.Minute

var errSlow = fmt.Errorf("it took longer than %s", prepareLimit)

// Restored describes a desktop that was started from a snapshot.
type Restored struct {
	Saved  time.Time
	Opened []apps.App
	// Failures says of each other application why it did not open.
	Failures []string
}

// Names lists the applications' programs for a sentence.
func Names(list []apps.App) string {
	var names []string
	for _, app := range list {
		if name := fmt.Sprintf("%.40s", link.Printable(path.Base(app.Command[0]))); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Preparation returns what a block asks for in each of its desktops, or nil if that is nothing.
func Preparation(s *store.Store, block config.Desktop) pool.Prepare {
	if block.Snapshot == "" && len(block.Setup) == 0 {
		return nil
	}
	return func(ctx context.Context, d desktop.Desktop) error {
		ctx, cancel := context.WithTimeoutCause(ctx, prepareLimit, errSlow)
		defer cancel()
		if block.Snapshot == "" {
			return setUp(ctx, d, block.Name, block.Setup)
		}
		key, err := store.ParseKey(block.Snapshot)
		if err != nil {
			return err
		}
		restored, err := Restore(ctx, s, key, d, block)
		if errors.Is(err, store.ErrMissing) {
			return fmt.Errorf("%w, which desktop %q starts from; save or import it, and write a token's as TOKEN/NAME", err, block.Name)
		}
		if err == nil && restored.Failures != nil {
			err = fmt.Errorf("an application of snapshot %q did not open: %s", block.Snapshot, restored.Failures[0])
		}
		return err
	}
}

// Restore gives a blank desktop a snapshot's files and applications, and the block's setup.
// A saved session gets no setup, which would write over its work or fail on it.
func Restore(ctx context.Context, s *store.Store, key store.Key, d desktop.Desktop, block config.Desktop) (Restored, error) {
	if err := block.CanSave(); err != nil {
		return Restored{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, prepareLimit, errSlow)
	defer cancel()
	snapshot, err := s.Open(key)
	if err != nil {
		return Restored{}, err
	}
	defer snapshot.Close()
	err = run(ctx, d, []string{"restore"}, func(in io.WriteCloser, _ io.Reader) error {
		return writeFiles(in, snapshot.Files(limit(block)))
	})
	if err != nil {
		return Restored{}, fmt.Errorf("restoring the files of %q: %w", key.String(), err)
	}
	var before, after [][]string
	if !key.Session {
		before, after = splitSetup(block.Setup, snapshot.Launched)
	}
	if err := setUp(ctx, d, block.Name, before); err != nil {
		return Restored{}, err
	}
	failures, err := open(ctx, d, snapshot.State)
	if err != nil {
		return Restored{}, fmt.Errorf("opening the applications of %q: %w", key.String(), err)
	}
	restored := Restored{Saved: snapshot.Saved}
	for i, failure := range failures {
		if failure == "" {
			restored.Opened = append(restored.Opened, snapshot.Apps[i])
		} else {
			restored.Failures = append(restored.Failures, failure)
		}
	}
	return restored, setUp(ctx, d, block.Name, after)
}

// splitSetup leaves out the commands whose applications a snapshot reopens. Those ahead of the
// first such command come before the applications, which may need them; all others come after.
func splitSetup(setup, reopened [][]string) (before, after [][]string) {
	isReopened := func(command []string) bool { return includes(reopened, command) }
	first := max(0, slices.IndexFunc(setup, isReopened))
	return setup[:first], slices.DeleteFunc(slices.Clone(setup[first:]), isReopened)
}

// setUp launches commands of the setup of the block with that name.
func setUp(ctx context.Context, d desktop.Desktop, name string, commands [][]string) error {
	for _, command := range commands {
		failures, err := open(ctx, d, apps.State{Apps: []apps.App{{Command: command}}})
		if err == nil && failures[0] != "" {
			err = errors.New(failures[0])
		}
		if err != nil {
			return fmt.Errorf("the setup of desktop %q failed: %w", name, err)
		}
	}
	return nil
}

// open launches applications, and returns for each why it failed, or "".
func open(ctx context.Context, d desktop.Desktop, state apps.State) (failures []string, err error) {
	if len(state.Apps) == 0 {
		return nil, nil
	}
	err = run(ctx, d, []string{"open"}, func(in io.WriteCloser, out io.Reader) error {
		if err := json.NewEncoder(in).Encode(state); err != nil {
			return err
		}
		return json.NewDecoder(io.LimitReader(out, maxAnswer)).Decode(&failures)
	})
	if err == nil && len(failures) != len(state.Apps) {
		err = errors.New("the desktop did not answer for each application")
	}
	for i := range failures {
		failures[i] = link.Printable(failures[i])
	}
	return failures, err
}
