package ufo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/deskhost/deskhost/sdk"
)

func declareApp(p *sdk.Plugin) {
	buttons := sdk.Enum("button", "left", "right", "middle")
	clicking := defaults(args{"button": "left", "double": false})
	sdk.Tool(p, "click_input", "Click a control of any type with the mouse.", clickControl, sdk.Enum("button", "left", "right", "middle", "x"), clicking)
	sdk.Tool(p, "click_on_coordinates", "Click a point of the window that has no control in the list. Estimate the point from the screenshot.",
		clickPoint, buttons, clicking, sdk.Range("x", 0, 1), sdk.Range("y", 0, 1))
	sdk.Tool(p, "drag_on_coordinates", "Drag from one point of the window to another. Estimate the points from the screenshot.",
		drag, buttons, defaults(args{"button": "left", "duration": 1}),
		sdk.Range("start_x", 0, 1), sdk.Range("start_y", 0, 1), sdk.Range("end_x", 0, 1), sdk.Range("end_y", 0, 1))
	sdk.Tool(p, "set_edit_text", "Type text into a control, exactly as given.", setText, defaults(args{"clear_current_text": false}))
	sdk.Tool(p, "keyboard_input", `Press keys or shortcuts: "{VK_CONTROL}c" copies, and "{TAB 2}" presses Tab twice.`,
		pressKeys, defaults(args{"control_focus": true}))
	sdk.Tool(p, "wheel_mouse_input", "Turn the mouse wheel over a control.", turnWheel, defaults(args{"wheel_dist": 0}))
	sdk.Tool(p, "texts", "Return all the text of a control.", readText, sdk.ReadOnly())
	sdk.Tool(p, "wait", "Wait, for instance while an application loads.", wait, sdk.ReadOnly(), sdk.Range("seconds", 0, 300))
	sdk.Tool(p, "summary", "Write down what you see in the window that the sub-task needs. Later steps are shown this text.",
		func(_ context.Context, in summaryArgs) (string, error) { return in.Text, nil }, sdk.ReadOnly())
}

type summaryArgs struct {
	Text string `json:"text" jsonschema:"the summary"`
}

// named is how an agent points at a control.
type named struct {
	ID   string `json:"id" jsonschema:"the control's id, exactly as the list of controls gives it"`
	Name string `json:"name" jsonschema:"the name that goes with that id"`
}

// with runs do on the control. As in UFO the id decides, and a name that does not fit it gets a warning.
func (n named) with(ctx context.Context, do func(control) (string, error)) (string, error) {
	if n.ID == "" {
		return "", errors.New("id is empty; give the id of a control in the list")
	}
	r, err := observe[resolved](ctx, "resolve_control", args{"id": n.ID})
	if err == nil && r.Control.Ref == "" {
		err = raise(ctx, r.Window)
	}
	if err != nil {
		return "", err
	}
	done, err := do(r.Control)
	if r.Control.Name != n.Name {
		done = fmt.Sprintf("Warning: control %s is named %.200q, not %.200q. The id was followed. %s", n.ID, r.Control.Name, n.Name, done)
	}
	return done, err
}

func raise(ctx context.Context, w window) error {
	if w.Active {
		return nil
	}
	_, err := act(ctx, "manage_window", args{"window": w.ID, "op": "focus"})
	return err
}

func raiseSelected(ctx context.Context) (window, error) {
	r, err := observe[resolved](ctx, "resolve_control", args{"id": ""})
	if err != nil {
		return r.Window, err
	}
	return r.Window, raise(ctx, r.Window)
}

// area is the selected window's part of the screen: x, y, width and height.
type area [4]int

func selectedArea(ctx context.Context) (area, error) {
	w, err := raiseSelected(ctx)
	if err != nil {
		return area{}, err
	}
	w.Minimized = false
	return pictured(ctx, w)
}

func (a area) x(fraction float64) int { return a[0] + min(int(fraction*float64(a[2])), a[2]-1) }
func (a area) y(fraction float64) int { return a[1] + min(int(fraction*float64(a[3])), a[3]-1) }

type clicks struct {
	Button string `json:"button,omitempty"`
	Double bool   `json:"double,omitempty" jsonschema:"click twice"`
}

func (c clicks) on(ctx context.Context, target control) (string, error) {
	count := 1
	if c.Double {
		count = 2
	}
	button := cmp.Or(c.Button, "left")
	if button == "x" {
		button = "back"
	}
	return act(ctx, "click", target.target(args{"button": button, "count": count}))
}

type clickArgs struct {
	named
	clicks
}

func clickControl(ctx context.Context, in clickArgs) (string, error) {
	return in.with(ctx, func(c control) (string, error) { return in.on(ctx, c) })
}

type pointArgs struct {
	X float64 `json:"x" jsonschema:"a fraction of the window's width, from its left edge"`
	Y float64 `json:"y" jsonschema:"a fraction of the window's height, from its top"`
	clicks
}

func clickPoint(ctx context.Context, in pointArgs) (string, error) {
	a, err := selectedArea(ctx)
	if err != nil {
		return "", err
	}
	x, y := a.x(in.X), a.y(in.Y)
	return in.on(ctx, control{Rect: [4]int{x, y, x, y}})
}

type dragArgs struct {
	StartX   float64 `json:"start_x" jsonschema:"a fraction of the window's width, from its left edge"`
	StartY   float64 `json:"start_y" jsonschema:"a fraction of the window's height, from its top"`
	EndX     float64 `json:"end_x" jsonschema:"as start_x"`
	EndY     float64 `json:"end_y" jsonschema:"as start_y"`
	Button   string  `json:"button,omitempty"`
	Duration float64 `json:"duration,omitempty" jsonschema:"ignored: the drag keeps pace with the application"`
	KeyHold  string  `json:"key_hold,omitempty" jsonschema:"ctrl, shift or alt, held during a drag with the left button"`
}

func drag(ctx context.Context, in dragArgs) (string, error) {
	withLeft := cmp.Or(in.Button, "left") == "left"
	if !withLeft && in.KeyHold != "" {
		return "", errors.New("key_hold goes only with the left button")
	}
	a, err := selectedArea(ctx)
	if err != nil {
		return "", err
	}
	x, y, toX, toY := a.x(in.StartX), a.y(in.StartY), a.x(in.EndX), a.y(in.EndY)
	if withLeft {
		return act(ctx, "drag", args{"x": x, "y": y, "to_x": toX, "to_y": toY, "modifiers": strings.Fields(in.KeyHold)})
	}
	if _, err := act(ctx, "pointer", args{"op": "down", "button": in.Button, "x": x, "y": y}); err != nil {
		return "", err
	}
	_, errMove := act(ctx, "pointer", args{"op": "move", "x": (x + toX) / 2, "y": (y + toY) / 2})
	done, errUp := act(ctx, "pointer", args{"op": "up", "button": in.Button, "x": toX, "y": toY})
	return done, cmp.Or(errMove, errUp)
}

type textArgs struct {
	named
	Text  string `json:"text"`
	Clear bool   `json:"clear_current_text,omitempty" jsonschema:"replace what the control holds"`
}

func setText(ctx context.Context, in textArgs) (string, error) {
	return in.with(ctx, func(c control) (string, error) {
		return act(ctx, "type_text", c.target(args{"text": in.Text, "replace": in.Clear}))
	})
}

type keyArgs struct {
	named
	Keys  string `json:"keys" jsonschema:"characters, and named keys in braces; {VK_CONTROL}, {VK_SHIFT} and {VK_MENU} (Alt) apply to the next key"`
	Focus *bool  `json:"control_focus,omitempty" jsonschema:"false sends the keys to the window, wherever its focus is"`
}

func pressKeys(ctx context.Context, in keyArgs) (string, error) {
	keys, err := translateKeys(in.Keys)
	if err != nil {
		return "", err
	}
	if !trueUnlessDenied(in.Focus) || in.ID == "" {
		if _, err := raiseSelected(ctx); err != nil {
			return "", err
		}
		return act(ctx, "press_keys", args{"keys": keys})
	}
	return in.with(ctx, func(c control) (string, error) {
		if c.Ref == "" { // only a click can give it the focus
			if _, err := (clicks{}).on(ctx, c); err != nil {
				return "", err
			}
		}
		return act(ctx, "press_keys", args{"keys": keys, "ref": c.Ref})
	})
}

type wheelArgs struct {
	named
	Notches int `json:"wheel_dist,omitempty" jsonschema:"notches: positive is up, negative is down"`
}

func turnWheel(ctx context.Context, in wheelArgs) (string, error) {
	return in.with(ctx, func(c control) (string, error) {
		switch {
		case in.Notches > 0:
			return act(ctx, "scroll", c.target(args{"direction": "up", "amount": in.Notches}))
		case in.Notches < 0:
			return act(ctx, "scroll", c.target(args{"direction": "down", "amount": -in.Notches}))
		}
		return "wheel_dist is 0, so the wheel was not turned.", nil
	})
}

func readText(ctx context.Context, in named) (string, error) {
	return in.with(ctx, func(c control) (string, error) {
		result, err := call(ctx, "data_collection::read_text", c.target(nil))
		return result.Text, err
	})
}

type waitArgs struct {
	Seconds float64 `json:"seconds"`
}

func wait(ctx context.Context, in waitArgs) (string, error) {
	select {
	case <-time.After(time.Duration(in.Seconds * float64(time.Second))):
		return fmt.Sprintf("Waited %g s.", in.Seconds), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
