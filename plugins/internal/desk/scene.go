package desk

import "slices"

// Scene is the windows on the screen at one moment.
type Scene struct {
	Windows []Window // bottom to top
	Popups  []Window // without tooltips
}

// ReadScene lists the windows and popups.
func ReadScene(windows Windows) (*Scene, error) {
	list, err := windows.List()
	if err != nil {
		return nil, err
	}
	popups, err := OpenPopups(windows)
	return &Scene{Windows: list, Popups: popups}, err
}

// OpenPopups lists the open menus and drop-down lists.
func OpenPopups(windows Windows) ([]Window, error) {
	popups, err := windows.Popups()
	return slices.DeleteFunc(popups, func(w Window) bool { return w.Type == "tooltip" }), err
}

// Pick is the window that a tool's argument names. While none is active, as for a moment after a
// dialog closes, the default is the topmost.
func (s *Scene) Pick(query string) (Window, error) {
	w, err := Pick(s.Windows, query)
	if err == nil || query != "" {
		return w, err
	}
	for _, top := range slices.Backward(s.Windows) {
		if top.Visible && (top.Type == "normal" || top.Type == "dialog") {
			return top, nil
		}
	}
	return w, err
}

// ModalsOf lists the dialogs that block w, the topmost first.
func (s *Scene) ModalsOf(w Window) (dialogs []Window) {
	blocked := []Window{w}
	for _, other := range s.Windows {
		if !other.Modal || !other.Visible || other.ID == w.ID {
			continue
		}
		if slices.ContainsFunc(blocked, func(b Window) bool { return b.ID == other.TransientFor }) {
			blocked = append(blocked, other)
			dialogs = slices.Insert(dialogs, 0, other)
		}
	}
	return dialogs
}

// OwnsPopups reports whether open menus are w's: they go with their process's topmost window.
func (s *Scene) OwnsPopups(w Window) bool {
	for _, top := range slices.Backward(s.Windows) {
		if top.PID == w.PID && top.Visible {
			return w.Active || top.ID == w.ID
		}
	}
	return false
}

// IsOnTop reports whether no window but w's own dialogs is stacked above w.
func (s *Scene) IsOnTop(w Window) bool {
	for _, top := range slices.Backward(s.Windows) {
		if top.Visible && top.TransientFor != w.ID && top.Type != "dock" {
			return top.ID == w.ID
		}
	}
	return false
}
