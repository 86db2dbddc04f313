//go:build linux

package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// display is the benchmark's own connection to the X server. It makes the changes that
// contestants must see, and witnesses what they do. It shares no code with the plugins.
type display struct {
	*xgb.Conn
	root   xproto.Window
	events chan event
	pings  uint32
}

type event struct {
	xgb.Event
	at time.Time
}

func openDisplay(env []string) (*display, error) {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); name == "DISPLAY" || name == "XAUTHORITY" {
			_ = os.Setenv(name, value) // xgb takes the authority from nowhere else
		}
	}
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, err
	}
	d := &display{Conn: conn, root: xproto.Setup(conn).DefaultScreen(conn).Root, events: make(chan event, 256)}
	go func() {
		for {
			switch e, err := conn.WaitForEvent(); e.(type) {
			case nil:
				if err == nil {
					return
				}
			case xproto.ButtonPressEvent, xproto.ButtonReleaseEvent, xproto.ClientMessageEvent:
				select {
				case d.events <- event{e, time.Now()}:
				default: // nobody has been waiting for events
				}
			}
		}
	}()
	// Answers to pings go to the root window.
	return d, xproto.ChangeWindowAttributesChecked(conn, d.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check()
}

// next returns the next event that wanted accepts.
func (d *display) next(what string, wanted func(xgb.Event) bool) (event, error) {
	timeout := time.After(patience / 4)
	for {
		select {
		case e := <-d.events:
			if wanted(e.Event) {
				return e, nil
			}
		case <-timeout:
			return event{}, fmt.Errorf("%s did not arrive", what)
		}
	}
}

// ping returns the time at which a window's application had read all earlier input.
func (d *display) ping(w xproto.Window) (time.Time, error) {
	var atoms [2]xproto.Atom
	for i, name := range []string{"WM_PROTOCOLS", "_NET_WM_PING"} {
		reply, err := xproto.InternAtom(d.Conn, false, uint16(len(name)), name).Reply()
		if err != nil {
			return time.Time{}, err
		}
		atoms[i] = reply.Atom
	}
	d.pings++
	data := []uint32{uint32(atoms[1]), d.pings, uint32(w), 0, 0}
	message := xproto.ClientMessageEvent{Format: 32, Window: w, Type: atoms[0], Data: xproto.ClientMessageDataUnionData32New(data)}
	xproto.SendEvent(d.Conn, false, w, 0, string(message.Bytes()))
	e, err := d.next("the answer to a ping", func(e xgb.Event) bool {
		answer, ok := e.(xproto.ClientMessageEvent)
		return ok && slices.Equal(answer.Data.Data32[:3], data[:3])
	})
	return e.at, err
}

// newWindow shows a window that reports clicks. The window manager leaves a bare one alone.
func (d *display) newWindow(r image.Rectangle, bare bool) (xproto.Window, error) {
	w, err := xproto.NewWindowId(d.Conn)
	if err != nil {
		return 0, err
	}
	override := map[bool]uint32{true: 1}[bare]
	xproto.CreateWindow(d.Conn, 0, w, d.root, int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy()), 0, xproto.WindowClassInputOutput, 0,
		xproto.CwBackPixel|xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{0xffffff, override, xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease})
	xproto.MapWindow(d.Conn, w)
	return w, await(func() error {
		attributes, err := xproto.GetWindowAttributes(d.Conn, w).Reply()
		if err == nil && attributes.MapState != xproto.MapStateViewable {
			err = errors.New("the benchmark's window is not shown")
		}
		return err
	})
}

// A frame is the whole screen as the server stores it: blue, green, red and a spare byte.
type frame []byte

// pid is the process that a window says it belongs to.
func (d *display) pid(w xproto.Window) (int, error) {
	const name = "_NET_WM_PID"
	atom, err := xproto.InternAtom(d.Conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return 0, err
	}
	p, err := xproto.GetProperty(d.Conn, false, w, atom.Atom, xproto.AtomCardinal, 0, 1).Reply()
	if err != nil || len(p.Value) != 4 {
		return 0, errors.Join(err, fmt.Errorf("window %#x has no %s", w, name))
	}
	return int(xgb.Get32(p.Value)), nil
}

func (d *display) grab() (frame, error) {
	reply, err := xproto.GetImage(d.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, width, height, 1<<32-1).Reply()
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// paint draws an area of f on w, which covers the screen, and returns when it is there.
func (d *display) paint(w xproto.Window, f frame, area image.Rectangle) error {
	gc, err := xproto.NewGcontextId(d.Conn)
	if err != nil {
		return err
	}
	xproto.CreateGC(d.Conn, gc, xproto.Drawable(w), 0, nil)
	const band = 30 // rows that fit in one request
	for top := area.Min.Y; top < area.Max.Y; top += band {
		var pixels []byte
		rows := min(band, area.Max.Y-top)
		for y := top; y < top+rows; y++ {
			pixels = append(pixels, f[4*(y*width+area.Min.X):4*(y*width+area.Max.X)]...)
		}
		xproto.PutImage(d.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(w), gc, uint16(area.Dx()), uint16(rows), int16(area.Min.X), int16(top), 0, 24, pixels)
	}
	return xproto.FreeGCChecked(d.Conn, gc).Check()
}
