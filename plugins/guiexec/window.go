package guiexec

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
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
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		if err := s.Input.Flush(ctx); err != nil {
			return "", err
		}
		view, err := s.Screen.View()
		if err != nil {
			return "", err
		}
		w, err := desk.Find(s.Windows, in.Window)
		if err != nil {
			return "", err
		}
		s.NoteWindow(ctx, w)
		switch in.Op {
		case "focus":
			active, err := s.Windows.Activate(ctx, w.ID)
			if active.ID != w.ID {
				return fmt.Sprintf("Raised window %s, but its dialog %s has the focus.", w, active), err
			}
			return fmt.Sprintf("Focused window %s.", w), err
		case "move":
			return move(ctx, s, view, w, in.Bounds)
		case "maximize":
			now, err := s.Windows.Maximize(ctx, w.ID)
			return fmt.Sprintf("Maximized window %s to %s.", w, ui.Bounds(view, now.Bounds)), err
		case "minimize":
			_, err := s.Windows.Minimize(ctx, w.ID)
			return fmt.Sprintf(`Minimized window %s; op "focus" brings it back.`, w), err
		}
		dialog, err := s.Windows.Close(ctx, w.ID)
		if dialog != nil {
			return fmt.Sprintf("Window %s is still open: it asks first, in the dialog %s.", w, dialog), err
		}
		return fmt.Sprintf("Closed window %s.", w), err
	})
}

func move(ctx context.Context, s *act.Session, view desk.View, w desk.Window, b []int) (string, error) {
	size := view.RectFromScreen(w.Bounds).Size()
	if len(b) == 4 {
		size = image.Pt(b[2], b[3])
	}
	most := view.Size.Mul(4)
	allowed := image.Rect(1, 1, most.X+1, most.Y+1)
	if !size.In(allowed) {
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
	now, err := s.Windows.MoveResize(ctx, w.ID, want)
	if now.Bounds != want {
		return fmt.Sprintf("Window %s is at %s, the nearest to those bounds that it allows.", w, ui.Bounds(view, now.Bounds)), err
	}
	return fmt.Sprintf("Moved window %s to %s.", w, ui.Bounds(view, now.Bounds)), err
}
