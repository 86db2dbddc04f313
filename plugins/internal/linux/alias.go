package linux

import (
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// WindowsOf returns the windows of a display.
func WindowsOf(display *x11.Display) desk.Windows { return windows{display} }
