package act

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// Drag drags from one target and drops on another, with modifiers held, and returns where that was.
func (s *Session) Drag(ctx context.Context, start, end ui.Target, modifiers desk.Chord) (from, to Spot, err error) {
	// The end comes first, so that the start's window ends up on top.
	to, err = s.Locate(ctx, end)
	drop := s.target
	s.note(ctx, Resolved{})
	sdk.SetMeta(ctx, DropKey, drop)
	if err != nil {
		return from, to, err
	}
	if from, err = s.Locate(ctx, start); err != nil {
		return from, to, err
	}
	if from, err = s.gripOf(ctx, from); err != nil {
		return from, to, err
	}
	if !end.IsPoint() {
		if to, err = s.recheck(ctx, end, to); err != nil {
			return from, to, err
		}
		drop.X, drop.Y = new(to.View.X), new(to.View.Y)
		sdk.SetMeta(ctx, DropKey, drop)
	}
	return from, to, s.Input.Hold(ctx, modifiers, func() error { return s.dragBetween(ctx, from.Screen, to.Screen) })
}

// DragAlong drags through two or more points, of which the zero one is where the pointer is.
func (s *Session) DragAlong(ctx context.Context, path []ui.Target, modifiers desk.Chord) (from, to Spot, err error) {
	spots := make([]Spot, len(path))
	if path[0].IsZero() { // before a tooltip over another point has the pointer moved
		if spots[0], err = s.LocatePointer(ctx); err != nil {
			return from, to, err
		}
	}
	for i, point := range slices.Backward(path) { // the start is the action's target
		if i == 0 && point.IsZero() {
			s.notePoint(ctx, spots[0])
		} else if spots[i], err = s.LocateOrPointer(ctx, point); err != nil {
			return from, to, err
		}
	}
	from, to = spots[0], spots[len(spots)-1]
	return from, to, s.Input.Hold(ctx, modifiers, func() error {
		if len(spots) == 2 {
			return s.dragBetween(ctx, from.Screen, to.Screen)
		}
		err := errors.Join(s.Input.Move(from.Screen), s.Input.ButtonDown(desk.Left))
		for _, next := range spots[1:] {
			if err == nil {
				err = errors.Join(s.Input.CatchUp(ctx), s.Input.Move(next.Screen))
			}
		}
		if err != nil { // so that nothing is dropped half way
			_ = s.Input.Move(from.Screen)
		}
		return errors.Join(err, s.Input.CatchUp(ctx), s.Input.ButtonUp(desk.Left))
	})
}

// gripOf moves the start of a drag from the middle of a wide cell to its text, which follows an icon if there
// is one. In the blank beside that, a file manager starts a selection.
func (s *Session) gripOf(ctx context.Context, from Spot) (Spot, error) {
	const indent = 30
	e := from.element
	if e == nil || e.Role != "cell" || e.Name == "" || e.Traits().Scripted || e.Traits().RoughBoxes || e.Node.IsSheetCell() {
		return from, nil
	}
	p := image.Pt(min(from.Screen.X, e.Node.Box.Intersect(e.Node.Clip).Min.X+indent), from.Screen.Y)
	if _, covered := s.checkWindow(e, p); covered == nil {
		grip, err := s.spotAt(p, from.What)
		s.notePoint(ctx, grip)
		return grip, err
	}
	return from, nil
}

// recheck finds the end of a drag again: reaching the start may have scrolled or covered it.
func (s *Session) recheck(ctx context.Context, t ui.Target, to Spot) (Spot, error) {
	e, err := s.Reader.Resolve(ctx, t, ui.Pressable, ui.Enabled)
	if err != nil {
		return Spot{}, err
	}
	box, err := e.Bounds(ctx)
	if err == nil && e.Traits().RoughBoxes {
		box, err = provedBox(ctx, e)
	}
	if err != nil {
		return Spot{}, err
	}
	outOfSight := fmt.Errorf("%s is out of sight while the start of the drag is in view; move the windows apart, or use pointer and scroll step by step", e)
	if !to.Screen.In(box) {
		if to, err = s.middle(box, to.What); err != nil {
			return Spot{}, outOfSight
		}
	}
	top, ok, err := s.Windows.At(to.Screen)
	if err != nil {
		return Spot{}, err
	}
	if ok && (top.Popup || top.ID == e.Tree.Window.ID) {
		return to, nil
	}
	return Spot{}, outOfSight
}

func (s *Session) dragBetween(ctx context.Context, from, to image.Point) error {
	if err := s.Input.Flush(ctx); err != nil {
		return err
	}
	pixels, err := settle.Arm(ctx, s.Backend)
	if err != nil {
		return err
	}
	defer pixels.Close()
	return s.Input.Drag(ctx, from, to, func(ctx context.Context, stage desk.DragStage) error {
		if err := s.Input.CatchUp(ctx); err != nil || stage == desk.DragMoved {
			return err
		}
		_, err := pixels.Wait(ctx, settle.Options{})
		return err
	})
}
