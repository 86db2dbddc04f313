package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/sdk"
)

const maxRepeat = 500

// A step is a checked action. It returns the screen afterwards, and sets target to what it was aimed at.
type step func(ctx context.Context, target *act.Resolved) (sdk.Result, error)

type input func(context.Context, *act.Session) (string, error)

func (c *plugin) stepOf(a action) (step, error) {
	switch a.name() {
	case "screenshot":
		return c.after(0, ""), nil
	case "wait":
		d, err := a.duration()
		return c.after(d, fmt.Sprintf("Waited %s.\n", d)), err
	case "zoom":
		area, err := a.region()
		return func(ctx context.Context, _ *act.Resolved) (sdk.Result, error) { return c.look(ctx, &area) }, err
	}
	do, err := inputOf(a)
	return func(ctx context.Context, target *act.Resolved) (sdk.Result, error) {
		return c.actor.Do(ctx, act.ObserveScreenshot, func(s *act.Session) (string, error) {
			defer func() { // a recording must learn of a password in any of the actions
				now := s.Target()
				now.Password = target.Password || now.Password && a.name() == "type"
				*target = now
			}()
			return do(ctx, s)
		})
	}, err
}

func inputOf(a action) (input, error) {
	switch a.name() {
	case "click", "left_click", "right_click", "middle_click", "double_click", "triple_click":
		return click(a)
	case "mouse_move", "move", "left_mouse_down", "left_mouse_up":
		return move(a)
	case "left_click_drag", "drag":
		return drag(a)
	case "scroll":
		return scroll(a)
	case "key", "keypress", "hold_key":
		return press(a)
	case "type":
		text, err := act.Typable(a.Text)
		if a.Text == "" {
			err = errors.New("type needs a text")
		}
		return func(ctx context.Context, s *act.Session) (string, error) {
			return s.TypeText(ctx, ui.Target{}, act.Typing{Text: text})
		}, err
	case "cursor_position":
		return func(ctx context.Context, s *act.Session) (string, error) {
			p, err := s.LocatePointer(ctx)
			return fmt.Sprintf("X=%d,Y=%d", p.View.X, p.View.Y), err
		}, nil
	case "":
		return nil, errors.New(`give an action, such as {"action": "screenshot"} or {"type": "screenshot"}`)
	}
	return nil, fmt.Errorf("there is no action %.40q; the tool's schema names them", a.name())
}

func click(a action) (input, error) {
	at, errPlace := a.place()
	button, errButton := a.button()
	modifiers, errModifiers := a.modifiers()
	count := cmp.Or(map[string]int{"double_click": 2, "triple_click": 3}[a.name()], 1)
	return func(ctx context.Context, s *act.Session) (string, error) {
		p, err := s.LocateOrPointer(ctx, at)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Clicked %s.", p), s.Input.Hold(ctx, modifiers, func() error { return s.ClickPoint(p.Screen, button, count) })
	}, errors.Join(errPlace, errButton, errModifiers)
}

func move(a action) (input, error) {
	at, errPlace := a.place()
	modifiers, errModifiers := a.modifiers()
	if at.IsZero() && errPlace == nil && (a.name() == "move" || a.name() == "mouse_move") {
		errPlace = errors.New("a move needs coordinate, or x and y")
	}
	return func(ctx context.Context, s *act.Session) (string, error) {
		p, err := s.LocateOrPointer(ctx, at)
		if err == nil {
			err = s.Input.Hold(ctx, modifiers, func() error { return s.Input.Move(p.Screen) })
		}
		switch {
		case err != nil:
			return "", err
		case a.name() == "left_mouse_down":
			return fmt.Sprintf("Pressed the button %s.", p.On()), s.Input.ButtonDown(desk.Left)
		case a.name() == "left_mouse_up":
			return fmt.Sprintf("Released the button %s.", p.On()), s.Input.ButtonUp(desk.Left)
		}
		return fmt.Sprintf("The pointer is %s.", p.On()), nil
	}, errors.Join(errPlace, errModifiers)
}

func drag(a action) (input, error) {
	path, errPath := a.path()
	modifiers, errModifiers := a.modifiers()
	return func(ctx context.Context, s *act.Session) (string, error) {
		from, to, err := s.DragAlong(ctx, path, modifiers)
		return fmt.Sprintf("Pressed %s, dragged, and released %s.", from.On(), to.On()), err
	}, errors.Join(errPath, errModifiers)
}

func scroll(a action) (input, error) {
	at, errPlace := a.place()
	by, errNotches := a.notches()
	modifiers, errModifiers := a.modifiers()
	return func(ctx context.Context, s *act.Session) (string, error) {
		p, err := s.LocateOrPointer(ctx, at)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Turned the wheel %s.", p.On()), s.Input.Hold(ctx, modifiers, func() error { return s.Input.Wheel(p.Screen, by.X, by.Y) })
	}, errors.Join(errPlace, errNotches, errModifiers)
}

func press(a action) (input, error) {
	chords, errKeys := a.chords()
	hold, errHold := a.duration()
	repeat := max(a.Repeat, 1)
	if a.Repeat < 0 || repeat > maxRepeat/max(len(chords), 1) {
		return nil, fmt.Errorf("one action presses %d keys at most", maxRepeat)
	}
	return func(ctx context.Context, s *act.Session) (string, error) {
		if a.name() == "hold_key" {
			return fmt.Sprintf("Held the keys for %s.", hold), s.PressFor(ctx, chords, hold)
		}
		return "Pressed the keys.", s.Press(ctx, slices.Repeat(chords, repeat))
	}, errors.Join(errKeys, errHold)
}

// after looks at the screen after a time.
func (c *plugin) after(d time.Duration, said string) step {
	return func(ctx context.Context, _ *act.Resolved) (sdk.Result, error) {
		if err := until.Sleep(ctx, d); err != nil {
			return sdk.Result{}, err
		}
		result, err := c.look(ctx, nil)
		result.Text = said + result.Text
		return result, err
	}
}

// look takes a picture of the screen once that is still, or of an area at the screen's own resolution.
func (c *plugin) look(ctx context.Context, area *image.Rectangle) (sdk.Result, error) {
	if _, err := settle.Still(ctx, c.actor.Backend); err != nil {
		return sdk.Result{}, err
	}
	view, err := c.actor.Screen.View()
	if err != nil {
		return sdk.Result{}, err
	}
	request := shot.Request{View: view, Area: image.Rectangle{Max: view.Size}}
	if area != nil {
		if !area.In(request.Area) {
			return sdk.Result{}, fmt.Errorf("the region reaches off the screen, which is %dx%d", view.Size.X, view.Size.Y)
		}
		request.Area, request.Zoom = *area, true
	}
	picture, err := c.camera.Shoot(ctx, request)
	if err != nil {
		return sdk.Result{}, err
	}
	return sdk.Result{Text: picture.Caption(), Images: []sdk.Image{{MIME: picture.MIME, Data: picture.Data}}}, nil
}
