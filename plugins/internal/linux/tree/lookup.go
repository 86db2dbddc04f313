package tree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// ReadRef implements desk.Tree.
func (t *Tree) ReadRef(ctx context.Context, scene *desk.Scene, text string, options desk.ReadOptions) (*desk.Reading, error) {
	r, ok := parseRef(text)
	if !ok {
		return nil, desk.StaleRef(text)
	}
	apps, err := t.bus.Apps(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(apps, func(a *atspi.App) bool { return a.Name == r.app })
	if i < 0 {
		return nil, desk.StaleRef(text)
	}
	attempts, err := waysTo(ctx, apps[i], r, walkOptions{ReadOptions: options, sought: text})
	if errors.Is(err, atspi.ErrRefused) || errors.Is(err, atspi.ErrExited) {
		return nil, desk.StaleRef(text)
	}
	if err != nil {
		return nil, fmt.Errorf("ref %s: %w; try again", text, err)
	}
	for _, opts := range attempts {
		if reading, err := t.searchApp(ctx, scene, apps[i], text, opts); reading != nil || err != nil {
			return reading, err
		}
	}
	return nil, desk.StaleRef(text)
}

// waysTo lists the walks that may find a ref's object, the cheapest first.
func waysTo(ctx context.Context, app *atspi.App, r ref, opts walkOptions) ([]walkOptions, error) {
	if r.kind == hashed {
		everything := opts
		everything.Offscreen = true
		return []walkOptions{opts, everything}, nil
	}
	if r.kind == sheetCell {
		opts.Cell = &r.place
	}
	var err error
	opts.within = r.path()
	opts.follow, err = ancestry(ctx, app, r.path(), opts.silence())
	return []walkOptions{opts}, err
}

// searchApp returns nil if no window of the application has the ref.
func (t *Tree) searchApp(ctx context.Context, scene *desk.Scene, app *atspi.App, ref string, opts walkOptions) (*desk.Reading, error) {
	opts.Shared = map[any]any{}
	for _, w := range slices.Backward(scene.Windows) {
		if len(candidates(scene, []*atspi.App{app}, w)) == 0 {
			continue
		}
		c, err := t.readFrom(ctx, scene, app, w, opts)
		if errors.Is(err, desk.ErrNoTree) || errors.Is(err, atspi.ErrExited) {
			continue
		}
		if err == nil {
			if c.reading.ByRef(ref) != nil {
				return c.reading, nil
			}
			err = c.reading.Interrupted
			if now := c.reading.Find(func(n *desk.Node) bool { return n.Slot != "" && n.Slot == opts.within }); now != nil && err == nil {
				return t.searchPage(ctx, scene, app, w, opts, now)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("window %s: %w; try again", w, err)
		}
	}
	return nil, nil
}

// searchPage serves a ref whose object is there, and seems to stand for something else now. The text
// that told its row from the others may merely be out of view.
func (t *Tree) searchPage(ctx context.Context, scene *desk.Scene, app *atspi.App, w desk.Window, opts walkOptions, now *desk.Node) (*desk.Reading, error) {
	opts.Offscreen, opts.within = true, ""
	if c, err := t.readFrom(ctx, scene, app, w, opts); err == nil && c.reading.ByRef(opts.sought) != nil {
		return c.reading, nil
	}
	return nil, fmt.Errorf("ref %s %w: the page has changed its element or that element's row, and it now reads %.80q; get a new ref from ui_detection",
		opts.sought, desk.ErrStale, now.Name)
}

// ancestry maps each ancestor of an object to the next on the way down.
func ancestry(ctx context.Context, app *atspi.App, path string, silence time.Duration) (map[string]string, error) {
	q, err := app.Open(ctx, silence)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	follow := map[string]string{}
	for path != atspi.Root {
		parent, err := atspi.Get(q, path, atspi.Parent())
		if err != nil {
			return nil, err
		}
		if parent.Path == "" || follow[parent.Path] != "" {
			break
		}
		follow[parent.Path], path = path, parent.Path
	}
	return follow, nil
}
