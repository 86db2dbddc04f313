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

type dragArgs struct {
	ui.Target
	ToRef     string   `json:"to_ref,omitempty"`
	ToX       *int     `json:"to_x,omitempty"`
	ToY       *int     `json:"to_y,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
	observation
}

func (e *executor) drag(ctx context.Context, in dragArgs) (sdk.Result, error) {
	end := ui.Target{Ref: in.ToRef, X: in.ToX, Y: in.ToY}
	if end.IsZero() || end.Check() != nil {
		return sdk.Result{}, errors.New("give the end of the drag: either to_ref, or to_x and to_y")
	}
	modifiers, err := desk.ParseModifiers(in.Modifiers)
	if err != nil {
		return sdk.Result{}, err
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		from, to, err := s.Drag(ctx, in.Target, end, modifiers)
		return fmt.Sprintf("Pressed %s, dragged, and released %s.", from.On(), to.On()), err
	})
}
