package ui

import (
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// scene is the windows on the screen at one moment.
type scene struct {
	x       *x11.Conn
	windows []x11.Window // bottom to top
	popups  []x11.Window // without tooltips
}

func (d *Desktop) scene() (*scene, error) {
	x, err := d.display.Conn()
	if err != nil {
		return nil, err
	}
	s := &scene{x: x}
	if s.windows, err = x.Windows(); err != nil {
		return nil, err
	}
	s.popups, err = openPopups(x)
	return s, err
}

func openPopups(x *x11.Conn) ([]x11.Window, error) {
	popups, err := x.Popups()
	return slices.DeleteFunc(popups, func(w x11.Window) bool { return w.Type == "tooltip" }), err
}

// pick is the window that a tool's argument names. While none is active, as for a moment after a
// dialog closes, the default is the topmost.
func (s *scene) pick(query string) (x11.Window, error) {
	w, err := x11.Pick(s.windows, query)
	if err != nil && query == "" {
		for _, top := range slices.Backward(s.windows) {
			if top.Visible && (top.Type == "normal" || top.Type == "dialog") {
				return top, nil
			}
		}
	}
	return w, err
}

// modalsOf lists the dialogs that block w, the topmost first.
func (s *scene) modalsOf(w x11.Window) (dialogs []x11.Window) {
	blocked := []x11.Window{w}
	for _, other := range s.windows {
		owned := slices.ContainsFunc(blocked, func(b x11.Window) bool { return b.ID == other.TransientFor })
		if owned && other.Modal && other.Visible && other.ID != w.ID {
			blocked = append(blocked, other)
			dialogs = slices.Insert(dialogs, 0, other)
		}
	}
	return dialogs
}

// ownsPopups reports whether open menus are w's: they go with their process's topmost window.
func (s *scene) ownsPopups(w x11.Window) bool {
	for _, top := range slices.Backward(s.windows) {
		if top.PID == w.PID && top.Visible {
			return w.Active || top.ID == w.ID
		}
	}
	return false
}
