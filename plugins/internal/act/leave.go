package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
	return !n.Popup && !n.IsInPopover() && n.Closest(desk.RoleToolBar) == nil && !editsCell(n)
}

// editsCell reports whether a field lies in a table, or in a widget that keeps the keyboard and passes keys on to it.
func editsCell(n *desk.Node) bool {
	hasFocus := func(above *desk.Node) bool { return above.States.Has(desk.Focused) }
	isPart := !n.States.Has(desk.Focusable) && slices.ContainsFunc(n.Parent.Lineage(), hasFocus)
	return isPart || n.Closest(desk.RoleTable, desk.RoleTreeTable, desk.RoleTree, desk.RoleList) != nil
}

// enterLine gives a form's field the keyboard, since many programs take its text only when it is left, and
// some only if it has changed since it was entered. leave takes the keyboard back to where it was.
func (s *Session) enterLine(ctx context.Context, e *Element) (leave func() error, err error) {
	stay := func() error { return nil }
	if !isFormLine(e) {
		return stay, nil
	}
	t, err := s.Reader.ReadNow(ctx, e.Tree.Window.ID, desk.ReadOptions{NoCells: true})
	if err != nil || !t.Window.Active || len(t.Popups) > 0 {
		return stay, err
	}
	focus := func(n *desk.Node) error {
		if err := e.Controls().Focus(ctx, n); !errors.Is(err, desk.ErrUnsupported) {
			return e.Explain(err)
		}
		return nil
	}
	if origin := t.Focus(); origin != nil && origin.Ref != e.Ref {
		placeCaret := keepCaret(ctx, s.Reader.Element(origin))
		return func() error { return errors.Join(focus(cmp.Or(origin.Entry, origin.Node)), placeCaret()) }, focus(e.Entry)
	}
	button := t.Find(func(n *desk.Node) bool {
		return n.Is(desk.RoleButton) && n.States.Has(desk.Focusable) && !n.IsDisabled() && !n.Offscreen
	})
	if button == nil {
		return stay, nil
	}
	leave = func() error {
		placeCaret := keepCaret(ctx, e)
		return errors.Join(focus(button), focus(e.Entry), placeCaret())
	}
	if t.Focus() == nil {
		err = focus(e.Entry)
	}
	return leave, err
}

// keepCaret serves a line of text, which selects all of itself as it gets the focus. restore undoes that.
func keepCaret(ctx context.Context, e *Element) (restore func() error) {
	if !e.IsEditable() || e.IsMultiline() {
		return func() error { return nil }
	}
	place := e.Controls().PrepareCaret(ctx, e.Entry, true)
	return func() error {
		if err := place(); !errors.Is(err, desk.ErrUnsupported) {
			return e.Explain(err)
		}
		return nil
	}
}

// commitLine leaves a form's field, and returns what it then holds.
func commitLine(ctx context.Context, want expectation, leave func() error) (string, error) {
	e := want.field.Element
	if err := leave(); err != nil {
		return "", err
	}
	now, err := e.Text(ctx)
	if err == nil && !want.judge(now).isTaken() {
		err = fmt.Errorf("%s did not keep the value: when it was left, it changed to %s", e, ui.Quote(now.Content, ui.MaxValue))
	}
	return now.Content, err
}

// setBesideLine calls set, which changes e without input, and so leaves the keyboard where it is. If that is in a
// form's field, whose program may work out e's value as the field is left, that is tried out. If it does undo the
// value, the keyboard moves to e, as with a person's click, and set is called again.
func (s *Session) setBesideLine(ctx context.Context, e *Element, set func() error, holds func() (bool, error)) error {
	if err := set(); err != nil || e.Traits().Scripted || e.Traits().CommitsByKey {
		return err
	}
	t, _ := s.Reader.ReadNow(ctx, e.Tree.Window.ID, desk.ReadOptions{NoCells: true})
	if t == nil {
		return nil // it may have closed on that, which reading the value back will tell
	}
	origin := t.Focus()
	if origin == nil || origin.Ref == e.Ref || !origin.IsEditable() || !isFormLine(s.Reader.Element(origin)) {
		return nil
	}
	leave, err := s.enterLine(ctx, s.Reader.Element(origin))
	if err == nil {
		err = leave()
	}
	if err != nil {
		return err
	}
	if ok, err := holds(); ok || err != nil {
		return err
	}
	err = e.Controls().Focus(ctx, cmp.Or(e.Entry, e.Node))
	if errors.Is(err, desk.ErrUnsupported) && e.Node.Is(desk.RoleComboBox) {
		err = errors.Join(s.dropDown(ctx, e), s.CloseMenus(ctx))
	}
	if err != nil {
		return e.Explain(err)
	}
	return set()
}
