package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// isFormLine reports whether e is a line of text that the keyboard can leave without closing or cancelling anything.
// A page's fields have commitText, and those that commit by a key have a driver.
func isFormLine(e *Element) bool {
	n := e.Node
	if n.Traits.Scripted || n.Traits.CommitsByKey || n.Traits.LateFocus || e.IsMultiline() || !n.Is(desk.RoleText, desk.RoleEntry) {
		return false
	}
	return !n.Popup && !n.IsInPopover() && n.Closest(desk.RoleToolBar, desk.RoleTable, desk.RoleTreeTable, desk.RoleTree, desk.RoleList) == nil
}

// commitLine takes the keyboard through a form's field, since many programs take its text only when it is left.
// It returns what the field then holds. The keyboard ends where it was.
func (s *Session) commitLine(ctx context.Context, want expectation) (string, error) {
	e := want.field.Element
	t, err := s.Reader.ReadNow(ctx, e.Tree.Window.ID, desk.ReadOptions{NoCells: true})
	if err != nil {
		return "", err
	}
	button := t.Find(func(n *desk.Node) bool {
		return n.Is(desk.RoleButton) && n.States.Has(desk.Focusable) && !n.IsDisabled() && !n.Offscreen
	})
	if origin := t.Focus(); origin != nil && button != nil && t.Window.Active && len(t.Popups) == 0 {
		err := visit(ctx, s.Reader.Element(origin), e.Entry, button)
		if err != nil && !errors.Is(err, desk.ErrUnsupported) {
			return "", e.Explain(err)
		}
	}
	now, err := e.Text(ctx)
	if err == nil && !want.judge(now).isTaken() {
		err = fmt.Errorf("%s did not keep the value: when it was left, it changed to %s", e, ui.Quote(now.Content, ui.MaxValue))
	}
	return now.Content, err
}

// visit gives some nodes the focus in turn, and then origin again.
func visit(ctx context.Context, origin *Element, nodes ...*desk.Node) error {
	controls, placeCaret := origin.Controls(), func() error { return nil }
	if origin.IsEditable() && !origin.IsMultiline() { // it selects all its text as it gets the focus
		placeCaret = controls.PrepareCaret(ctx, origin.Entry, true)
	}
	for _, n := range append(nodes, cmp.Or(origin.Entry, origin.Node)) {
		if err := controls.Focus(ctx, n); err != nil {
			return err
		}
	}
	return placeCaret()
}
