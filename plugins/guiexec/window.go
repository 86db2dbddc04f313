package guiexec

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/sdk"
)

type windowArgs struct {
	Window string `json:"window,omitempty" jsonschema:"id or part of a title; default: the active one"`
	Op     string `json:"op"`
	Bounds []int  `json:"bounds,omitempty" jsonschema:"for move: [x,y,w,h], or [x,y] to keep the size"`
	observation
}

func (e *executor) manageWindow(ctx context.Context, in windowArgs) (sdk.Result, error) {
	switch n := len(in.Bounds); {
	case in.Op == "move" && n != 2 && n != 4:
		return sdk.Result{}, errors.New(`op "move" needs bounds: [x,y,w,h], or [x,y] to keep the size`)
	case in.Op != "move" && n > 0:
		return sdk.Result{}, errors.New(`bounds go with op "move" alone`)
	}
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		if err := s.deliver(ctx); err != nil {
			return "", err
		}
		view, err := s.x.View()
		if err != nil {
			return "", err
		}
		w, err := s.x.Find(in.Window)
		if err != nil {
			return "", err
		}
		switch in.Op {
		case "focus":
			active, err := s.x.Activate(ctx, w.ID)
			if active.ID != w.ID {
				return fmt.Sprintf("Raised window %s, but its dialog %s has the focus.", w, active), err
			}
			return fmt.Sprintf("Focused window %s.", w), err
		case "move":
			return s.move(ctx, view, w, in.Bounds)
		case "maximize":
			now, err := s.x.Maximize(ctx, w.ID)
			return fmt.Sprintf("Maximized window %s to %s.", w, bounds(view, now.Bounds)), err
		case "minimize":
			_, err := s.x.Minimize(ctx, w.ID)
			return fmt.Sprintf(`Minimized window %s; op "focus" brings it back.`, w), err
		}
		dialog, err := s.x.CloseWindow(ctx, w.ID)
		if dialog != nil {
			return fmt.Sprintf("Window %s is still open: it asks first, in the dialog %s.", w, dialog), err
		}
		return fmt.Sprintf("Closed window %s.", w), err
	})
}

func (s *seat) move(ctx context.Context, view x11.View, w x11.Window, b []int) (string, error) {
	size := view.RectFromScreen(w.Bounds).Size()
	if len(b) == 4 {
		size = image.Pt(b[2], b[3])
	}
	if most := view.Size.Mul(4); size.X <= 0 || size.Y <= 0 || size.X > most.X || size.Y > most.Y {
		return "", fmt.Errorf("a window's width runs from 1 to %d and its height from 1 to %d", most.X, most.Y)
	}
	asked := image.Rectangle{Max: size}.Add(image.Pt(b[0], b[1]))
	if !asked.Overlaps(image.Rectangle{Max: view.Size}) {
		return "", fmt.Errorf("those bounds are off the screen, which is %d by %d", view.Size.X, view.Size.Y)
	}
	want := view.RectToScreen(asked)
	if len(b) == 2 {
		want.Max = want.Min.Add(w.Bounds.Size())
	}
	now, err := s.x.MoveResize(ctx, w.ID, want)
	if now.Bounds != want {
		return fmt.Sprintf("Window %s is at %s, the nearest to those bounds that it allows.", w, bounds(view, now.Bounds)), err
	}
	return fmt.Sprintf("Moved window %s to %s.", w, bounds(view, now.Bounds)), err
}

func bounds(view x11.View, r image.Rectangle) string {
	return strings.ReplaceAll(fmt.Sprint(view.Bounds(r)), " ", ",")
}
