package act

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// ErrNoTarget is the error for a target that names no element or point.
var ErrNoTarget = errors.New("give a target: ref, or name with optional role and window, or x and y")

// A Spot is where the pointer is to act.
type Spot struct {
	Screen, View image.Point
	What         string // "" for a bare point

	element *Element
}

// String ends in "at X,Y", in the view.
func (p Spot) String() string {
	at := fmt.Sprintf("at %d,%d", p.View.X, p.View.Y)
	if p.What == "" {
		return at
	}
	return p.What + " " + at
}

// On is String as a place in a sentence.
func (p Spot) On() string {
	if p.What == "" {
		return p.String()
	}
	return "on " + p.String()
}

// Locate makes a target ready for the pointer. A point needs no tree.
func (s *Session) Locate(ctx context.Context, t ui.Target) (p Spot, err error) {
	if err := t.Check(); err != nil {
		return Spot{}, err
	}
	s.target = Resolved{}
	switch {
	case t.IsZero():
		return Spot{}, ErrNoTarget
	case t.IsPoint():
		p, err = s.locatePoint(ctx, image.Pt(*t.X, *t.Y), t.Window)
	case t.IsWindow():
		p, err = s.locateWindow(ctx, t.Window)
	default:
		p, err = s.locateElement(ctx, t)
	}
	if isBare := t.IsPoint() && s.watch.mode == ObserveNone; err == nil && !isBare {
		err = s.clearTooltip(ctx, p.Screen)
	}
	if err == nil {
		s.notePoint(ctx, p)
	}
	return p, err
}

// clearTooltip moves the pointer on, until no tooltip lies over p. That would take the click.
func (s *Session) clearTooltip(ctx context.Context, p image.Point) error {
	isClear := func() (bool, error) {
		top, ok, err := s.Windows.At(p)
		return !ok || !top.Popup || top.Type != "tooltip", err
	}
	if ok, err := isClear(); ok || err != nil {
		return err
	}
	if err := errors.Join(s.Input.Move(p), s.Input.CatchUp(ctx)); err != nil {
		return err
	}
	return s.awaitBriefly(ctx, fadeTime, isClear) // one that stays is meant to be clicked
}

func (s *Session) locatePoint(ctx context.Context, inView image.Point, window string) (Spot, error) {
	view, err := s.Screen.View()
	if err != nil {
		return Spot{}, err
	}
	p := Spot{View: inView}
	if p.Screen, err = view.ToScreen(inView); err != nil {
		return Spot{}, err
	}
	if window != "" {
		return p, s.raiseAt(ctx, window, p, view)
	}
	if s.watch.mode != ObserveNone {
		if w, ok, _ := s.Windows.At(p.Screen); ok && !w.Popup {
			s.watch.include(ctx, w.ID)
			s.noteUnder(ctx, w, p.Screen)
		}
	}
	return p, nil
}

// raiseAt raises a window, and refuses a point that would hit another.
func (s *Session) raiseAt(ctx context.Context, query string, p Spot, view desk.View) error {
	w, err := s.Activate(ctx, query)
	if err != nil {
		return err
	}
	top, ok, err := s.Windows.At(p.Screen)
	switch {
	case err != nil:
		return err
	case ok && top.Popup:
		return nil
	case ok && top.ID == w.ID:
		s.noteUnder(ctx, w, p.Screen)
		return nil
	case ok && p.Screen.In(w.Bounds):
		return fmt.Errorf("window %s is covered by window %s %s", w, top, p)
	}
	return fmt.Errorf("window %s is not %s: its bounds are %s, and x and y count from the corner of the screen", w, p, ui.Bounds(view, w.Bounds))
}

func (s *Session) locateWindow(ctx context.Context, query string) (Spot, error) {
	w, err := s.Activate(ctx, query)
	if err != nil {
		return Spot{}, err
	}
	return s.middle(w.Content, "window "+w.String())
}

func (s *Session) locateElement(ctx context.Context, t ui.Target) (Spot, error) {
	var unresolved error
	e, p, err := s.reachAnew(ctx, func() (e *Element, _ error) {
		e, unresolved = s.Resolve(ctx, t, ui.Pressable)
		return e, unresolved
	})
	if unresolved != nil {
		return Spot{}, unresolved
	}
	if err != nil {
		return Spot{element: e}, notReady(ctx, err)
	}
	spot, err := s.spotAt(p, e.String())
	spot.element = e
	return spot, err
}

// ActivateInstead stands in for a plain click on a target that Locate has failed for, if the element's own
// action can. It returns failure otherwise.
func (s *Session) ActivateInstead(ctx context.Context, p Spot, failure error) (string, error) {
	if p.element == nil {
		return "", failure
	}
	return fmt.Sprintf("Ran the action of %s, as %s.", p.element, errNoPoint), s.activate(ctx, p.element, failure)
}

// LocateActive is the middle of the active window, or the pointer's place if none is active.
func (s *Session) LocateActive(ctx context.Context) (Spot, error) {
	if err := s.Input.Flush(ctx); err != nil {
		return Spot{}, err
	}
	w, ok, err := s.Windows.Active()
	if err != nil {
		return Spot{}, err
	}
	if !ok {
		return s.LocatePointer(ctx)
	}
	s.NoteWindow(ctx, w)
	p, err := s.middle(w.Content, "window "+w.String())
	if err == nil {
		s.notePoint(ctx, p)
	}
	return p, err
}

// LocatePointer is where the pointer is.
func (s *Session) LocatePointer(ctx context.Context) (Spot, error) {
	if err := s.Input.Flush(ctx); err != nil {
		return Spot{}, err
	}
	at, err := s.Input.Position()
	if err != nil {
		return Spot{}, err
	}
	p, err := s.spotAt(at, "")
	if err == nil {
		s.notePoint(ctx, p)
	}
	return p, err
}

// Resolve finds the action's element, once its application has read earlier input.
// Of several, it takes the only one that can take input and fits the uses.
func (s *Session) Resolve(ctx context.Context, t ui.Target, uses ...ui.Use) (*Element, error) {
	e, err := s.find(ctx, t, append(uses, ui.Enabled, ui.InPage))
	if err != nil {
		return nil, err
	}
	if waited, err := s.awaitNewcomer(ctx, e); err != nil {
		return nil, err
	} else if waited {
		return s.Resolve(ctx, t, uses...)
	}
	s.watch.actedOn, s.actedOn = e, e
	s.noteItem(ctx, e.Item)
	s.watch.include(ctx, e.Tree.Window.ID)
	return e, nil
}

func (s *Session) find(ctx context.Context, t ui.Target, uses []ui.Use) (*Element, error) {
	if s.beforeIsCurrent {
		s.beforeIsCurrent = false
		if e := s.Reader.ResolveIn(s.watch.before, t, uses...); e != nil {
			return e, nil
		}
	}
	if err := s.Input.CatchUp(ctx); err != nil {
		return nil, err
	}
	if s.previous != nil && s.previous.Ref == ui.BareRef(t.Ref) {
		keepRef(ctx, s.previous) // its label may have changed after the last action was over
	}
	var e *Element
	err := s.withGrace(ctx, func() (err error) {
		e, err = s.Reader.Resolve(ctx, t, uses...)
		return err
	})
	if err != nil {
		return nil, notReady(ctx, err)
	}
	return e, nil
}

// Activate raises the window that query names and gives it the keyboard.
func (s *Session) Activate(ctx context.Context, query string) (desk.Window, error) {
	w, err := desk.Find(s.Windows, query)
	if err != nil {
		return w, err
	}
	s.NoteWindow(ctx, w)
	s.watch.include(ctx, w.ID)
	s.beforeIsCurrent = false
	active, err := s.Windows.Activate(ctx, w.ID)
	if err == nil && active.ID != w.ID {
		err = fmt.Errorf("window %s is blocked by the dialog %s; deal with that first", w, active)
	}
	return active, err
}

func (s *Session) spotAt(p image.Point, what string) (Spot, error) {
	view, err := s.Screen.View()
	if err != nil {
		return Spot{}, err
	}
	return Spot{Screen: p, View: view.FromScreen(p), What: what}, nil
}

// middle is the middle of the part of r that is on the screen.
func (s *Session) middle(r image.Rectangle, what string) (Spot, error) {
	view, err := s.Screen.View()
	if err != nil {
		return Spot{}, err
	}
	if r = r.Intersect(image.Rectangle{Max: view.Screen}); r.Empty() {
		return Spot{}, fmt.Errorf("%s is off the screen", what)
	}
	p := desk.Centre(r)
	return Spot{Screen: p, View: view.FromScreen(p), What: what}, nil
}

// LocateOrPointer is Locate, or LocatePointer for the zero target.
func (s *Session) LocateOrPointer(ctx context.Context, t ui.Target) (Spot, error) {
	if t.IsZero() {
		return s.LocatePointer(ctx)
	}
	return s.Locate(ctx, t)
}
