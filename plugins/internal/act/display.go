package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// mayBeDisplay reports whether the focus is read-only and its window may take the text all the
// same, as a calculator does.
func (s *Session) mayBeDisplay(f *Field, in Typing) bool {
	if !s.isReadOnly(f) || f.traits().ReadOnlyDropsKeys {
		return false
	}
	if in.Replace || in.Method == MethodInsert {
		return false
	}
	// A tab or a line break within the text could press a button.
	line := strings.TrimSuffix(in.Text, "\n")
	return line != "" && !strings.ContainsAny(line, "\t\n")
}

// typeAtDisplay sends keys, and fails if the display shows no sign of them.
func (s *Session) typeAtDisplay(ctx context.Context, f *Field, in Typing) (string, error) {
	line, enter := strings.CutSuffix(in.Text, "\n")
	before, err := f.Element.Text(ctx)
	if err != nil {
		return "", err
	}
	if err := s.SendKeys(ctx, f, line); err != nil {
		return "", err
	}
	now, changed := awaitText(ctx, f.Element, lagOf(f), func(t desk.Text) bool { return t.Content != before.Content })
	if !changed {
		return "", errors.Join(ctx.Err(), fmt.Errorf("%s is read-only, and reads as it did before the keys were sent; "+
			"for keys that need not change it, use press_keys", f))
	}
	done := fmt.Sprintf("Typed %s %s; not verified, as %s is read-only: it changed to %s.", ui.Characters(line), byKeys, f, ui.Excerpt(now.Content, 0))
	if !enter && !in.Submit {
		return done, nil
	}
	return done + " Pressed Enter.", s.PressKeys(ctx, "Enter")
}
