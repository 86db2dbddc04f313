// Package linux is the desk.Backend of an X11 display. The packages below it each speak one part of the protocol.
package linux

import (
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/launch"
	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/tree"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// New returns the backend of the display that DISPLAY names when it is first used.
func New() *desk.Backend {
	display := new(x11.Display)
	screen, windows := capture.New(display), windows{display}
	elements := tree.New(windows, screen)
	selections := newSelections(display)
	return &desk.Backend{
		Screen:    screen,
		Input:     &input{display: display, windows: windows, clipboard: selections.clipboard},
		Windows:   windows,
		Clipboard: selections,
		Launcher:  launch.New(windows),
		Tree:      elements,
		Close: func() {
			elements.Close()
			screen.Release()
			display.Close()
		},
	}
}
