package apps

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// sheetDriver operates a spreadsheet's cells.
//
// A spreadsheet completes and corrects what comes as keys: "App" becomes the "Apple" above it, and
// "teh" becomes "the". So text is pasted into the cell's editor, and a selection in that editor
// keeps the last word from being corrected as the cell is left.
func sheetDriver() act.Driver {
	return act.Driver{
		Handles: isCell, TakesText: true, Uncover: finishEditing, ScrollIntoView: goToCell, Focus: focusCell, SetValue: setCell,
		WantsTyping: func(_ *act.Session, f *act.Field, in act.Typing) bool {
			if in.Text == "" || in.Method == act.MethodKeys || f.Element == nil {
				return false
			}
			return isCell(f.Element) || isCellEditor(f.Element.Item)
		},
		Type: fillCells,
	}
}

func isCell(e *act.Element) bool { return e.Node.IsSheetCell() }

// isCellEditor reports whether an item is the field that lies over a cell while it is edited.
func isCellEditor(it *ui.Item) bool {
	if !it.Node.Traits.CellEditors || it.Entry == nil || !it.Node.Is(desk.RoleParagraph) {
		return false
	}
	_, namedAfterCell := desk.ParseAddress(it.Name)
	return namedAfterCell
}

func setCell(ctx context.Context, s *act.Session, cell *act.Element, value string) (string, error) {
	if strings.ContainsAny(value, "\t\r\n") {
		return "", fmt.Errorf("%s takes one line without tabs; use type_text to fill several cells", cell)
	}
	if err := focusCell(ctx, s, cell); err != nil {
		return "", err
	}
	if value == "" {
		return "", emptyCell(ctx, s, cell)
	}
	return enterCell(ctx, s, cell, value, "Return")
}

// openEmptied empties the cell that has the cursor, and opens its editor.
func openEmptied(ctx context.Context, s *act.Session, cell *act.Element) error {
	if err := emptyCell(ctx, s, cell); err != nil {
		return err
	}
	return s.PressKeys(ctx, "F2")
}

func emptyCell(ctx context.Context, s *act.Session, cell *act.Element) error {
	if err := cell.Refresh(ctx); err != nil {
		return err
	}
	if !cell.Node.States.Has(desk.Editable) {
		return fmt.Errorf("%s is protected or read-only", cell)
	}
	if err := s.PressKeys(ctx, "Delete"); err != nil {
		return err
	}
	var shown string
	empty := func() (ok bool, err error) {
		shown, _, err = readCell(ctx, cell)
		return shown == "", err
	}
	return act.Await(ctx, empty, func() error {
		return fmt.Errorf("%s could not be emptied: it shows %s", cell, ui.Quote(shown, ui.MaxValue))
	})
}

// enterCell puts text into the cell that has the cursor, leaves it by key, and returns what it shows.
func enterCell(ctx context.Context, s *act.Session, cell *act.Element, text, key string) (shown string, err error) {
	if err := openEmptied(ctx, s, cell); err != nil {
		return "", err
	}
	if err := s.PasteFor(ctx, cell, text); err != nil {
		return "", err
	}
	if err := s.PressKeys(ctx, "shift+Left "+key); err != nil {
		return "", err
	}
	return checkCell(ctx, cell, text)
}

// leaveEditor closes a cell's editor by key, and returns the cell and what it shows.
func leaveEditor(ctx context.Context, s *act.Session, editor *act.Element, key string) (cell *act.Element, shown string, err error) {
	text, err := editor.Text(ctx)
	if err != nil {
		return nil, "", err
	}
	place, _ := desk.ParseAddress(editor.Name)
	if cell, err = s.Reader.Resolve(ctx, ui.Target{Window: editor.Tree.Window.Ref(), Name: desk.Address(place), Role: "cell"}); err != nil {
		return nil, "", err
	}
	if err := editor.Controls().SelectAll(ctx, editor.Entry); err != nil && !errors.Is(err, desk.ErrUnsupported) {
		return nil, "", editor.Explain(err)
	}
	if err := s.PressKeys(ctx, key); err != nil {
		return nil, "", err
	}
	shown, err = checkCell(ctx, cell, text.Content)
	return cell, shown, err
}

// finishEditing closes an open editor, which covers the cells beside it, and would take a click on
// another cell for a part of its formula.
func finishEditing(ctx context.Context, s *act.Session, cell *act.Element) error {
	editors := ui.Filter(ui.Items(cell.Tree), isCellEditor)
	if len(editors) == 0 {
		return nil
	}
	if _, _, err := leaveEditor(ctx, s, s.Reader.Element(editors[0]), "Return"); err != nil {
		return fmt.Errorf("a cell was still being edited: %w", err)
	}
	now, err := cell.Reread(ctx, desk.ReadOptions{NoCells: true})
	if err == nil {
		cell.Item = now
	}
	return err
}

// checkCell waits for a cell that was left to show text, or else the number or result that it stands for.
func checkCell(ctx context.Context, cell *act.Element, text string) (shown string, err error) {
	taken := func() (ok bool, err error) {
		var cursor string
		if shown, cursor, err = readCell(ctx, cell); err != nil {
			return false, err
		}
		if shown == text || "'"+shown == text {
			return true, nil
		}
		if cursor == "" || cursor == cell.Name {
			return false, nil // not left yet, or the input was refused
		}
		number, err := cell.Controls().Number(ctx, cell.Node)
		return standsFor(text, shown, number), cell.Explain(err)
	}
	err = act.Await(ctx, taken, func() error {
		return fmt.Errorf("%s did not take %s as it is: it shows %s", cell, ui.Quote(text, ui.MaxValue), ui.Quote(shown, ui.MaxValue))
	})
	return shown, err
}

// standsFor reports whether a cell that shows something else has taken text as a number, a date or a formula.
func standsFor(text, shown string, number float64) bool {
	if want, err := strconv.ParseFloat(text, 64); err == nil {
		return shown != "" && math.Abs(number-want) <= 1e-14*math.Abs(want)
	}
	if strings.HasPrefix(text, "=") || number != 0 {
		return true
	}
	onlyZeros := strings.Contains(text, "0") && strings.Trim(text, "0.,:%$€£ ") == ""
	meansZero := onlyZeros || strings.EqualFold(text, "false")
	return meansZero && shown != ""
}

// readCell reads the cursor before the text, so a cell that was left has its final text.
func readCell(ctx context.Context, cell *act.Element) (text, cursor string, err error) {
	if cursor, err = readCursor(ctx, cell); err != nil {
		return "", "", err
	}
	if err := cell.Refresh(ctx); err != nil {
		return "", "", err
	}
	text, err = cell.Controls().CellText(ctx, cell.Node, cursor == cell.Name)
	return text, cursor, cell.Explain(err)
}

// readCursor is the address in the name box; empty while that shows a range, a name or a function.
func readCursor(ctx context.Context, cell *act.Element) (string, error) {
	box := nameBox(cell.Tree)
	if box == nil {
		return "", fmt.Errorf("the cursor of %s cannot be followed; show the formula bar from the View menu", cell.Tree.Window)
	}
	text, err := cell.Controls().Text(ctx, box.Entry, false)
	if _, ok := desk.ParseAddress(text.Content); !ok {
		return "", cell.Explain(err)
	}
	return text.Content, nil
}

func nameBox(t *ui.Tree) *ui.Item {
	for it := range t.Root.All() {
		if it.Name == desk.NameBox && it.Entry != nil {
			return it
		}
	}
	return nil
}

// nextCell is the cell that the cursor has moved to from another.
func nextCell(ctx context.Context, s *act.Session, from *act.Element) (*act.Element, error) {
	var cursor string
	moved, err := until.True(ctx, act.EffectTimeout, func() (ok bool, err error) {
		cursor, err = readCursor(ctx, from)
		return cursor != "" && cursor != from.Name, err
	})
	if !moved {
		return nil, errors.Join(err, fmt.Errorf("the cursor did not move on from %s; give the next cell by its name", from))
	}
	place, _ := desk.ParseAddress(cursor)
	n, err := from.Controls().Cell(from.Node.Parent, place)
	if err != nil {
		return nil, from.Explain(err)
	}
	next := s.Reader.Element(ui.Cell(from.Item, n))
	return next, next.Refresh(ctx)
}

// focusCell puts the cursor on the cell, with no other selected: Delete would empty those too.
func focusCell(ctx context.Context, s *act.Session, cell *act.Element) error {
	if err := finishEditing(ctx, s, cell); err != nil {
		return err
	}
	hasCursor := func() (bool, error) {
		cursor, err := readCursor(ctx, cell)
		if err == nil {
			err = cell.Refresh(ctx)
		}
		return cursor == cell.Name && cell.Node.Parent.States.Has(desk.Focused), err
	}
	there, err := hasCursor()
	if err != nil {
		return err
	}
	// A selection, even of this cell alone, also keeps Tab and Enter from leaving it.
	if there && !cell.Node.States.Has(desk.Selected) {
		return nil
	}
	if err := s.Click(ctx, cell); err != nil {
		return err
	}
	return act.Await(ctx, hasCursor, func() error {
		return fmt.Errorf("%s did not take the cursor; it may be merged into another", cell)
	})
}

// goToCell enters the cell's address in the name box, which is the one way far into a sheet.
func goToCell(ctx context.Context, s *act.Session, cell *act.Element) error {
	it := nameBox(cell.Tree)
	if it == nil {
		return desk.ErrUnsupported
	}
	box := s.Reader.Element(it)
	if err := s.Focus(ctx, box); err != nil {
		return err
	}
	if _, err := s.SetText(ctx, box, cell.Name); err != nil {
		return err
	}
	return s.PressKeys(ctx, "Return")
}
