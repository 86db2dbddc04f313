package viewer

import (
	"context"
	"errors"
	"image"
	"sync"

	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
	"github.com/deskhost/deskhost/plugins/internal/linux/turn"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const maxNotches = 30 // of one wheel event

// An event is one thing that a person did. No error quotes it, since it may be part of a password.
type event struct {
	Type   string `json:"type" jsonschema:"move, down, up, wheel, keydown, keyup, text, paste, or release for all that is held"`
	X      int    `json:"x,omitempty" jsonschema:"in the screen's pixels"`
	Y      int    `json:"y,omitempty"`
	Button int    `json:"button,omitempty" jsonschema:"as X11 numbers them"`
	DX     int    `json:"dx,omitempty" jsonschema:"notches of the wheel"`
	DY     int    `json:"dy,omitempty"`
	Key    string `json:"key,omitempty" jsonschema:"a value of the DOM's KeyboardEvent.key"`
	Text   string `json:"text,omitempty"`
}

type inputArgs struct {
	Events []event `json:"events"`
}

type hands struct {
	display            x11.Display
	clipboard, primary *clipboard.Board

	mu   sync.Mutex // held through a call
	seat *seat
}

// A seat is the keyboard and the pointer of one connection.
type seat struct {
	x       *x11.Conn
	turn    *turn.Lock
	keys    *keyboard.Keyboard
	pointer *pointer.Pointer
	clicks  int // presses that the window manager may not have passed on yet
}

func newHands() *hands {
	h := &hands{}
	h.clipboard, h.primary = clipboard.New(&h.display, clipboard.Clipboard), clipboard.New(&h.display, clipboard.Primary)
	return h
}

func (h *hands) connect() error {
	conn, err := h.display.Conn()
	if err != nil || h.seat != nil && h.seat.x == conn {
		return err
	}
	keys, errKeys := keyboard.New(conn)
	p, errPointer := pointer.New(conn)
	if err := errors.Join(errKeys, errPointer); err != nil {
		return conn.Explain(err)
	}
	h.seat = &seat{x: conn, turn: turn.New(conn), keys: keys, pointer: p}
	return nil
}

// input goes on after an event that fails, since a later one may be a release. It returns the first error.
func (h *hands) input(ctx context.Context, in inputArgs) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.connect(); err != nil {
		return "", err
	}
	release, err := h.seat.turn.Take(ctx)
	if err != nil {
		return "", h.seat.x.Explain(err)
	}
	defer release()
	var first error
	for _, e := range in.Events {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if err := h.relay(ctx, e); first == nil {
			first = h.seat.x.Explain(err)
		}
	}
	return "Relayed.", first
}

func (h *hands) relay(ctx context.Context, e event) error {
	s := h.seat
	const far = 1<<15 - 1 // the server brings a position back onto the screen
	at := image.Pt(min(max(e.X, 0), far), min(max(e.Y, 0), far))
	switch e.Type {
	case "move":
		return s.pointer.Move(at)
	case "down", "up":
		return s.button(at, e.Button, e.Type == "down")
	case "wheel":
		return s.pointer.Wheel(at, min(max(e.DX, -maxNotches), maxNotches), min(max(e.DY, -maxNotches), maxNotches))
	case "release":
		return errors.Join(s.pointer.ReleaseAll(), s.keys.ReleaseAll())
	}
	if err := s.deliver(ctx); err != nil {
		return err
	}
	switch e.Type {
	case "keydown", "keyup":
		sym, err := keyboard.Lookup(e.Key)
		if err != nil {
			return errors.New("the desktop has no such key")
		}
		if e.Type == "keyup" {
			return s.keys.Up(sym)
		}
		return s.keys.Down(sym)
	case "text", "paste":
		return h.enter(ctx, e.Text)
	}
	return errors.New("unknown type of event")
}

func (s *seat) button(at image.Point, number int, down bool) error {
	if number < int(pointer.Left) || number > int(pointer.Forward) {
		return errors.New("the desktop has no such button")
	}
	if err := s.pointer.Move(at); err != nil {
		return err
	}
	if !down {
		return s.pointer.Up(pointer.Button(number))
	}
	s.clicks++
	return s.pointer.Down(pointer.Button(number))
}

// deliver keeps keys from overtaking a click, which a window manager holds up while it moves the focus.
func (s *seat) deliver(ctx context.Context) error {
	if s.clicks == 0 {
		return nil
	}
	rounds := min(s.clicks, 3) + 1
	s.clicks = 0
	for range rounds {
		if err := s.x.SyncManager(ctx); err != nil {
			return err
		}
	}
	return nil
}
