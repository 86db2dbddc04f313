package viewer

import (
	"cmp"
	"context"
	"errors"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const maxNotches = 30 // of one wheel event

// An event is one thing that a person did. No error quotes it, since it may be part of a password.
type event struct {
	Type   string `json:"type" jsonschema:"move, down, up, wheel, keydown, keyup, text, paste; release for all that is held; focus when the person comes to the desktop, finish when they hand it back"`
	X      int    `json:"x,omitempty" jsonschema:"in the screen's pixels"`
	Y      int    `json:"y,omitempty"`
	Button int    `json:"button,omitempty" jsonschema:"as X11 numbers them"`
	DX     int    `json:"dx,omitempty" jsonschema:"notches of the wheel"`
	DY     int    `json:"dy,omitempty"`
	Key    string `json:"key,omitempty" jsonschema:"a value of the DOM's KeyboardEvent.key; for a paste, the keys that asked for it"`
	Text   string `json:"text,omitempty"`
}

type inputArgs struct {
	Events []event `json:"events"`
}

// A relay passes a person's events on to a desktop.
type relay struct {
	desktop *desk.Backend

	// Guarded by the desktop's input lock.
	typist    typist
	clipboard clipboard
}

func newRelay(b *desk.Backend) *relay {
	return &relay{desktop: b, typist: typist{desktop: b}, clipboard: clipboard{desktop: b}}
}

// input goes on after an event that fails, since a later one may be a release. It returns the first error.
func (r *relay) input(ctx context.Context, in inputArgs) (string, error) {
	unlock, err := r.desktop.Input.Lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	var first error
	for _, e := range in.Events {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if err := r.send(ctx, e); first == nil {
			first = err
		}
	}
	return "Relayed.", first
}

func (r *relay) send(ctx context.Context, e event) error {
	input := r.desktop.Input
	const far = 1<<15 - 1 // the desktop brings a position back onto the screen
	at := image.Pt(min(max(e.X, 0), far), min(max(e.Y, 0), far))
	switch e.Type {
	case "move":
		return input.Move(at)
	case "down", "up":
		return r.button(at, e.Button, e.Type == "down")
	case "wheel":
		return input.Wheel(at, min(max(e.DX, -maxNotches), maxNotches), min(max(e.DY, -maxNotches), maxNotches))
	case "release":
		return input.ReleaseAll()
	case "keydown", "keyup":
		key, err := desk.LookupKey(e.Key)
		if err != nil {
			return errors.New("the desktop has no such key")
		}
		if e.Type == "keyup" {
			return input.KeyUp(ctx, key)
		}
		if err := r.typist.press(ctx, key); !errors.Is(err, desk.ErrUnsupported) {
			return err
		}
		return r.clipboard.paste(ctx, e.Key) // a character that the backend has no key for
	case "text":
		return r.enter(ctx, e.Text)
	case "paste":
		return r.paste(ctx, e)
	case "focus":
		r.clipboard.note(ctx)
		return nil
	case "finish":
		return errors.Join(input.ReleaseAll(), r.typist.finish(ctx), r.clipboard.restore(ctx))
	}
	return errors.New("unknown type of event")
}

func (r *relay) button(at image.Point, number int, down bool) error {
	if number < int(desk.Left) || number > int(desk.Forward) {
		return errors.New("the desktop has no such button")
	}
	if err := r.desktop.Input.Move(at); err != nil {
		return err
	}
	if down {
		return r.desktop.Input.ButtonDown(desk.Button(number))
	}
	return r.desktop.Input.ButtonUp(desk.Button(number))
}

// paste enters the person's own text, unless they have copied something on the desktop since they could have copied that.
func (r *relay) paste(ctx context.Context, e event) error {
	if e.Text != "" && !r.clipboard.copiedThere(ctx) {
		return r.enter(ctx, e.Text)
	}
	chords, err := desk.ParseKeys(cmp.Or(e.Key, "ctrl+v"))
	if err != nil {
		return errors.New("the desktop has no such key")
	}
	_, err = r.desktop.Input.Press(ctx, chords)
	return err
}

// enter puts text at the focus. Keys are the surer way: they wait in order, however late the application reads them.
func (r *relay) enter(ctx context.Context, text string) error {
	text, err := desk.NormalizeText(text)
	if err != nil {
		return err
	}
	if !typeable(text) {
		return r.clipboard.paste(ctx, text)
	}
	for i, character := range text {
		if err := r.typist.press(ctx, desk.KeyForRune(character)); errors.Is(err, desk.ErrUnsupported) {
			return r.clipboard.paste(ctx, text[i:])
		} else if err != nil {
			return err
		}
	}
	return nil
}
