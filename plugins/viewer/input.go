package viewer

import (
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	maxNotches = 30 // of one wheel event
	// typedText is the length up to which a line goes as keys, which every field takes.
	typedText = 400
	// pasteLimit is how long an application may take to ask for the text.
	pasteLimit = 5 * time.Second
)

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

// A relay passes a person's events on to a desktop.
type relay struct{ desktop *desk.Backend }

// input goes on after an event that fails, since a later one may be a release. It returns the first error.
func (r relay) input(ctx context.Context, in inputArgs) (string, error) {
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

func (r relay) send(ctx context.Context, e event) error {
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
		return input.KeyDown(ctx, key)
	case "text", "paste":
		return r.enter(ctx, e.Text)
	}
	return errors.New("unknown type of event")
}

func (r relay) button(at image.Point, number int, down bool) error {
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

// enter puts text at the focus and leaves it on no clipboard, where an agent could read it afterwards.
func (r relay) enter(ctx context.Context, text string) error {
	text, err := desk.NormalizeText(text)
	if err != nil || text == "" {
		return err
	}
	onLayout, err := r.desktop.Input.OnLayout(text)
	if err != nil {
		return err
	}
	if !onLayout || len(text) > typedText || strings.ContainsAny(text, "\t\n") {
		return r.paste(ctx, text)
	}
	_, err = r.desktop.Input.Type(ctx, desk.Window{}, text)
	return err
}

func (r relay) paste(ctx context.Context, text string) error {
	if err := r.desktop.Input.Flush(ctx); err != nil {
		return err
	}
	window, ok, err := r.desktop.Windows.Active()
	if err != nil {
		return err
	} else if !ok {
		return errors.New("nothing was pasted, since no window has the keyboard; click on one first")
	}
	terminal := !window.CanPing || strings.Contains(strings.ToLower(window.App), "term")
	err = act.Paste(ctx, r.desktop, act.PasteRequest{Text: text, Window: window, Terminal: terminal, Limit: pasteLimit})
	if errors.Is(err, act.ErrNotPasted) {
		return errors.New("the application did not take the paste; click into a field, and try again")
	}
	return err
}
