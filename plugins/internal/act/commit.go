package act

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// A widget echoes what is done to it before its program has had a say. A value counts as committed
// once the field has been left, and the program has had time to draw its own state again.

// Unverified is SetValue's answer when it has done all, and has nothing to read back. why completes "not verified, as".
func Unverified(why string) error { return &UnverifiedError{Why: why} }

// AwaitRedraw gives an element's program the time to take a change back.
func AwaitRedraw(ctx context.Context, e *Element) error {
	if e.Traits().Redraws == 0 {
		return nil
	}
	if err := until.Sleep(ctx, e.Traits().Redraws); err != nil {
		return err
	}
	// The answer comes from the page, and so only once a busy one has run the timers that were due.
	_, _ = e.Controls().HitTest(ctx, e.Node, desk.Centre(e.Node.Box.Intersect(e.Node.Clip)))
	return ctx.Err()
}

// Confirm checks that a value which has just been seen lasts. holds reads it again, and says what shows.
func Confirm(ctx context.Context, e *Element, holds func() (shows string, ok bool, err error)) error {
	if e.Traits().Redraws == 0 {
		return nil
	}
	if err := AwaitRedraw(ctx, e); err != nil {
		return err
	}
	var shows string
	// A program may show the old value while it saves the new.
	ok, err := until.True(ctx, fadeTime, func() (ok bool, err error) {
		shows, ok, err = holds()
		return ok, err
	})
	switch {
	case errors.Is(err, desk.ErrStale):
		return Unverified("it took the value and then went away")
	case ok, err != nil:
		return err
	}
	return fmt.Errorf("%s did not keep the value: the page has changed it to %s", e, ui.Quote(shows, ui.MaxValue))
}

// Leave takes the keyboard from a page's field, which is when many commit. It presses no key,
// since Tab would choose the first suggestion of a list, and Enter would send a form.
func Leave(ctx context.Context, e *Element) error {
	if err := e.Controls().Focus(ctx, e.Node.Closest(desk.RoleDocumentWeb)); err != nil {
		return e.Explain(err)
	}
	_, err := until.True(ctx, fadeTime, func() (bool, error) { // a dialog may hand the focus back
		err := e.Refresh(ctx)
		return !e.IsFocused(), err
	})
	if errors.Is(err, desk.ErrStale) {
		return nil
	}
	return err
}

// commitText leaves a page's field, and returns what it then holds. A plain field gets the keyboard
// back, for the Enter that may follow.
func (s *Session) commitText(ctx context.Context, want expectation) (now desk.Text, err error) {
	e := want.field.Element
	if e.Node.Closest(desk.RoleDocumentWeb) != e.Node {
		if err := Leave(ctx, e); err != nil {
			return now, err
		}
	}
	err = Confirm(ctx, e, func() (string, bool, error) {
		if now, err = e.Text(ctx); err != nil {
			return "", false, err
		}
		return now.Content, want.judge(now).isTaken(), nil
	})
	if err == nil && !e.Node.States.Has(desk.HasPopup) {
		refocus(ctx, e)
	}
	return now, err
}

// refocus waits for the focus, which could otherwise come in the middle of the next action. The value stands without it.
func refocus(ctx context.Context, e *Element) {
	if e.Controls().Focus(ctx, e.Entry) != nil {
		return
	}
	_, _ = until.True(ctx, fadeTime, func() (bool, error) {
		err := e.RefreshShown(ctx)
		return e.IsFocused(), err
	})
}
