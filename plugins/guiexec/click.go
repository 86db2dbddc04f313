package guiexec

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

type clickArgs struct {
	ui.Target
	Button    string   `json:"button,omitempty"`
	Count     int      `json:"count,omitempty" jsonschema:"2 for a double click"`
	Modifiers []string `json:"modifiers,omitempty" jsonschema:"keys to hold: ctrl, shift, alt, super"`
	observation
}

func (e *executor) click(ctx context.Context, in clickArgs) (sdk.Result, error) {
	button, errButton := desk.ParseButton(in.Button)
	modifiers, errModifiers := desk.ParseModifiers(in.Modifiers)
	if err := errors.Join(errButton, errModifiers); err != nil {
		return sdk.Result{}, err
	}
	count := max(in.Count, 1)
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		p, err := s.LocateClick(ctx, in.Target, button)
		if isPlain := button == desk.Left && count == 1 && len(modifiers) == 0; err != nil && isPlain {
			return s.ActivateInstead(ctx, p, err)
		} else if err != nil {
			return "", err
		}
		if len(modifiers) > 0 { // as a person does, since a window that the pointer enters may forget the keys that are down
			if err := errors.Join(s.Input.Move(p.Screen), s.Input.CatchUp(ctx)); err != nil {
				return "", err
			}
		}
		err = s.Input.Hold(ctx, modifiers, func() error { return s.ClickPoint(p.Screen, button, count) })
		verb := [...]string{"Clicked", "Double-clicked", "Triple-clicked"}[count-1]
		if button != desk.Left {
			return fmt.Sprintf("%s %s with the %s button.", verb, p, in.Button), err
		}
		return fmt.Sprintf("%s %s.", verb, p), err
	})
}

type pointerArgs struct {
	Op string `json:"op"`
	ui.Target
	Button string `json:"button,omitempty"`
	observation
}

func (e *executor) point(ctx context.Context, in pointerArgs) (sdk.Result, error) {
	button, err := desk.ParseButton(in.Button)
	if err != nil {
		return sdk.Result{}, err
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		var p act.Spot
		if in.IsZero() && in.Op != "move" {
			p, err = s.LocatePointer(ctx)
		} else if p, err = s.Locate(ctx, in.Target); err == nil {
			err = s.Input.Move(p.Screen)
		}
		if err != nil {
			return "", err
		}
		switch in.Op {
		case "down":
			return fmt.Sprintf(`Pressed the button %s; it stays down until op "up".`, p.On()), s.Input.ButtonDown(button)
		case "up":
			return fmt.Sprintf("Released the button %s.", p.On()), s.Input.ButtonUp(button)
		}
		return fmt.Sprintf("The pointer is %s.", p.On()), nil
	})
}
