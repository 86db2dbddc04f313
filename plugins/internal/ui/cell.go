package ui

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// A spreadsheet completes and corrects what comes as keys: "App" becomes the "Apple" above it, and
// "teh" becomes "the". So text is pasted into the cell's editor, and a selection in that editor
// keeps the last word from being corrected as the cell is left.

// IsCell reports whether the element is a spreadsheet's cell.
func (e *Element) IsCell() bool { return e.item.node.isSheetCell() }

// IsCellEditor reports whether the element is the field that lies over a cell while it is edited.
func (e *Element) IsCellEditor() bool { return e.tree.editsCell(e.item) }

func (t *tree) editsCell(it *item) bool {
	_, named := parseAddress(it.name)
	return named && t.toolkit == Office && it.entry != nil && it.node.is(atspi.RoleParagraph)
}

// EditCell replaces the text of the cell that has the cursor, and leaves its editor open.
func (e *Element) EditCell(ctx context.Context, text string) error {
	if err := e.emptyCell(ctx); err != nil {
		return err
	}
	if err := e.d.hands.Press(ctx, "F2"); err != nil {
		return err
	}
	return e.d.hands.Paste(ctx, e, text)
}

func (e *Element) emptyCell(ctx context.Context) error {
	if err := e.refresh(ctx); err != nil {
		return err
	}
	if !e.item.node.states.Has(atspi.Editable) {
		return fmt.Errorf("%s is protected or read-only", e)
	}
	if err := e.d.hands.Press(ctx, "Delete"); err != nil {
		return err
	}
	text, ok, err := e.awaitCell(ctx, func(text, _ string) (bool, error) { return text == "", nil })
	if err == nil && !ok {
		err = fmt.Errorf("%s could not be emptied: it shows %s", e, quote(text, maxValue))
	}
	return err
}

// EnterCell puts text into the cell that has the cursor, leaves it by key, and returns what it shows.
func (e *Element) EnterCell(ctx context.Context, text, key string) (shown string, err error) {
	if err := e.EditCell(ctx, text); err != nil {
		return "", err
	}
	if err := e.d.hands.Press(ctx, "shift+Left "+key); err != nil {
		return "", err
	}
	return e.checkCell(ctx, text)
}

// LeaveEditor closes a cell's editor by key, and returns the cell and what it shows.
func (e *Element) LeaveEditor(ctx context.Context, key string) (cell *Element, shown string, err error) {
	text, err := e.Text(ctx)
	if err != nil {
		return nil, "", err
	}
	place, _ := parseAddress(e.Name)
	if cell, err = e.d.Resolve(ctx, Target{Window: e.tree.window.Ref(), Name: address(place), Role: "cell"}); err != nil {
		return nil, "", err
	}
	if err := e.SelectAll(ctx); err != nil && !errors.Is(err, ErrUnsupported) {
		return nil, "", err
	}
	if err := e.d.hands.Press(ctx, key); err != nil {
		return nil, "", err
	}
	shown, err = cell.checkCell(ctx, text.Content)
	return cell, shown, err
}

// finishEditing closes an open editor, which covers the cells beside it, and would take a click on
// another cell for a part of its formula.
func (e *Element) finishEditing(ctx context.Context) error {
	for it := range e.tree.root.all() {
		if !e.tree.editsCell(it) {
			continue
		}
		if _, _, err := e.d.element(match{e.tree, it}).LeaveEditor(ctx, "Return"); err != nil {
			return fmt.Errorf("a cell was still being edited: %w", err)
		}
		m, err := e.reread(ctx, walkOptions{noCells: true})
		if err == nil {
			e.match = m
		}
		return err
	}
	return nil
}

// checkCell waits for a cell that was left to show text, or else the number or result that it stands for.
func (e *Element) checkCell(ctx context.Context, text string) (string, error) {
	shown, ok, err := e.awaitCell(ctx, func(shown, cursor string) (bool, error) {
		if shown == text || "'"+shown == text {
			return true, nil
		}
		if cursor == "" || cursor == e.Name {
			return false, nil // not left yet, or the input was refused
		}
		number, err := get(ctx, e, e.item.node.path, atspi.Number())
		if want, errParse := strconv.ParseFloat(text, 64); errParse == nil {
			return shown != "" && math.Abs(number-want) <= 1e-14*math.Abs(want), err
		}
		zero := strings.Contains(text, "0") && strings.Trim(text, "0.,:%$€£ ") == "" || strings.EqualFold(text, "false")
		return strings.HasPrefix(text, "=") || number != 0 || zero && shown != "", err
	})
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take %s as it is: it shows %s", e, quote(text, maxValue), quote(shown, maxValue))
	}
	return shown, err
}

// awaitCell reads the cursor before the text, so a cell that was left has its final text.
func (e *Element) awaitCell(ctx context.Context, accept func(text, cursor string) (bool, error)) (text string, ok bool, err error) {
	ok, err = poll(ctx, effectTimeout, func() (bool, error) {
		cursor, err := e.cursor(ctx)
		if err == nil {
			err = e.refresh(ctx)
		}
		if err != nil {
			return false, err
		}
		err = e.with(ctx, func(q *atspi.Batch) error {
			askCellText(q, e.item.node.path, func(s string) {
				if text = s; s != "" && cursor == e.Name {
					e.tree.ifEmptied(q, e.item.node, func() { text = "" })
				}
			})
			return q.Wait()
		})
		if err != nil {
			return false, err
		}
		return accept(text, cursor)
	})
	return text, ok, err
}

// cursor is the address in the name box; empty while that shows a range, a name or a function.
func (e *Element) cursor(ctx context.Context) (string, error) {
	box := e.tree.nameBox()
	if box == nil {
		return "", fmt.Errorf("the cursor of %s cannot be followed; show the formula bar from the View menu", e.tree.window)
	}
	text, err := get(ctx, e, box.node.path, atspi.Text(0, -1))
	if _, ok := parseAddress(text); !ok {
		text = ""
	}
	return text, err
}

func (t *tree) nameBox() *item {
	for it := range t.root.all() {
		if it.name == nameBoxName {
			return it
		}
	}
	return nil
}

// NextCell is the cell that the cursor has moved to from this one.
func (e *Element) NextCell(ctx context.Context) (*Element, error) {
	var cursor string
	moved, err := poll(ctx, effectTimeout, func() (ok bool, err error) {
		cursor, err = e.cursor(ctx)
		return cursor != "" && cursor != e.Name, err
	})
	if !moved {
		return nil, errors.Join(err, fmt.Errorf("the cursor did not move on from %s; give the next cell by its name", e))
	}
	place, _ := parseAddress(cursor)
	n := &node{parent: e.item.node.parent, place: &place, role: atspi.RoleTableCell}
	it := &item{node: n, role: "cell", name: cursor, parent: e.item.parent}
	it.ref = e.tree.refOf(it)
	next := e.d.element(match{e.tree, it})
	return next, next.refresh(ctx)
}

// focusCell puts the cursor on the cell, with no other selected: Delete would empty those too.
func (e *Element) focusCell(ctx context.Context) error {
	if err := e.finishEditing(ctx); err != nil {
		return err
	}
	there := func() (bool, error) {
		cursor, err := e.cursor(ctx)
		if err == nil {
			err = e.refresh(ctx)
		}
		return cursor == e.Name && e.item.node.parent.states.Has(atspi.Focused), err
	}
	ok, err := there()
	// A selection, even of this cell alone, also keeps Tab and Enter from leaving it.
	if err == nil && (!ok || e.item.node.states.Has(atspi.Selected)) {
		if err = e.click(ctx); err == nil {
			ok, err = poll(ctx, effectTimeout, there)
		}
	}
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take the cursor; it may be merged into another", e)
	}
	return err
}

// goToCell enters the cell's address in the name box, which is the one way far into a sheet.
func (e *Element) goToCell(ctx context.Context) error {
	box := e.tree.nameBox()
	if box == nil {
		return ErrUnsupported
	}
	if _, err := e.d.element(match{e.tree, box}).setText(ctx, e.Name, true); err != nil {
		return err
	}
	return e.d.hands.Press(ctx, "Return")
}

func (e *Element) setCell(ctx context.Context, value string) (string, error) {
	if strings.ContainsAny(value, "\t\r\n") {
		return "", fmt.Errorf("%s takes one line without tabs; use type_text to fill several cells", e)
	}
	if err := e.focusCell(ctx); err != nil {
		return "", err
	}
	if value == "" {
		return "", e.emptyCell(ctx)
	}
	return e.EnterCell(ctx, value, "Return")
}
