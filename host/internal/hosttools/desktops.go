package hosttools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/snapshot"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/archive"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// desktopTools choose and save a session's desktop.
func desktopTools() []router.HostTool {
	return []router.HostTool{
		Declare(router.HostTool{
			Name:        "start_session",
			Description: "Optional first call: choose the session's desktop (see get_session_stats), or a snapshot to start from.",
			Harmless:    true, InBatch: true,
		}, startSession),
		Declare(router.HostTool{
			Name:        "save_desktop",
			Description: "Save the home directory and which applications are open as a snapshot. Unsaved text is not kept.",
			InBatch:     true,
		}, saveDesktop),
	}
}

type startArgs struct {
	Desktop  string `json:"desktop,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
}

func startSession(ctx context.Context, call router.HostCall, in startArgs) (*tool.Result, error) {
	if err := call.Permit(manifest.Desktop); err != nil {
		return nil, err
	}
	w, err := call.Begin(ctx, call.Caller)
	if err != nil {
		return nil, err
	}
	defer w.End()
	s := w.Session()
	if err := s.Choose(session.Choice(in)); err != nil {
		return nil, err
	}
	if err := w.TakeDesktop(w.Context(), call.Waiting); err != nil {
		return nil, err
	}
	block := s.Block()
	started := map[string]any{"session_id": s.ID.Name, "desktop": block.Name, "persist": s.Persists()}
	if from := s.Snapshot(); from != "" {
		started["snapshot"] = from
	}
	return tool.JSON(started), nil
}

type saveArgs struct {
	Name string `json:"name"`
}

func saveDesktop(ctx context.Context, call router.HostCall, in saveArgs) (*tool.Result, error) {
	if err := cmp.Or(call.Permit(manifest.Desktop), config.CheckSnapshotName(in.Name)); err != nil {
		return nil, err
	}
	w, err := call.Begin(ctx, call.Caller)
	if err != nil {
		return nil, err
	}
	defer w.End()
	if !w.Session().HasState() {
		return nil, errors.New("nothing was saved: this session has no desktop yet; check session_id, or call start_session first")
	}
	ctx, d, leave, err := w.Drive(w.Context(), call.Waiting)
	if err != nil {
		return nil, err
	}
	defer leave()
	saved, err := w.Session().Save(ctx, d, in.Name, call.Waiting)
	if err != nil {
		return nil, err
	}
	lines := append([]string{
		fmt.Sprintf("Saved snapshot %q: the home directory (%d files, %s). Applications to reopen: %s.",
			in.Name, saved.Files, archive.Size(saved.Bytes), snapshot.Names(saved.Apps)),
		"Not kept: " + session.NotKept + ".",
	}, saved.Notes...)
	return tool.Text(strings.Join(lines, "\n")), nil
}
