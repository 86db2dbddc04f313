package treetest

import (
	"context"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// A Player is the desk.Tree of a recorded window. It gives what was recorded, whatever the options.
type Player struct {
	// Interrupted, if set, is the Coverage.Interrupted of each reading.
	Interrupted error

	file []byte
	header
}

// Play returns the player of a file's content.
func Play(file []byte) (*Player, error) {
	h, _, err := parse(file)
	return &Player{file: file, header: h}, err
}

// Backend can list the recorded windows, and read the one tree. It has no pixels and takes no input.
func (p *Player) Backend() *desk.Backend {
	return &desk.Backend{Screen: screen{view: p.View}, Windows: windows{scene: p.Scene}, Tree: p}
}

// Read implements desk.Tree.
func (p *Player) Read(_ context.Context, _ *desk.Scene, w desk.Window, _ desk.ReadOptions) (*desk.Reading, error) {
	if !w.Is(p.Window) {
		return nil, desk.ErrNoTree
	}
	_, reading, err := parse(p.file)
	if err == nil {
		reading.Interrupted = p.Interrupted
	}
	return reading, err
}

// ReadRef implements desk.Tree.
func (p *Player) ReadRef(ctx context.Context, scene *desk.Scene, ref string, opts desk.ReadOptions) (*desk.Reading, error) {
	reading, err := p.Read(ctx, scene, p.Window, opts)
	if err == nil && reading.ByRef(ref) == nil {
		return nil, desk.StaleRef(ref)
	}
	return reading, err
}

// IsFileChooser implements desk.Tree.
func (p *Player) IsFileChooser(w desk.Window) bool { return toolkit.IsFileChooser(w) }

// screen and windows have only what reading needs. Any other method panics.
type (
	screen struct {
		desk.Screen
		view desk.View
	}
	windows struct {
		desk.Windows
		scene desk.Scene
	}
)

func (s screen) View() (desk.View, error) { return s.view, nil }

func (w windows) List() ([]desk.Window, error) { return slices.Clone(w.scene.Windows), nil }

func (w windows) Popups() ([]desk.Window, error) { return slices.Clone(w.scene.Popups), nil }

func (w windows) Get(id desk.WindowID) (desk.Window, error) {
	for _, window := range w.scene.Windows {
		if window.ID == id {
			return window, nil
		}
	}
	return desk.Window{}, desk.ErrWindowGone
}

func (w windows) At(p image.Point) (desk.Window, bool, error) {
	for _, window := range slices.Backward(slices.Concat(w.scene.Windows, w.scene.Popups)) {
		if window.Visible && p.In(window.Bounds) {
			return window, true, nil
		}
	}
	return desk.Window{}, false, nil
}
