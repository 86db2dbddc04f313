// Package inspect reads a desktop's elements: it decides which windows to read and how much of
// them, and hands the trees to package ui. It sends no input.
//
// Nothing that was read is kept between calls, so no answer is stale.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// searchTimeout bounds the reading of an application that keeps answering.
const searchTimeout = 40 * time.Second

// Reader reads the elements of one desktop. It is safe for concurrent use.
type Reader struct {
	Backend *desk.Backend
	// Restores lets Resolve bring back a minimized window, and scroll to a frame that is not built yet,
	// for a caller that is about to act on it.
	Restores bool
}

// Scene lists the windows.
func (r *Reader) Scene() (*desk.Scene, error) { return desk.ReadScene(r.Backend.Windows) }

// IsFileChooser reports whether w is the dialog of a page's file input.
func (r *Reader) IsFileChooser(w desk.Window) bool {
	return r.Backend.Tree != nil && r.Backend.Tree.IsFileChooser(w)
}

// Read reads and presents one window of a scene.
func (r *Reader) Read(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (*ui.Tree, error) {
	var reading *desk.Reading
	err := desk.ErrNoTree
	if r.Backend.Tree != nil {
		reading, err = r.Backend.Tree.Read(ctx, scene, w, opts)
	}
	switch {
	case errors.Is(err, desk.ErrNoTree) && r.IsFileChooser(w):
		return nil, fmt.Errorf("window %s %w; %s", w, err, ui.ChooserAdvice)
	case errors.Is(err, desk.ErrNoTree):
		return nil, noTree(w, err)
	case errors.Is(err, desk.ErrNotResponding):
		return nil, fmt.Errorf("window %s: %w; try again, or use screenshot", w, err)
	case err != nil:
		return nil, fmt.Errorf("window %s: %w", w, err)
	}
	t := ui.Present(reading)
	t.Blocked = len(scene.ModalsOf(w)) > 0
	return t, nil
}

func noTree(w desk.Window, err error) error {
	return fmt.Errorf("window %s %w; use screenshot to see it, and x and y, type_text and press_keys to act", w, err)
}

// ReadNow is Read for a window as it is now.
func (r *Reader) ReadNow(ctx context.Context, id desk.WindowID, opts desk.ReadOptions) (*ui.Tree, error) {
	scene, err := r.Scene()
	if err != nil {
		return nil, err
	}
	w, err := r.Backend.Windows.Get(id)
	if err != nil {
		return nil, err
	}
	return r.Read(ctx, scene, w, opts)
}

// readWithDialogs reads the modal dialogs that block w, and then w.
func (r *Reader) readWithDialogs(ctx context.Context, scene *desk.Scene, w desk.Window, opts desk.ReadOptions) (trees []*ui.Tree, err error) {
	for _, each := range append(scene.ModalsOf(w), w) {
		t, err := r.ReadOrRecognize(ctx, scene, each, opts)
		switch {
		case err == nil:
			trees = append(trees, t)
		case each.ID == w.ID:
			return nil, err
		case each.PID == w.PID && errors.Is(err, desk.ErrNotResponding):
			return nil, err // w would not answer either
		}
	}
	return trees, nil
}

// lookAt reads the visible ones of some windows. Applications are read side by side, so that a frozen
// one delays no other, and the windows of each in turn.
func (r *Reader) lookAt(ctx context.Context, scene *desk.Scene, windows []desk.Window, opts desk.ReadOptions) []ui.Look {
	windows = slices.DeleteFunc(slices.Clone(windows), func(w desk.Window) bool { return !w.Visible })
	looks := make([]ui.Look, len(windows))
	byProcess := map[int][]int{}
	for i, w := range windows {
		byProcess[w.PID] = append(byProcess[w.PID], i)
	}
	var group sync.WaitGroup
	for _, indexes := range byProcess {
		group.Go(func() {
			opts := opts
			opts.Shared = map[any]any{}
			var silence error
			for _, i := range slices.Backward(indexes) {
				look := ui.Look{Window: windows[i], Err: silence, IsFileChooser: r.IsFileChooser(windows[i])}
				if silence == nil {
					look.Tree, look.Err = r.Read(ctx, scene, look.Window, opts)
				}
				if looks[i] = look; errors.Is(look.Err, desk.ErrNotResponding) {
					silence = look.Err
				}
			}
		})
	}
	group.Wait()
	return looks
}

func (r *Reader) byRef(ctx context.Context, scene *desk.Scene, ref string, opts desk.ReadOptions) (*ui.Item, error) {
	ref = ui.BareRef(ref)
	if it, err := r.byPixelRef(ctx, scene, ref); it != nil || err != nil {
		return it, err
	}
	if r.Backend.Tree == nil {
		return nil, desk.StaleRef(ref)
	}
	reading, err := r.Backend.Tree.ReadRef(ctx, scene, ref, opts)
	if err != nil {
		return nil, err
	}
	if it := ui.Present(reading).ByRef(ref); it != nil {
		return it, nil
	}
	return nil, desk.StaleRef(ref)
}

// cellNamed is the place of the sheet's cell that a name may stand for, or nil.
func cellNamed(name string) *image.Point {
	if place, ok := desk.ParseAddress(name); ok {
		return &place
	}
	return nil
}
