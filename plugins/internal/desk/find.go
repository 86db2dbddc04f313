package desk

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ErrNoWindow is wrapped by Find's error when nothing matches.
var ErrNoWindow = errors.New("no window")

// Find returns the window that a tool's `window` argument names, or the active
// one if query is empty.
func Find(ws Windows, query string) (Window, error) {
	windows, err := ws.List()
	if err != nil {
		return Window{}, err
	}
	return Pick(windows, query)
}

// Pick is Find among the given windows.
func Pick(windows []Window, query string) (Window, error) {
	matches := Match(windows, query)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Window{}, fmt.Errorf("%d windows match %.100q: %s; give the id of one", len(matches), query, list(matches))
	case len(windows) == 0:
		return Window{}, fmt.Errorf("%w is open; start an application with launch_app", ErrNoWindow)
	case query == "":
		return Window{}, fmt.Errorf("%w is active; name one of %s", ErrNoWindow, list(windows))
	}
	return Window{}, fmt.Errorf("%w matches %.100q; open: %s", ErrNoWindow, query, list(windows))
}

// Match returns the windows that fit query best. In order, it is tried as an
// id, a whole title, part of a title in any case, and an application's name.
func Match(windows []Window, query string) []Window {
	id, err := strconv.ParseUint(query, 0, 32)
	lower := strings.ToLower(query)
	rules := []func(Window) bool{
		func(w Window) bool { return err == nil && uint64(w.ID) == id },
		func(w Window) bool { return w.Title == query },
		func(w Window) bool { return strings.EqualFold(w.Title, query) },
		func(w Window) bool { return strings.Contains(strings.ToLower(w.Title), lower) },
		func(w Window) bool { return strings.EqualFold(w.App, query) || strings.EqualFold(w.Instance, query) },
	}
	if query == "" {
		rules = []func(Window) bool{func(w Window) bool { return w.Active }}
	}
	for _, fits := range rules {
		if matches := slices.DeleteFunc(slices.Clone(windows), func(w Window) bool { return !fits(w) }); len(matches) > 0 {
			return matches
		}
	}
	return nil
}

// list names the topmost windows.
func list(windows []Window) string {
	const most = 12
	var names []string
	for _, w := range slices.Backward(windows) {
		if len(names) == most {
			names = append(names, fmt.Sprintf("and %d more", len(windows)-most))
			break
		}
		names = append(names, fmt.Sprintf("%.100q (id %s)", w.Title, w.Ref()))
	}
	return strings.Join(names, ", ")
}
