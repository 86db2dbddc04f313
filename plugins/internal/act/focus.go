package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Focus gives an element the keyboard. A field that did not have it gets its caret at the end, and
// an editor keeps its caret; neither is left with text selected that typing would replace.
func (s *Session) Focus(ctx context.Context, e *Element) error {
	if err := s.prepare(ctx, e); err != nil {
		return err
	}
	if e.Node.Parent == nil {
		return nil // the window itself
	}
	if focus := s.driverOf(e).Focus; focus != nil {
		return focus(ctx, s, e)
	}
	if e.IsFocused() {
		return nil
	}
	// A page may move the caret only after the keys that select its text, and so undo them.
	if !e.IsEditable() || s.replacing && e.Traits().Scripted && !e.IsMultiline() {
		return s.takeFocus(ctx, e)
	}
	placeCaret := e.Controls().PrepareCaret(ctx, e.Entry, e.IsMultiline() && !e.Traits().CaretToEnd)
	if err := s.takeFocus(ctx, e); err != nil {
		return err
	}
	if err := placeCaret(); !errors.Is(err, desk.ErrUnsupported) {
		return e.Explain(err)
	}
	return nil
}

func (s *Session) takeFocus(ctx context.Context, e *Element) error {
	if e.Traits().Overlays {
		if _, err := s.Reach(ctx, e); err != nil && !errors.Is(err, errNoPoint) {
			return err
		}
	}
	err := e.Explain(e.Controls().Focus(ctx, cmp.Or(e.Entry, e.Node)))
	if errors.Is(err, desk.ErrUnsupported) {
		// A click on anything but a place for text would also operate it.
		if e.Entry == nil && !e.Node.Is(desk.RoleTableCell, desk.RoleTable, desk.RoleDocumentText) {
			return fmt.Errorf("%s cannot be given the keyboard focus; click it instead", e)
		}
		err = s.Click(ctx, e)
	}
	if err != nil {
		return err
	}
	hasFocus := func() (bool, error) {
		err := e.Refresh(ctx)
		optionHasIt := e.OffersChoices() && e.Node.States.Has(desk.Expanded)
		return e.IsFocused() || optionHasIt, err
	}
	return Await(ctx, hasFocus, func() error { return fmt.Errorf("%s did not take the keyboard focus", e) })
}
