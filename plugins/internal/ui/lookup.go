package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

func stale(ref string) error {
	return fmt.Errorf("ref %s %w: its element is gone; get a new ref from ui_detection", quote(ref, 40), ErrStale)
}

// byRef reads the window that a ref is in, and the way down to its element even if that is out of view.
func (d *Desktop) byRef(ctx context.Context, s *scene, text string, opts walkOptions) (match, error) {
	text = bareRef(text)
	r, ok := parseRef(text)
	if !ok {
		return match{}, stale(text)
	}
	apps, err := d.bus.Apps(ctx)
	if err != nil {
		return match{}, err
	}
	i := slices.IndexFunc(apps, func(a *atspi.App) bool { return a.Name == r.app })
	if i < 0 {
		return match{}, stale(text)
	}
	attempts := []walkOptions{opts, opts}
	attempts[1].offscreen = true
	if r.kind != hashed {
		if opts.follow, err = ancestry(ctx, apps[i], r.path(), opts.silence()); errors.Is(err, atspi.ErrRefused) || errors.Is(err, atspi.ErrExited) {
			return match{}, stale(text)
		} else if err != nil {
			return match{}, fmt.Errorf("ref %s: %w; try again", text, err)
		}
		if opts.within = r.path(); r.kind == sheetCell {
			opts.cell = &r.place
		}
		attempts = []walkOptions{opts}
	}
	for _, opts := range attempts {
		if m, err := d.searchApp(ctx, s, apps[i], text, opts); m.item != nil || err != nil {
			return m, err
		}
	}
	return match{}, stale(text)
}

func (d *Desktop) searchApp(ctx context.Context, s *scene, app *atspi.App, ref string, opts walkOptions) (match, error) {
	for _, w := range slices.Backward(s.windows) {
		if !slices.Contains(s.candidates([]*atspi.App{app}, w), app) {
			continue
		}
		t, err := d.readFrom(ctx, s, app, w, opts)
		if errors.Is(err, ErrNoTree) || errors.Is(err, atspi.ErrExited) {
			continue
		}
		if err == nil {
			if it := t.itemByRef(ref); it != nil {
				return match{t, it}, nil
			}
			err = t.partial
		}
		if err != nil {
			return match{}, fmt.Errorf("window %s: %w; try again", w, err)
		}
	}
	return match{}, nil
}

// itemByRef also finds an element that has since lost its line, such as a text that now labels a field.
func (t *tree) itemByRef(ref string) *item {
	for it := range t.root.all() {
		if it.ref == ref {
			return it
		}
	}
	for _, n := range t.nodes {
		if it := t.itemOf(n); n.read && it.entry == nil && t.refOf(it) == ref {
			if it.ref = ref; it.role == "" {
				it.role = "group"
			}
			it.children = t.itemsBelow(n)
			for below := range it.all() {
				if below.ref = t.refOf(below); below.entry != nil {
					below.value = "" // whether it is a secret was not worked out
				}
			}
			return it
		}
	}
	return nil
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
