package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// windowLimit is how long a program may take to show its window.
const windowLimit = 90 * time.Second

// Open reads an apps.State, and launches its applications in order, each when the last has shown
// its window. It writes a list with the reason for each one's failure, or "" for its success.
func Open(ctx context.Context, in io.Reader, out io.Writer) error {
	var state apps.State
	if err := json.NewDecoder(in).Decode(&state); err != nil {
		return err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	moved := strings.NewReplacer(cmp.Or(state.Home, home), home)
	b, failures := backend.New(), make([]string, len(state.Apps))
	for i, app := range state.Apps {
		app.Dir = moved.Replace(app.Dir)
		for j, word := range app.Command {
			app.Command[j] = moved.Replace(word)
		}
		if err := launch(ctx, b, app, home); err != nil {
			failures[i] = err.Error()
		}
	}
	return json.NewEncoder(out).Encode(failures)
}

func launch(ctx context.Context, b *desk.Backend, app apps.App, home string) error {
	if len(app.Command) == 0 {
		return errors.New("an application has no command")
	}
	// Its directory may have been outside the home, and so be gone.
	if os.Chdir(app.Dir) != nil {
		if err := os.Chdir(home); err != nil {
			return err
		}
	}
	logDetached := watchDetached(app.Command)
	launched, err := b.Launcher.Launch(ctx, app.Command, windowLimit)
	if err == nil && launched.Window == nil {
		logDetached()
	}
	return err
}
