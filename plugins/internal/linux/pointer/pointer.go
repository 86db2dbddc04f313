// Package pointer moves and clicks an X11 display's pointer through XTEST.
// Positions are the screen's own pixels.
package pointer

import (
	"context"
	"errors"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// X11 reports the wheel as buttons.
const (
	wheelUp desk.Button = 4 + iota
	wheelDown
	wheelLeft
	wheelRight
)

// A Pointer is one display's pointer. Each method returns once the server has
// taken its events. It is not safe for concurrent use: callers hold the input lock.
type Pointer struct {
	conn *xgb.Conn
	root xproto.Window
	down map[desk.Button]bool
}

// New returns the pointer of a display.
func New(c *x11.Conn) (*Pointer, error) {
	if _, err := c.Extension("XTEST"); err != nil {
		return nil, err
	}
	return &Pointer{conn: c.X, root: c.Root, down: map[desk.Button]bool{}}, nil
}

// Position returns where the pointer is.
func (p *Pointer) Position() (image.Point, error) {
	r, err := xproto.QueryPointer(p.conn, p.root).Reply()
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(r.RootX), int(r.RootY)), nil
}

// Move puts the pointer at a position.
func (p *Pointer) Move(to image.Point) error {
	p.move(to)
	return p.sync()
}

// Down presses a button where the pointer is, and leaves it down.
func (p *Pointer) Down(b desk.Button) error {
	p.press(b)
	return p.sync()
}

// Up releases a button.
func (p *Pointer) Up(b desk.Button) error {
	p.release(b)
	return p.sync()
}

// ReleaseAll releases every button, whichever program pressed it. The server ignores those that are up.
func (p *Pointer) ReleaseAll() error {
	for _, b := range []desk.Button{desk.Left, desk.Middle, desk.Right, desk.Back, desk.Forward} {
		p.release(b)
	}
	return p.sync()
}

// clickGap is the milliseconds between clicks. Chromium counts no double click if both have one timestamp.
const clickGap = 5

// Click clicks count times at a position.
func (p *Pointer) Click(at image.Point, b desk.Button, count int) error {
	p.lift(b)
	p.move(at)
	for i := range count {
		if i > 0 {
			// The server holds this motion back, and what follows it.
			xtest.FakeInput(p.conn, xproto.MotionNotify, 0, clickGap, p.root, int16(at.X), int16(at.Y), 0)
		}
		p.press(b)
		p.release(b)
	}
	return p.sync()
}

// Wheel turns the wheel at a position, by notches to the right and down.
func (p *Pointer) Wheel(at image.Point, dx, dy int) error {
	p.move(at)
	p.roll(dx, wheelLeft, wheelRight)
	p.roll(dy, wheelUp, wheelDown)
	return p.sync()
}

func (p *Pointer) roll(notches int, less, more desk.Button) {
	b := more
	if notches < 0 {
		b, notches = less, -notches
	}
	for range notches {
		p.press(b)
		p.release(b)
	}
}

// Drag presses the left button at from, moves to to in steps, and releases it.
// Applications merge moves that they have not handled yet, and refuse a drop
// that the target has not accepted, so wait is called after each step to let
// them catch up. The button comes up however the drag ends; when it is cut
// short, back at from, so that nothing is dropped half way.
func (p *Pointer) Drag(ctx context.Context, from, to image.Point, wait func(context.Context, desk.DragStage) error) (err error) {
	p.lift(desk.Left)
	p.move(from)
	p.press(desk.Left)
	defer func() {
		if err != nil {
			p.move(from)
		}
		err = errors.Join(err, p.Up(desk.Left))
	}()
	for _, step := range desk.DragPath(from, to) {
		if err := p.Move(step.At); err != nil {
			return err
		}
		if err := wait(ctx, step.Stage); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// lift releases b if Down left it down: the server ignores a second press.
func (p *Pointer) lift(b desk.Button) {
	if p.down[b] {
		p.release(b)
	}
}

func (p *Pointer) move(to image.Point) {
	xtest.FakeInput(p.conn, xproto.MotionNotify, 0, 0, p.root, int16(to.X), int16(to.Y), 0)
}

func (p *Pointer) press(b desk.Button) {
	p.down[b] = true
	xtest.FakeInput(p.conn, xproto.ButtonPress, byte(b), 0, p.root, 0, 0, 0)
}

func (p *Pointer) release(b desk.Button) {
	delete(p.down, b)
	xtest.FakeInput(p.conn, xproto.ButtonRelease, byte(b), 0, p.root, 0, 0, 0)
}

func (p *Pointer) sync() error {
	_, err := xproto.GetInputFocus(p.conn).Reply()
	return err
}
