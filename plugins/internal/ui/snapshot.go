package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// The sizes of a diff and its parts.
const (
	maxDiffBytes    = 4000
	maxChangedBytes = 800 // elements that were there before
	maxToolBytes    = 300 // the tools around a document that has changed
	maxAsideBytes   = 300 // what happened behind a new dialog
	maxLateBytes    = 500 // what happened between two actions
)

// ChooserAdvice is all that can be said of a file chooser without a tree.
const ChooserAdvice = "to choose a file, type_text its path with submit; the Enter key cancels"

// Look is a window with its tree, or the reason why it has none.
type Look struct {
	Window        desk.Window
	Tree          *Tree
	Err           error
	IsFileChooser bool
}

func (l Look) isInterrupted() bool { return l.Tree != nil && l.Tree.Interrupted != nil }

func (l Look) isWhole() bool { return l.Tree != nil && l.Tree.Interrupted == nil }

// Snapshot is the desktop at one moment, for Diff.
type Snapshot struct {
	Scene *desk.Scene // nil if the windows could not be listed
	Looks []Look      // at some of the windows
}

// Blind reports whether the active window could not be read, so that an empty Diff proves nothing.
func (s *Snapshot) Blind() bool {
	return s.Scene == nil || slices.ContainsFunc(s.Looks, func(l Look) bool {
		isMain := l.Window.Active || len(s.Looks) == 1
		return isMain && !l.isWhole()
	})
}

// Opened names the windows of a later scene that the snapshot lacks.
func (s *Snapshot) Opened(later *desk.Scene) (lines []string) {
	if s.Scene == nil {
		return nil
	}
	for _, w := range slices.Backward(later.Windows) {
		if _, existed := s.window(w); !existed {
			lines = append(lines, "opened: window "+w.String())
		}
	}
	return lines
}

func (s *Snapshot) window(like desk.Window) (desk.Window, bool) {
	if i := slices.IndexFunc(s.Scene.Windows, like.Is); i >= 0 {
		return s.Scene.Windows[i], true
	}
	return desk.Window{}, false
}

// Look is the zero Look for a window that was not read.
func (s *Snapshot) Look(w desk.Window) Look {
	if i := slices.IndexFunc(s.Looks, func(l Look) bool { return l.Window.ID == w.ID }); i >= 0 {
		return s.Looks[i]
	}
	return Look{}
}

// Detach gives the snapshot a copy of w's tree, so that it stays as it is while the old nodes are refreshed.
func (s *Snapshot) Detach(w desk.Window) {
	for i, l := range s.Looks {
		if l.Window.ID == w.ID {
			s.Looks[i].Tree = Present(l.Tree.Clone())
			s.Looks[i].Tree.Blocked = l.Tree.Blocked
		}
	}
}

// Diff says what changed, in a bounded number of lines; nothing if nothing did.
func Diff(before, after *Snapshot) string {
	return strings.Join(within(diffLines(before, after, treeChanges), maxDiffBytes), "\n")
}

// LateDiff is a shorter Diff, indented, for what has changed between two actions.
func LateDiff(before, after *Snapshot) string {
	if len(before.Looks) == 0 { // only windows can be compared
		after = &Snapshot{Scene: after.Scene}
	}
	lines := within(diffLines(before, after, lateChanges), maxLateBytes)
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines, "\n  ")
}

func diffLines(before, after *Snapshot, changes func(before, after *Tree) []string) []string {
	if before.Scene == nil || after.Scene == nil {
		return nil
	}
	var opened, lines, inside []string
	for _, w := range before.Scene.Windows {
		if _, ok := after.window(w); !ok {
			lines = append(lines, "closed: window "+w.String())
		}
	}
	for _, w := range slices.Backward(after.Scene.Windows) {
		old, existed := before.window(w)
		was, now := before.Look(w), after.Look(w)
		if !existed {
			opened = append(append(opened, "opened: window "+w.String()), contents(now)...)
			continue
		}
		lines = append(lines, windowChanges(old, w)...)
		switch {
		case was.isWhole() && now.isWhole():
			inside = append(inside, changes(was.Tree, now.Tree)...)
		case now.isInterrupted(), errors.Is(now.Err, desk.ErrNotResponding):
			lines = append(lines, fmt.Sprintf("window %s is busy or not responding", w))
		case now.Tree != nil && w.Active && now.Tree.Focus() != nil:
			inside = append(inside, "focus: "+now.Tree.Focus().Describe())
		}
	}
	if len(opened) > 0 {
		inside = within(inside, maxAsideBytes)
	}
	switch morePopups := len(after.Scene.Popups) - len(before.Scene.Popups); {
	case len(inside) > 0 && morePopups > 0 && !slices.ContainsFunc(after.Looks, Look.tellsPopup):
		lines = append(append(lines, "a menu or popup opened"), inside...)
	case len(inside) > 0:
		lines = append(lines, inside...)
	case morePopups > 0:
		lines = append(lines, "a menu or popup opened")
	case morePopups < 0:
		lines = append(lines, "a menu or popup closed")
	}
	return append(opened, lines...)
}

func (l Look) tellsPopup() bool { return l.Tree != nil && !l.Tree.HasUntoldPopup() }

// contents lists what a new window holds.
func contents(l Look) []string {
	switch {
	case l.Tree != nil:
		var p printer
		p.print(l.Tree.Root, 1)
		return p.lines
	case l.IsFileChooser:
		return []string{"  [" + ChooserAdvice + "]"}
	}
	return nil
}

// within keeps the first line, and as many more as fit in limit bytes.
func within(lines []string, limit int) []string {
	size := 0
	for i, line := range lines {
		if size += len(line) + 1; size > limit && i > 0 {
			return append(lines[:i], fmt.Sprintf("[cut: %d more lines; see ui_detection]", len(lines)-i))
		}
	}
	return lines
}

func windowChanges(old, w desk.Window) (lines []string) {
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
