// Package capture reads an X11 screen's pixels, through shared memory where it can.
package capture

import (
	"context"
	"errors"
	"image"
	"runtime/debug"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// idleDelay is how long an unused Screen keeps its buffers. Making them again
// costs a few milliseconds; keeping them costs an idle desktop some 10 MiB.
const idleDelay = 20 * time.Second

// Screen reads one display. It is safe for concurrent use; calls take turns.
type Screen struct {
	display *x11.Display

	busy     chan struct{} // held while the fields below are in use
	segment  *segment      // nil until used
	unshared *x11.Conn     // a connection on which shared memory has failed
	idle     *time.Timer
}

// New returns a Screen that has not yet connected.
func New(display *x11.Display) *Screen {
	return &Screen{display: display, busy: make(chan struct{}, 1)}
}

// View reads the screen's present size.
func (s *Screen) View() (desk.View, error) {
	c, err := s.display.Conn()
	if err != nil {
		return desk.View{}, err
	}
	return c.View()
}

// WatchDrawing watches the whole screen, until the watch is closed.
func (s *Screen) WatchDrawing() (desk.Drawing, error) {
	c, err := s.display.Conn()
	if err != nil {
		return nil, err
	}
	return c.WatchDrawing(), nil
}

// Grab reads an area, in screen pixels. The frame is valid until use returns.
func (s *Screen) Grab(ctx context.Context, area image.Rectangle, use func(pixels.Frame) error) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.unlock()
	if s.idle == nil {
		s.idle = time.AfterFunc(idleDelay, func() {
			s.Release()
			debug.FreeOSMemory()
		})
	}
	defer s.idle.Reset(idleDelay)
	return s.grab(area, use)
}

func (s *Screen) lock(ctx context.Context) error {
	select {
	case s.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Screen) unlock() { <-s.busy }

func (s *Screen) grab(area image.Rectangle, use func(pixels.Frame) error) error {
	c, err := s.display.Conn()
	if err != nil {
		return err
	}
	layout, err := layoutOf(c)
	if err != nil {
		return err
	}
	raw, err := s.read(c, area, layout.stride(area.Dx())*area.Dy())
	if errors.As(err, new(xproto.MatchError)) {
		return desk.ErrResized
	} else if err != nil {
		return c.Explain(err)
	}
	return use(layout.frame(raw, area.Size()))
}

const allPlanes = 1<<32 - 1

func (s *Screen) read(c *x11.Conn, area image.Rectangle, size int) ([]byte, error) {
	if s.segment != nil && (s.segment.conn != c || len(s.segment.memory) < size) {
		s.segment.close()
		s.segment = nil
	}
	if s.segment == nil && s.unshared != c {
		var err error
		if s.segment, err = newSegment(c, size); err != nil {
			s.unshared = c // a remote server, or one without MIT-SHM
		}
	}
	if s.segment != nil {
		return s.segment.memory[:size], s.segment.fill(area)
	}
	reply, err := xproto.GetImage(c.X, xproto.ImageFormatZPixmap, xproto.Drawable(c.Root),
		int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), allPlanes).Reply()
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// Release frees the shared memory, as happens by itself when s is idle.
// s remains usable.
func (s *Screen) Release() {
	s.busy <- struct{}{}
	defer s.unlock()
	if s.segment != nil {
		s.segment.close()
	}
	if s.idle != nil {
		s.idle.Stop()
	}
	s.segment = nil
}
