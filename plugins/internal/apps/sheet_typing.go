package apps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

const maxConverted = 8 // cells named in a reply

// A tally is the cells that one call has entered.
type tally struct {
	first, last string
	entered     int
	converted   []string // those that show a result, or a number in their own format
}

func (t *tally) add(cell *act.Element, text, shown string) {
	if t.entered++; t.entered == 1 {
		t.first = cell.Name
	}
	if t.last = cell.Name; shown != text {
		t.converted = append(t.converted, fmt.Sprintf(" %s shows %s.", cell.Name, ui.Excerpt(shown, 0)))
	}
}

func (t *tally) String() string {
	if t.entered == 0 {
		return ""
	}
	cells := "cell " + t.first
	if t.entered > 1 {
		cells = fmt.Sprintf("%d cells, from %s to %s", t.entered, t.first, t.last)
	}
	converted := strings.Join(t.converted[:min(len(t.converted), maxConverted)], "")
	if len(t.converted) > maxConverted {
		converted += fmt.Sprintf(" In all, %d cells show something other than what was typed.", len(t.converted))
	}
	return fmt.Sprintf("Entered %s; verified by reading back.%s ", cells, converted)
}

// fillCells types into a spreadsheet: a tab leads to the next cell, and a line break to the next row.
func fillCells(ctx context.Context, s *act.Session, f *act.Field, in act.Typing) (string, error) {
	if in.Replace {
		if err := s.SelectAll(ctx, f); err != nil {
			return "", err
		}
	}
	text := in.Text
	if in.Submit {
		text += "\n" // the cell is checked once it is left
	}
	var t tally
	last, err := enterCells(ctx, s, f, text, &t)
	if err != nil && t.entered > 0 {
		err = fmt.Errorf("%sThen: %w", &t, err)
	}
	if t.entered == 0 && last == "" {
		last = "Moved the cursor."
	}
	return strings.TrimSpace(t.String() + last), err
}

// enterCells returns a sentence on the text after the last key, whose cell stays open for more.
func enterCells(ctx context.Context, s *act.Session, f *act.Field, text string, t *tally) (last string, err error) {
	cell := f.Element
	if isCell(cell) && cell.Node.States.Has(desk.Selected) && !strings.ContainsAny(text, "\t\n") {
		// The selection stays, for alt+Enter to fill. Delete would empty all of it.
		if err := s.PressKeys(ctx, "F2 ctrl+a"); err != nil {
			return "", err
		}
		return pasteInEditor(ctx, s, cell, text)
	}
	if isCell(cell) {
		if err := s.Focus(ctx, cell); err != nil {
			return "", err
		}
	}
	for {
		part, key, rest := act.CutAtKey(text)
		var shown string
		switch {
		case isCellEditor(cell.Item):
			if part != "" {
				last, err = s.Enter(ctx, f, part, act.MethodAuto)
			}
			if err != nil || key == "" {
				return last, err
			}
			head, tail := f.Around()
			part = head + part + tail
			cell, shown, err = leaveEditor(ctx, s, cell, key)
		case key == "":
			return openCell(ctx, s, cell, part)
		case part == "":
			err = s.PressKeys(ctx, key)
		default:
			shown, err = enterCell(ctx, s, cell, part, key)
		}
		if err == nil && part != "" {
			t.add(cell, part, shown)
		}
		if err == nil && rest != "" {
			cell, err = nextCell(ctx, s, cell)
		}
		if text = rest; err != nil || text == "" {
			return "", err
		}
	}
}

func openCell(ctx context.Context, s *act.Session, cell *act.Element, text string) (string, error) {
	if err := openEmptied(ctx, s, cell); err != nil {
		return "", err
	}
	return pasteInEditor(ctx, s, cell, text)
}

// pasteInEditor leaves the cell's editor open, and reads the text back from there.
func pasteInEditor(ctx context.Context, s *act.Session, cell *act.Element, text string) (string, error) {
	if err := s.PasteFor(ctx, cell, text); err != nil {
		return "", err
	}
	var editor *act.Element
	err := s.Windows.Await(ctx, desk.StallLimit/2, func() (bool, error) {
		editor, _ = s.Reader.Focused(ctx) // there is none for a moment
		return editor != nil && isCellEditor(editor.Item), nil
	})
	if err != nil {
		return "", errors.Join(ctx.Err(), fmt.Errorf("the text was sent to %s, which opened no editor to read it back from", cell))
	}
	verdict, err := s.Verify(ctx, &act.Field{Element: editor, Readable: true}, text)
	return fmt.Sprintf("Typed %s into %s by paste; %s. The cell is still being edited; Enter or Tab ends that.", ui.Characters(text), cell, verdict), err
}
