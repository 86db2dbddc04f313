package act

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// Toolkits take two clicks for a double one if they are this close in time and in pixels.
const (
	doubleClickTime  = 500 * time.Millisecond
	doubleClickReach = 5
)

// A pastClick is where the left button last clicked, and when. A click with another makes it the zero value.
type pastClick struct {
	at   image.Point
	when time.Time
}

// ClickPoint clicks at once, count times.
func (s *Session) ClickPoint(p image.Point, b desk.Button, count int) error {
	err := s.Input.Click(p, b, count)
	if s.lastClick = (pastClick{}); b == desk.Left {
		s.lastClick = pastClick{at: p, when: time.Now()}
	}
	return err
}

// LocateClick is LocateOrPointer for a click that is asked for by itself. On an element, that does not join the click
// before it. A control that is only pressed counts each click anyway, and a bare point is clicked when the caller says.
func (s *Session) LocateClick(ctx context.Context, t ui.Target, b desk.Button) (Spot, error) {
	p, err := s.LocateOrPointer(ctx, t)
	if err != nil || b != desk.Left || p.element == nil || p.element.Is("button", "checkbox", "switch", "radio", "tab") {
		return p, err
	}
	if waited, err := s.awaitSingle(ctx, p.Screen); err != nil || !waited {
		return p, err
	}
	return s.Locate(ctx, t) // the proof is as old as the wait
}

// awaitSingle waits until a click at p makes no double one with the click before, which would open
// a cell's editor or select a word. It reports whether it had to wait.
func (s *Session) awaitSingle(ctx context.Context, p image.Point) (bool, error) {
	d, wait := p.Sub(s.lastClick.at), doubleClickTime-time.Since(s.lastClick.when)
	if wait <= 0 || max(d.X, -d.X, d.Y, -d.Y) > doubleClickReach {
		return false, nil
	}
	return true, until.Sleep(ctx, wait)
}

// Click reaches an element and clicks it, as one step of a longer action.
func (s *Session) Click(ctx context.Context, e *Element) error {
	p, unreached := s.Reach(ctx, e)
	if waited, err := s.awaitSingle(ctx, p); err != nil {
		return err
	} else if waited {
		p, unreached = s.Reach(ctx, e) // the proof is as old as the wait
	}
	return s.clickReached(ctx, e, p, unreached)
}

// reachAnew reaches what find returns, and calls find again if that has gone meanwhile. A page may draw
// a list anew at any time, with new elements for the same rows.
func (s *Session) reachAnew(ctx context.Context, find func() (*Element, error)) (e *Element, p image.Point, err error) {
	for deadline := time.Now().Add(EffectTimeout); ; {
		if e, err = find(); err != nil {
			return nil, p, err
		}
		if p, err = s.Reach(ctx, e); !errors.Is(err, desk.ErrStale) || time.Now().After(deadline) {
			return e, p, err
		}
	}
}

// ClickAnew is Click by way of reachAnew.
func (s *Session) ClickAnew(ctx context.Context, find func() (*Element, error)) error {
	e, p, err := s.reachAnew(ctx, find)
	if e == nil {
		return err
	}
	return s.clickReached(ctx, e, p, err)
}

func (s *Session) clickReached(ctx context.Context, e *Element, p image.Point, unreached error) error {
	if unreached != nil {
		return s.activate(ctx, e, unreached)
	}
	if err := s.clearTooltip(ctx, p); err != nil {
		return err
	}
	return s.clickAt(ctx, p)
}

func (s *Session) clickAt(ctx context.Context, p image.Point) error {
	if err := s.ClickPoint(p, desk.Left, 1); err != nil {
		return err
	}
	return s.Input.CatchUp(ctx)
}
