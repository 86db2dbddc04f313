package guiexec

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
	"github.com/deskhost/deskhost/plugins/internal/linux/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

type dragArgs struct {
	ui.Target
	ToRef string `json:"to_ref,omitempty"`
	ToX   *int   `json:"to_x,omitempty"`
	ToY   *int   `json:"to_y,omitempty"`
	observation
}

func (e *executor) drag(ctx context.Context, in dragArgs) (sdk.Result, error) {
	end := ui.Target{Ref: in.ToRef, X: in.ToX, Y: in.ToY}
	if (in.ToX == nil) != (in.ToY == nil) || (in.ToRef == "") == (in.ToX == nil) {
		return sdk.Result{}, errors.New("give the end of the drag: either to_ref, or to_x and to_y")
	}
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		// The end comes first, so that the start's window ends up on top.
		to, err := s.locate(ctx, end)
		if err != nil {
			return "", err
		}
		from, err := s.locate(ctx, in.Target)
		if err != nil {
			return "", err
		}
		if in.ToRef != "" {
			if to, err = s.recheck(ctx, end, to); err != nil {
				return "", err
			}
		}
		if err := s.dragBetween(ctx, from.screen, to.screen); err != nil {
			return "", err
		}
		return fmt.Sprintf("Pressed %s, dragged, and released %s.", from.on(), to.on()), nil
	})
}

// recheck finds the end of a drag again: reaching the start may have scrolled or covered it.
func (s *seat) recheck(ctx context.Context, t ui.Target, was spot) (spot, error) {
	element, err := s.ui.Resolve(ctx, t)
	if err != nil {
		return spot{}, err
	}
	r, err := element.Bounds(ctx)
	if err != nil {
		return spot{}, err
	}
	to := was
	if !was.screen.In(r) {
		to, err = s.middle(r, was.what)
	}
	if err == nil {
		w, ok, errAt := s.x.WindowAt(to.screen)
		if errAt != nil || ok && (w.Popup || uint32(w.ID) == element.Window) {
			return to, errAt
		}
	}
	return spot{}, fmt.Errorf("%s is out of sight while the start of the drag is in view; move the windows apart, or use pointer and scroll step by step", element)
}

func (s *seat) dragBetween(ctx context.Context, from, to image.Point) error {
	if err := s.deliver(ctx); err != nil {
		return err
	}
	pixels, err := settle.Arm(ctx, s.screen)
	if err != nil {
		return err
	}
	defer pixels.Close()
	return s.pointer.Drag(ctx, from, to, func(ctx context.Context, stage pointer.Stage) error {
		if err := s.catchUp(ctx); err != nil || stage == pointer.Moved {
			return err
		}
		_, err := pixels.Wait(ctx, settle.Options{})
		return err
	})
}
