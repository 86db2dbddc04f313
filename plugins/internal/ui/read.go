package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// tree is one window as it was just read.
type tree struct {
	app *atspi.App
	placer
	nodes   map[string]*node // by path
	roots   []*node          // the window, then its popups
	root    *item
	partial error // why the walk ended early
	skipped bool  // elements that are scrolled out of view were left out

	inputLine string // path of the field in a spreadsheet's formula bar
}

// startupGrace is how long a window that should have a tree is given to show one.
const startupGrace = 2 * time.Second

// read walks and presents one window.
func (d *Desktop) read(ctx context.Context, s *scene, w x11.Window, opts walkOptions) (*tree, error) {
	var t *tree
	var err error
	_, _ = poll(ctx, startupGrace, func() (bool, error) { // the last attempt stands, however it ends
		if t != nil || err != nil {
			if now, gone := s.x.Window(w.ID); gone == nil {
				w = now
			}
		}
		t, err = d.readOnce(ctx, s, w, opts)
		if errors.Is(err, ErrNoTree) {
			return opts.hurry || IsFileChooser(w) || !usesToolkit(w.PID), nil
		}
		return err != nil || time.Since(d.firstMet(t.app)) > startupGrace || !t.waking(), nil
	})
	switch {
	case errors.Is(err, ErrNoTree) && IsFileChooser(w):
		return nil, fmt.Errorf("window %s %w; %s", w, err, chooserAdvice)
	case errors.Is(err, ErrNoTree):
		return nil, fmt.Errorf("window %s %w; use screenshot to see it, and x and y, type_text and press_keys to act", w, err)
	case errors.Is(err, ErrNotResponding):
		return nil, fmt.Errorf("window %s: %w; try again, or use screenshot", w, err)
	case err != nil:
		return nil, fmt.Errorf("window %s: %w", w, err)
	}
	return t, nil
}

// waking reports whether this is a browser that has not yet built its page's tree, which it only
// starts on when it is first asked.
func (t *tree) waking() bool {
	if t.toolkit != Chromium || t.partial != nil || t.window.Type != "normal" {
		return false
	}
	for _, n := range t.nodes {
		if n.role == atspi.RoleDocumentWeb && (len(n.children) > 0 || n.name != "" && !n.states.Has(atspi.Busy)) {
			return false
		}
	}
	return true
}

func (d *Desktop) readOnce(ctx context.Context, s *scene, w x11.Window, opts walkOptions) (*tree, error) {
	apps, err := d.bus.Apps(ctx)
	if err != nil {
		return nil, err
	}
	for _, app := range s.candidates(apps, w) {
		t, err := d.readFrom(ctx, s, app, w, opts)
		if err == nil || app.PID == w.PID && !errors.Is(err, ErrNoTree) {
			return t, err
		}
	}
	return nil, ErrNoTree
}

// candidates lists the applications that w may belong to. A confined application's windows state
// a process id from another namespace, so those that own no window by id are tried too.
func (s *scene) candidates(apps []*atspi.App, w x11.Window) (own []*atspi.App) {
	var strays []*atspi.App
	for _, app := range apps {
		if app.PID == w.PID {
			own = append(own, app)
		} else if !slices.ContainsFunc(s.windows, func(o x11.Window) bool { return o.PID == app.PID }) {
			strays = append(strays, app)
		}
	}
	if len(own) > 0 || w.Title == "" {
		return own
	}
	return strays
}

func (d *Desktop) readFrom(ctx context.Context, s *scene, app *atspi.App, w x11.Window, opts walkOptions) (*tree, error) {
	if app.PID != w.PID && !answersPromptly(ctx, app, w) {
		return nil, ErrNoTree
	}
	q, frames, err := openFrames(ctx, app, w, opts.silence())
	if err != nil {
		return nil, err
	}
	defer q.Close()
	frame := s.frameOf(w, frames)
	if frame == nil || app.PID != w.PID && frame.name != w.Title {
		return nil, ErrNoTree
	}
	t := &tree{app: app, nodes: map[string]*node{}}
	t.placer = placer{toolkit: toolkitOf(q, w), window: w, popups: s.popups, scale: scaleOf(frame.raw, w)}
	wk := &walker{tree: t, q: q, walkOptions: opts}
	wk.walk(frame)
	if s.ownsPopups(w) {
		for _, popup := range frames {
			if popup != frame && wk.inPopup(popup.raw) {
				popup.popup = true
				wk.walk(popup)
			}
		}
	}
	if t.partial = q.Wait(); t.partial != nil && !errors.Is(t.partial, ErrNotResponding) {
		return nil, t.partial
	}
	t.present()
	return t, nil
}

// answersPromptly keeps a frozen application that was only a guess from holding the caller up.
func answersPromptly(ctx context.Context, app *atspi.App, w x11.Window) bool {
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	q, _, err := openFrames(ctx, app, w, atspi.Prompt)
	if err == nil {
		q.Close()
	}
	return err == nil
}

// openFrames reads an application's top-level objects.
func openFrames(ctx context.Context, app *atspi.App, w x11.Window, silence time.Duration) (*atspi.Batch, []*node, error) {
	q, err := app.Open(ctx, silence)
	if err != nil {
		return nil, nil, err
	}
	toolkit := toolkitOf(q, w)
	var frames []*node
	atspi.Ask(q, atspi.Root, atspi.Children(), func(children []atspi.Object) {
		for _, child := range children {
			n := &node{path: child.Path}
			frames = append(frames, n)
			atspi.Ask(q, n.path, atspi.Name(), func(s string) { n.name = s })
			atspi.Ask(q, n.path, atspi.GetStates(), func(s atspi.States) { n.states = s })
			atspi.Ask(q, n.path, atspi.Extents(toolkit.space()), func(r image.Rectangle) { n.raw = r })
			if toolkit == Chromium {
				// These two questions tell it that a screen reader is there, and it builds its pages' trees.
				atspi.Ask(q, n.path, atspi.Attributes(), func(map[string]string) {})
				atspi.Ask(q, n.path, atspi.Labels(), func([]atspi.Object) {})
			}
		}
	})
	if err := q.Wait(); err != nil {
		q.Close()
		return nil, nil, err
	}
	return q, frames, nil
}
