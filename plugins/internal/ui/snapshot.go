package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	snapshotTimeout = 6 * time.Second
	maxDiffBytes    = 4000
)

// reading is a window with its tree, or the reason why it has none.
type reading struct {
	window x11.Window
	tree   *tree
	err    error
}

// readAll reads the visible ones of some windows, side by side, so that a frozen one delays no other.
func (d *Desktop) readAll(ctx context.Context, s *scene, windows []x11.Window, opts walkOptions) []reading {
	windows = slices.DeleteFunc(slices.Clone(windows), func(w x11.Window) bool { return !w.Visible })
	readings := make([]reading, len(windows))
	var group sync.WaitGroup
	for i, w := range windows {
		group.Go(func() {
			t, err := d.read(ctx, s, w, opts)
			readings[i] = reading{w, t, err}
		})
	}
	group.Wait()
	return readings
}

// Snapshot is the desktop at one moment, for Diff.
type Snapshot struct {
	windows  []x11.Window
	popups   int
	readings []reading
	failed   bool
}

// Snapshot lists the windows, and reads the active one, the one that this is a dialog of, and any
// others given: pass the window that an action is aimed at, to both snapshots.
func (d *Desktop) Snapshot(ctx context.Context, also ...uint32) *Snapshot {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	s, err := d.scene()
	if err != nil {
		return &Snapshot{failed: true}
	}
	active, _ := s.pick("") // the zero window matches none
	wanted := slices.DeleteFunc(slices.Clone(s.windows), func(w x11.Window) bool {
		return w.ID != active.ID && w.ID != active.TransientFor && !slices.Contains(also, uint32(w.ID))
	})
	return &Snapshot{windows: s.windows, popups: len(s.popups), readings: d.readAll(ctx, s, wanted, walkOptions{prompt: true, hurry: true})}
}

// Blind reports whether the active window could not be read, so that an empty Diff proves nothing.
func (s *Snapshot) Blind() bool {
	return s.failed || slices.ContainsFunc(s.readings, func(r reading) bool {
		return (r.window.Active || len(s.readings) == 1) && (r.tree == nil || r.tree.partial != nil)
	})
}

// OpenedSince names the windows that have opened since a snapshot. It asks no application.
func (d *Desktop) OpenedSince(before *Snapshot) (lines []string) {
	s, err := d.scene()
	if err != nil || before.failed {
		return nil
	}
	for _, w := range slices.Backward(s.windows) {
		if _, existed := before.window(w); !existed {
			lines = append(lines, "opened: window "+w.String())
		}
	}
	return lines
}

func (s *Snapshot) window(like x11.Window) (x11.Window, bool) {
	if i := slices.IndexFunc(s.windows, like.Is); i >= 0 {
		return s.windows[i], true
	}
	return x11.Window{}, false
}

func (s *Snapshot) reading(w x11.Window) reading {
	if i := slices.IndexFunc(s.readings, func(r reading) bool { return r.window.ID == w.ID }); i >= 0 {
		return s.readings[i]
	}
	return reading{}
}

func (r reading) whole() bool { return r.tree != nil && r.tree.partial == nil }

// Diff says what changed, in a bounded number of lines; nothing if nothing did.
func Diff(before, after *Snapshot) string {
	if before.failed || after.failed {
		return ""
	}
	var lines, inside []string
	for _, w := range before.windows {
		if _, ok := after.window(w); !ok {
			lines = append(lines, "closed: window "+w.String())
		}
	}
	for _, w := range slices.Backward(after.windows) {
		old, existed := before.window(w)
		was, now := before.reading(w), after.reading(w)
		if !existed {
			lines = append(lines, "opened: window "+w.String())
			if now.tree != nil {
				p := printer{tree: now.tree}
				p.print(now.tree.root, 1)
				lines = append(lines, p.lines...)
			} else if IsFileChooser(w) {
				lines = append(lines, "  ["+chooserAdvice+"]")
			}
			continue
		}
		lines = append(lines, windowChanges(old, w)...)
		switch {
		case was.whole() && now.whole():
			inside = append(inside, treeChanges(was.tree, now.tree)...)
		case errors.Is(now.err, ErrNotResponding) || now.tree != nil && now.tree.partial != nil:
			lines = append(lines, fmt.Sprintf("window %s is busy or not responding", w))
		case now.tree != nil && w.Active && now.tree.focus() != nil:
			inside = append(inside, "focus: "+now.tree.describe(now.tree.focus()))
		}
	}
	if len(inside) == 0 && after.popups > before.popups {
		lines = append(lines, "a menu or popup opened")
	} else if len(inside) == 0 && after.popups < before.popups {
		lines = append(lines, "a menu or popup closed")
	}
	lines = append(lines, inside...)
	size := 0
	for i, line := range lines {
		if size += len(line) + 1; size > maxDiffBytes {
			lines = append(lines[:i], fmt.Sprintf("[cut: %d more lines; see ui_detection]", len(lines)-i))
			break
		}
	}
	return strings.Join(lines, "\n")
}

func windowChanges(old, w x11.Window) (lines []string) {
	add := func(holds bool, what string) {
		if holds {
			lines = append(lines, fmt.Sprintf("window %s %s", w, what))
		}
	}
	add(w.Title != old.Title, "has a new title")
	add(w.Minimized && !old.Minimized, "is minimized")
	add(w.Active && !old.Active, "is now active")
	add(w.Bounds != old.Bounds && w.Visible && old.Visible, "was moved or resized")
	return lines
}
