package guiexec

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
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
	button, errButton := pointer.ParseButton(in.Button)
	modifiers, errModifiers := keyboard.ParseModifiers(in.Modifiers)
	if err := errors.Join(errButton, errModifiers); err != nil {
		return sdk.Result{}, err
	}
	count := max(in.Count, 1)
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		p, err := s.locate(ctx, in.Target)
		if err != nil {
			return "", err
		}
		err = s.keys.Hold(modifiers, func() error {
			s.clicks += count
			if err := s.pointer.Click(p.screen, button, count); err != nil || len(modifiers) == 0 {
				return err
			}
			return s.deliver(ctx) // the modifiers must still be down when the click arrives
		})
		verb := [...]string{"Clicked", "Double-clicked", "Triple-clicked"}[count-1]
		if button != pointer.Left {
			return fmt.Sprintf("%s %s with the %s button.", verb, p, in.Button), err
		}
		return fmt.Sprintf("%s %s.", verb, p), err
	})
}

// tap clicks as one step of a longer action.
func (s *seat) tap(ctx context.Context, p image.Point) error {
	s.clicks++
	if err := s.pointer.Click(p, pointer.Left, 1); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

type pointerArgs struct {
	Op string `json:"op"`
	ui.Target
	Button string `json:"button,omitempty"`
	observation
}

func (e *executor) point(ctx context.Context, in pointerArgs) (sdk.Result, error) {
	button, err := pointer.ParseButton(in.Button)
	if err != nil {
		return sdk.Result{}, err
	}
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		var p spot
		if in.Target == (ui.Target{}) && in.Op != "move" {
			if err = s.deliver(ctx); err == nil {
				p, err = s.here()
			}
		} else if p, err = s.locate(ctx, in.Target); err == nil {
			err = s.pointer.Move(p.screen)
		}
		if err != nil {
			return "", err
		}
		switch in.Op {
		case "down":
			s.clicks++
			return fmt.Sprintf(`Pressed the button %s; it stays down until op "up".`, p.on()), s.pointer.Down(button)
		case "up":
			return fmt.Sprintf("Released the button %s.", p.on()), s.pointer.Up(button)
		}
		return fmt.Sprintf("The pointer is %s.", p.on()), nil
	})
}
