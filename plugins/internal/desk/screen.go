package desk

import (
	"context"
	"errors"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// ErrResized means that the area to read is no longer on the screen.
var ErrResized = errors.New("the screen has just changed its size; try again")

// Screen is a desktop's pixels. Package shot encodes them, and package settle waits for them.
type Screen interface {
	// View reads the screen's present size.
	View() (View, error)
	// Grab reads an area. The frame is valid until use returns, and other grabs wait meanwhile.
	Grab(ctx context.Context, area image.Rectangle, use func(pixels.Frame) error) error
	// WatchDrawing watches the whole screen, until the watch is closed.
	WatchDrawing() (Drawing, error)
}

// Drawing tells when a look at the screen is worth its cost. It may report drawing that changed
// nothing, so only pixels decide what has changed. It is for one goroutine.
type Drawing interface {
	// Rearm asks for one report of the next drawing.
	Rearm()
	// Drawn receives if something may have been drawn since Rearm.
	Drawn() <-chan struct{}
	// Done is closed when the connection to the desktop has ended, and Err then says why.
	Done() <-chan struct{}
	Err() error
	// Close ends the watch. It may be called again.
	Close()
}
