package guiexec

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultLaunchWait = 45 * time.Second // clients give up on a silent call at 60
	maxLaunchWait     = 10 * time.Minute
)

type launchArgs struct {
	Command   []string `json:"command" jsonschema:"the program and its arguments; no shell"`
	TimeoutMS int      `json:"timeout_ms,omitempty" jsonschema:"how long to wait for a window, default 45000"`
	observation
}

func (e *executor) launchApp(ctx context.Context, in launchArgs) (sdk.Result, error) {
	if err := e.allow.Check(in.Command); err != nil {
		return sdk.Result{}, err
	}
	timeout := cmp.Or(time.Duration(in.TimeoutMS)*time.Millisecond, defaultLaunchWait)
	return e.actor.Launch(ctx, in.mode(), in.Command, timeout, e.describeLaunch)
}

func (e *executor) describeLaunch(l desk.Launched) (string, error) {
	if l.Window == nil {
		return fmt.Sprintf("%s exited with status 0, and no window has opened.%s", l.Name, l.StderrNote()), nil
	}
	view, err := e.actor.Screen.View()
	if err != nil {
		return "", err
	}
	bounds := ui.Bounds(view, l.Window.Bounds)
	if l.HandedOver {
		return fmt.Sprintf("%s handed over to another process: window %s, bounds %s.", l.Name, l.Window, bounds), nil
	}
	return fmt.Sprintf("Started %s (pid %d): window %s, bounds %s.", l.Name, l.PID, l.Window, bounds), nil
}
