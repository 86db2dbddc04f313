package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Condition is what Wait waits for: an element with all of Name, Role and Text, or just a Window.
type Condition struct {
	Name, Role string
	Window     string // any window if empty
	Text       string // part of a name or value
	Gone       bool
}

func (c Condition) String() string {
	what := Target{Name: c.Name, Role: c.Role}.describe()
	if c.Text != "" {
		what += " with text " + quote(c.Text, maxName)
	}
	switch {
	case c.windowOnly():
		return "window " + quote(c.Window, maxName)
	case c.Window != "":
		return what + " in window " + quote(c.Window, maxName)
	}
	return what
}

func (c Condition) windowOnly() bool { return c.Name == "" && c.Role == "" && c.Text == "" }

// Wait returns, with a line on what it found, once the condition holds.
func (d *Desktop) Wait(ctx context.Context, c Condition, timeout time.Duration) (string, error) {
	if c.windowOnly() && c.Window == "" {
		return "", errors.New("say what to wait for: name, role, text or window")
	}
	var last sighting
	ok, err := poll(ctx, timeout, func() (ok bool, err error) {
		last, err = d.look(ctx, c)
		// What could not be read is not known to be gone.
		return len(last.found) > 0 != c.Gone && (!c.Gone || last.unread == nil), err
	})
	switch {
	case err != nil:
		return "", err
	case ok && c.Gone:
		return "gone: " + c.String() + last.blind, nil
	case ok:
		return "found: " + strings.Join(last.found, "\n"), nil
	case len(last.found) > 0:
		return "", fmt.Errorf("timed out after %s; still there: %s", timeout, strings.Join(last.found, "\n"))
	case last.unread != nil:
		return "", fmt.Errorf("timed out after %s waiting for %s: %w", timeout, c, last.unread)
	}
	return "", fmt.Errorf("timed out after %s: no %s%s%s", timeout, c, last.hint, last.blind)
}

type sighting struct {
	found  []string
	unread error // why a window could not be read
	hint   string
	blind  string // says that a window without a tree was not searched
}

func (d *Desktop) look(ctx context.Context, c Condition) (seen sighting, err error) {
	s, err := d.scene()
	if err != nil {
		return seen, err
	}
	windows := s.windows
	if c.Window != "" {
		if windows = x11.Match(s.windows, c.Window); len(windows) == 0 {
			_, err := x11.Pick(s.windows, c.Window)
			seen.hint = "; " + err.Error()
		}
	}
	if c.windowOnly() {
		for _, w := range windows {
			seen.found = append(seen.found, "window "+w.String())
		}
		return seen, nil
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	opts := walkOptions{prompt: true, hurry: true, wholeText: c.Text != "", offscreen: true}
	if place, ok := parseAddress(c.Name); ok {
		opts.cell = &place
	}
	var trees []*tree
	for _, r := range slices.Backward(d.readAll(ctx, s, windows, opts)) {
		if r.tree == nil {
			if c.Window != "" || !errors.Is(r.err, ErrNoTree) {
				seen.unread = r.err
			} else if seen.blind == "" {
				seen.blind = fmt.Sprintf("; but window %s has no accessibility tree, and only screenshot can tell what is in it", r.window)
			}
			// Its title is all that is known of it.
			r.tree = &tree{root: &item{node: &node{}, role: "window", name: r.window.Title}, placer: placer{window: r.window}}
		} else if r.tree.partial != nil {
			seen.unread = fmt.Errorf("window %s: %w", r.window, r.tree.partial)
		}
		trees = append(trees, r.tree)
	}
	found := filter(find(trees, c.Name, c.Role), func(it *item) bool {
		return c.Text == "" || strings.Contains(fold(it.name), fold(c.Text)) || strings.Contains(fold(it.value), fold(c.Text))
	})
	for _, m := range found[:min(len(found), 5)] {
		line := "window " + m.tree.window.String()
		if m.item != m.tree.root {
			line = m.tree.describe(m.item) + " in " + line
		}
		seen.found = append(seen.found, line)
	}
	if len(found) == 0 && c.Name != "" {
		if near := filter(closest(everything(trees...), c.Name), func(it *item) bool { return it.ref != "" }); len(near) > 0 {
			seen.hint = "; closest: " + near[0].tree.describe(near[0].item)
		}
	}
	return seen, nil
}
