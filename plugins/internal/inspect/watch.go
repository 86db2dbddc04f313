package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

const snapshotTimeout = 6 * time.Second

// Snapshot lists the windows, and reads the active one, the one that this is a dialog of, and any
// others given: pass the window that an action is aimed at, to both snapshots.
func (r *Reader) Snapshot(ctx context.Context, also ...desk.WindowID) *ui.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	scene, err := r.Scene()
	if err != nil {
		return &ui.Snapshot{}
	}
	active, _ := scene.Pick("") // the zero window matches none
	ids := append([]desk.WindowID{active.ID, active.TransientFor}, also...)
	wanted := slices.DeleteFunc(slices.Clone(scene.Windows), func(w desk.Window) bool { return !slices.Contains(ids, w.ID) })
	return &ui.Snapshot{Scene: scene, Looks: r.lookAt(ctx, scene, wanted, desk.ReadOptions{Impatient: true, NoWait: true})}
}

// Wait returns, with a line on what it found, once the condition holds.
func (r *Reader) Wait(ctx context.Context, c ui.Condition, timeout time.Duration) (string, error) {
	if c.IsWindowOnly() && c.Window == "" {
		return "", errors.New("say what to wait for: name, role, text or window")
	}
	var last ui.Sighting
	start := time.Now()
	_, err := until.True(ctx, timeout, func() (ok bool, err error) {
		last, err = r.sight(ctx, c, c.Gone || time.Since(start) > min(timeout, 2*time.Second))
		return last.Holds(), err
	})
	if err != nil {
		return "", err
	}
	return last.Report(timeout)
}

// sight takes one look. A thorough one also spends the time to read by OCR what no element accounts for.
func (r *Reader) sight(ctx context.Context, c ui.Condition, thorough bool) (ui.Sighting, error) {
	scene, err := r.Scene()
	if err != nil {
		return ui.Sighting{}, err
	}
	if c.IsWindowOnly() {
		return c.Sight(scene, nil), nil
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	opts := desk.ReadOptions{Impatient: true, NoWait: true, Offscreen: true, WholeText: c.Text != ""}
	opts.Search, opts.Cell = cmp.Or(c.Name, c.Text), cellNamed(c.Name)
	looks := r.lookAt(ctx, scene, c.Windows(scene), opts)
	if seen := c.Sight(scene, looks); seen.Found() {
		return seen, nil
	}
	if thorough && c.Role == "" { // OCR knows no roles
		if seen := c.Sight(scene, r.lookAtUntold(ctx, scene, looks)); seen.Found() {
			return seen, nil
		}
	}
	return c.Sight(scene, r.lookAtPixels(ctx, scene, looks)), nil
}
