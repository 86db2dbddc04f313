package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Condition is what wait_for waits for: an element with all of Name, Role and Text, or just a Window.
type Condition struct {
	Name, Role string
	Window     string // any window if empty
	Text       string // part of a name or value
	Gone       bool
}

func (c Condition) String() string {
	what := Target{Name: c.Name, Role: c.Role}.String()
	if c.Text != "" {
		what += " with text " + Quote(c.Text, MaxName)
	}
	switch {
	case c.IsWindowOnly():
		return "window " + Quote(c.Window, MaxName)
	case c.Window != "":
		return what + " in window " + Quote(c.Window, MaxName)
	}
	return what
}

// IsWindowOnly reports whether the condition needs no tree.
func (c Condition) IsWindowOnly() bool { return c.Name == "" && c.Role == "" && c.Text == "" }

// Windows lists those that the condition is about.
func (c Condition) Windows(scene *desk.Scene) []desk.Window {
	if c.Window == "" {
		return scene.Windows
	}
	return desk.Match(scene.Windows, c.Window)
}

// Sighting is what one look at the desktop found of a condition.
type Sighting struct {
	condition Condition
	found     []string
	unread    error  // why a window could not be read
	hint      string // at what was meant
	blind     string // says that a window without a tree was not searched
	missed    string // what else was not
}

// Sight looks for the condition in a scene, and in looks at its Windows, bottom to top.
func (c Condition) Sight(scene *desk.Scene, looks []Look) Sighting {
	seen, windows := Sighting{condition: c}, c.Windows(scene)
	if len(windows) == 0 && c.Window != "" {
		_, err := desk.Pick(scene.Windows, c.Window)
		seen.hint = "; " + err.Error()
	}
	if c.IsWindowOnly() {
		for _, w := range windows {
			seen.found = append(seen.found, "window "+w.String())
		}
		return seen
	}
	var trees []*Tree
	for _, look := range slices.Backward(looks) {
		trees = append(trees, seen.admit(look))
	}
	seen.missed = Unsearched(Roots(trees), Query{Name: c.Name, Role: c.Role, Text: c.Text})
	text := desk.Fold(c.Text)
	found := Filter(Find(trees, c.Name, c.Role), func(it *Item) bool { return text == "" || it.says(text) || it.startsInPixels(c.Text) })
	for _, it := range found[:min(len(found), 5)] {
		line := "window " + it.Tree.Window.String()
		if it != it.Tree.Root {
			line = it.Describe() + " in " + line
		}
		seen.found = append(seen.found, line)
	}
	if len(found) == 0 && c.Name != "" {
		if near := Filter(Closest(Items(trees...), c.Name), func(it *Item) bool { return it.Ref != "" }); len(near) > 0 {
			seen.hint = "; closest: " + near[0].Describe()
		}
	}
	return seen
}

// admit notes what a look has missed, and returns what there is to search.
func (s *Sighting) admit(look Look) *Tree {
	if look.isInterrupted() {
		s.unread = fmt.Errorf("window %s: %w", look.Window, look.Tree.Interrupted)
	}
	if look.Tree != nil && look.Tree.FromPixels() {
		s.admitPixels(look)
	}
	if look.Tree != nil {
		if look.Tree.Lacks(desk.StillLoading) {
			s.unread = fmt.Errorf("the page in window %s is still loading", look.Window)
		}
		return look.Tree
	}
	if s.condition.Window != "" || !errors.Is(look.Err, desk.ErrNoTree) {
		s.unread = look.Err
	} else if s.blind == "" {
		s.blind = fmt.Sprintf("; but window %s has no accessibility tree, and only screenshot can tell what is in it", look.Window)
	}
	return titleOnly(look.Window)
}

// admitPixels notes that OCR sees only what shows, and may miss some of that.
func (s *Sighting) admitPixels(look Look) {
	if s.condition.Window != "" && look.Tree.Lacks(desk.Covered) {
		s.unread = fmt.Errorf("window %s is read by OCR, and part of it is covered or off the screen; raise or move it with manage_window", look.Window)
	}
	s.blind = fmt.Sprintf("; but window %s was read by OCR, which sees only what shows and may miss text, so this is not verified", look.Window)
}

// Found reports whether anything fits the condition.
func (s Sighting) Found() bool { return len(s.found) > 0 }

// Holds reports whether the condition is met.
func (s Sighting) Holds() bool {
	if !s.condition.Gone {
		return len(s.found) > 0
	}
	// What could not be read is not known to be gone.
	return len(s.found) == 0 && s.unread == nil
}

// Report words the last sighting of a wait: an error unless it Holds.
func (s Sighting) Report(timeout time.Duration) (string, error) {
	switch c := s.condition; {
	case s.Holds() && c.Gone && s.missed != "":
		return fmt.Sprintf("no %s in what could be read%s%s", c, s.missed, s.blind), nil
	case s.Holds() && c.Gone:
		return "gone: " + c.String() + s.blind, nil
	case s.Holds():
		return "found: " + strings.Join(s.found, "\n"), nil
	case len(s.found) > 0:
		return "", fmt.Errorf("timed out after %s; still there: %s", timeout, strings.Join(s.found, "\n"))
	case s.unread != nil:
		return "", fmt.Errorf("timed out after %s waiting for %s: %w", timeout, c, s.unread)
	}
	return "", fmt.Errorf("timed out after %s: no %s%s%s%s", timeout, s.condition, s.hint, s.missed, s.blind)
}
