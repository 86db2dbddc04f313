package apps

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// gridCellDriver sets a cell of a page's data grid, which has an editor only while it is edited.
func gridCellDriver() act.Driver {
	return act.Driver{
		Handles: func(e *act.Element) bool {
			return e.Traits().Scripted && e.Role == "cell" && e.Node.States.Has(desk.Focusable)
		},
		SetValue: setGridCell,
	}
}

func setGridCell(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	if box := act.RowCheckBox(e.Item); box != nil && (value == "true" || value == "false") {
		return s.SetValue(ctx, s.Reader.Element(box), value)
	}
	editor, err := openEditor(ctx, s, e)
	if err != nil {
		return "", err
	}
	if editor.Role == "combobox" || editor.IsMultiline() {
		return "", fmt.Errorf("%s has opened %s; set that, and then leave it", e, editor)
	}
	if part, _, _ := act.CutAtKey(value); part != value {
		return "", errors.Join(fmt.Errorf("%s takes one line without tabs", e), s.PressKeys(ctx, "Escape"))
	}
	if err := s.Retype(ctx, editor, value); err != nil {
		return "", err
	}
	if err := s.PressKeys(ctx, "Return"); err != nil {
		return "", err
	}
	var shows string
	holds := func() (string, bool, error) {
		cell, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true})
		if err != nil {
			return "", false, err
		}
		shows = cell.Name
		isEdited := cell.Node.Find(func(n *desk.Node) bool { return n.HoldsText }) != nil
		return shows, !isEdited && (shows == value || act.SameMeaning(value, shows)), nil
	}
	taken := func() (bool, error) {
		_, ok, err := holds()
		return ok, err
	}
	err = act.Await(ctx, taken, func() error {
		return fmt.Errorf("%s did not take the value: it shows %s", e, ui.Quote(shows, ui.MaxValue))
	})
	if errors.Is(err, desk.ErrStale) {
		return "", act.Unverified("the grid has drawn the cell anew")
	} else if err != nil {
		return "", err
	}
	return shows, act.Confirm(ctx, e, holds)
}

func openEditor(ctx context.Context, s *act.Session, cell *act.Element) (editor *act.Element, err error) {
	p, err := s.Reach(ctx, cell)
	if err != nil {
		return nil, err
	}
	if err := s.ClickPoint(p, desk.Left, 2); err != nil {
		return nil, err
	}
	opened := func() (bool, error) {
		if editor, err = s.Reader.Focused(ctx); err != nil || !editor.IsEditable() && editor.Role != "combobox" {
			return false, ctx.Err()
		}
		box, err := editor.Bounds(ctx)
		return err == nil && box.Overlaps(cell.Node.Box), nil
	}
	return editor, act.Await(ctx, opened, func() error { return fmt.Errorf("%s was double-clicked, and opened no editor", cell) })
}
