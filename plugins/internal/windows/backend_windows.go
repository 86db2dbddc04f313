package windows

import (
	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/launch"
	"github.com/deskhost/deskhost/plugins/internal/windows/tree"
)

// New returns the backend.
func New() *desk.Backend {
	win32.UseRealPixels()
	s := newScreen()
	return &desk.Backend{
		Screen:    s,
		Input:     new(input),
		Windows:   windows{},
		Clipboard: clipboard{},
		Launcher:  launch.New(windows{}),
		Tree:      tree.Tree{},
		Close:     s.release,
	}
}
