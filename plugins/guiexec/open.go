package guiexec

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/launch"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

type openArgs struct {
	Target    string `json:"target" jsonschema:"a URL, or a path on the desktop"`
	TimeoutMS int    `json:"timeout_ms,omitempty" jsonschema:"default 45000"`
	observation
}

func (e *executor) open(ctx context.Context, in openArgs) (sdk.Result, error) {
	if e.actor.Launcher == nil { // before this machine's files and programs are looked at
		return sdk.Result{}, fmt.Errorf("opening files and URLs is %w on this desktop; use its own menus", desk.ErrUnsupported)
	}
	before, err := e.actor.Windows.List()
	if err != nil {
		return sdk.Result{}, err
	}
	opener, err := launch.OpenerFor(in.Target, before, e.allow)
	if err != nil {
		return sdk.Result{}, err
	}
	timeout := cmp.Or(time.Duration(in.TimeoutMS)*time.Millisecond, defaultLaunchWait)
	deadline, target := time.Now().Add(timeout), ui.Quote(in.Target, ui.MaxName)
	return e.actor.Launch(ctx, in.mode(), opener.Command, timeout, func(l desk.Launched) (string, error) {
		if l.Window == nil {
			// A running instance shows no change if it had the same document, or one of the same title, in front.
			active, ok, err := e.actor.Windows.Active()
			showsIt := launch.Resembles(active, l.Name) || strings.Contains(active.Title, filepath.Base(in.Target))
			if err != nil || !ok || !showsIt {
				return "", cmp.Or(err, fmt.Errorf("%s was given %s and exited, but no window has shown it; see list_windows%s", l.Name, target, l.StderrNote()))
			}
			l.Window = &active
		}
		isPage := opener.IsBrowser && !slices.Contains(opener.Command, "about:blank")
		w, err := e.actor.AwaitLoaded(ctx, *l.Window, isPage, time.Until(deadline))
		if err != nil {
			return "", fmt.Errorf("%s was given %s, but %w", l.Name, target, err)
		}
		if w.Type == "dialog" {
			return fmt.Sprintf("%s was given %s, and first shows the dialog %s.", l.Name, target, w), nil
		}
		return fmt.Sprintf("Opened %s with %s: window %s.", target, l.Name, w), nil
	})
}
