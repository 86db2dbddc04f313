package guiexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultNotches = 3
	maxNotches     = 200
)

type scrollArgs struct {
	ui.Target
	Direction string   `json:"direction,omitempty"`
	Amount    int      `json:"amount,omitempty" jsonschema:"wheel notches, default 3"`
	Modifiers []string `json:"modifiers,omitempty"`
	observation
}

func (e *executor) scroll(ctx context.Context, in scrollArgs) (sdk.Result, error) {
	namesElement := in.Ref != "" || in.Name != "" || in.Role != ""
	if in.Direction == "" && !namesElement {
		return sdk.Result{}, errors.New("give a direction, or an element to scroll into view")
	}
	modifiers, err := desk.ParseModifiers(in.Modifiers)
	if err != nil {
		return sdk.Result{}, err
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		p, err := wheelSpot(ctx, s, in.Target)
		if err != nil || in.Direction == "" {
			return fmt.Sprintf("In view: %s.", p), err
		}
		notches := cmp.Or(in.Amount, defaultNotches)
		step := map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[in.Direction].Mul(notches)
		err = s.Input.Hold(ctx, modifiers, func() error { return s.Input.Wheel(p.Screen, step.X, step.Y) })
		return fmt.Sprintf("Turned the wheel %s by %d %s.", in.Direction, notches, p.On()), err
	})
}

// wheelSpot is the target; without one, the middle of the active window. The
// pointer's own place would often be a drop-down or a number, which the wheel changes.
func wheelSpot(ctx context.Context, s *act.Session, t ui.Target) (act.Spot, error) {
	if t.IsZero() {
		return s.LocateActive(ctx)
	}
	return s.Locate(ctx, t)
}
