package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"time"
	"unsafe"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// lookEvery is how often a watch advises a look, since GDI does not announce drawing.
const lookEvery = 15 * time.Millisecond

// noScreen explains why the screen and its input can be out of reach.
const noScreen = "the desktop may be locked, disconnected, or behind a prompt for an administrator's consent"

// screen is desk.Screen.
type screen struct {
	turn   chan struct{} // guards the rest
	bitmap uintptr
	frame  pixels.Frame // the bitmap's memory
}

func newScreen() *screen { return &screen{turn: make(chan struct{}, 1)} }

func screenBounds() image.Rectangle {
	return image.Rect(0, 0, win32.GetSystemMetrics.Int(win32.SM_CXSCREEN), win32.GetSystemMetrics.Int(win32.SM_CYSCREEN))
}

func (*screen) View() (desk.View, error) {
	bounds := screenBounds()
	if bounds.Empty() {
		return desk.View{}, errors.New("there is no screen; " + noScreen)
	}
	return desk.ViewOf(bounds.Size())
}

func (s *screen) Grab(ctx context.Context, area image.Rectangle, use func(pixels.Frame) error) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s.turn }()
	if area.Empty() || !area.In(screenBounds()) {
		return desk.ErrResized
	}
	if err := s.resize(area.Size()); err != nil {
		return err
	}
	if err := s.copyFrom(area.Min); err != nil {
		return err
	}
	return use(s.frame)
}

func (s *screen) resize(size image.Point) error {
	if s.frame.Size == size {
		return nil
	}
	s.free()
	header := struct { // BITMAPINFOHEADER; a negative height puts the top row first
		size, width, height int32
		planes, depth       uint16
		_                   [6]uint32
	}{size: 40, width: int32(size.X), height: -int32(size.Y), planes: 1, depth: 32}
	var memory uintptr
	bitmap, err := win32.CreateDIBSection.Try(0, &header, win32.DIB_RGB_COLORS, &memory, 0, 0)
	if bitmap == 0 {
		return fmt.Errorf("making room for a picture of the screen: %w", err)
	}
	s.bitmap, s.frame = bitmap, pixels.Frame{Pix: unsafe.Slice(win32.At[byte](memory), 4*size.X*size.Y), Size: size}
	return nil
}

func (s *screen) copyFrom(corner image.Point) error {
	runtime.LockOSThread() // a device context is released by the thread that got it
	defer runtime.UnlockOSThread()
	source := win32.GetDC.Call(0)
	defer win32.ReleaseDC.Call(0, source)
	target := win32.CreateCompatibleDC.Call(source)
	defer win32.DeleteDC.Call(target)
	win32.SelectObject.Call(target, s.bitmap)
	if !win32.BitBlt.OK(target, 0, 0, s.frame.Size.X, s.frame.Size.Y, source, corner.X, corner.Y, win32.SRCCOPY) {
		return errors.New("the screen cannot be read; " + noScreen)
	}
	win32.GdiFlush.Call()
	return nil
}

func (s *screen) free() {
	if s.bitmap != 0 {
		win32.DeleteObject.Call(s.bitmap)
	}
	s.bitmap, s.frame = 0, pixels.Frame{}
}

func (s *screen) release() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.free()
}

func (*screen) WatchDrawing() (desk.Drawing, error) {
	d := &drawing{drawn: make(chan struct{}, 1)}
	d.timer = time.AfterFunc(lookEvery, func() {
		select {
		case d.drawn <- struct{}{}:
		default:
		}
	})
	return d, nil
}

// drawing takes the screen to be drawn on all the time.
type drawing struct {
	timer *time.Timer
	drawn chan struct{}
}

func (d *drawing) Rearm() {
	select {
	case <-d.drawn:
	default:
	}
	d.timer.Reset(lookEvery)
}

func (d *drawing) Drawn() <-chan struct{} { return d.drawn }
func (*drawing) Done() <-chan struct{}    { return nil }
func (*drawing) Err() error               { return nil }
func (d *drawing) Close()                 { d.timer.Stop() }
