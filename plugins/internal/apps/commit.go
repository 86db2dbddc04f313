package apps

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// commitDriver sets a field that only shows its text until a key commits it: Enter in a tool bar,
// and Tab in a spin button, where Enter would confirm the dialog.
func commitDriver() act.Driver {
	return act.Driver{
		Handles: needsCommit, SetValue: setAndCommit,
		WantsTyping: func(_ *act.Session, f *act.Field, in act.Typing) bool {
			return f.Element != nil && needsCommit(f.Element) && in.Text != "" && !strings.ContainsAny(in.Text, "\t\n")
		},
		Type: typeAndCommit,
	}
}

func needsCommit(e *act.Element) bool {
	if !e.Traits().CommitsByKey || !e.IsEditable() || e.IsMultiline() {
		return false
	}
	return e.Node.Is(desk.RoleSpinButton) || isAmongTools(e.Node)
}

// isAmongTools reports whether a field is in a tool bar. Such a field has a second chain of parents, and is read
// along that one when it is named by its ref: there it lies in a viewport of the main window's root pane.
func isAmongTools(n *desk.Node) bool {
	if n.Closest(desk.RoleToolBar) != nil {
		return true
	}
	return n.Closest(desk.RoleViewport) != nil && n.Closest(desk.RoleRootPane) != nil
}

func typeAndCommit(ctx context.Context, s *act.Session, f *act.Field, in act.Typing) (string, error) {
	done, err := s.Fill(ctx, f, in)
	switch {
	case err != nil:
		return "", err
	case in.Submit:
		return s.Submit(ctx, in, done)
	case f.Element.Node.Is(desk.RoleSpinButton):
		return done + " It takes effect when the field is left; set_value does both.", nil
	}
	return done + " It has no effect until Enter is pressed; set_value does both.", nil
}

func setAndCommit(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	if err := s.Focus(ctx, e); err != nil {
		return "", err
	}
	if _, err := s.SetText(ctx, e, value); err != nil {
		return "", err
	}
	key := "Return"
	if e.Node.Is(desk.RoleSpinButton) {
		key = "Tab"
	}
	if err := s.Input.CheckFocus(ctx, e.Tree.Window); err != nil {
		return "", fmt.Errorf("%s shows the value, which was not committed: %w", e, err)
	}
	if err := s.PressKeys(ctx, key); err != nil {
		return "", err
	}
	// Only then does the field show the application's own state again.
	if err := until.Sleep(ctx, e.Traits().LateTools); err != nil {
		return "", err
	}
	if err := s.Input.CatchUp(ctx); err != nil {
		return "", err
	}
	if err := s.Input.CheckFocus(ctx, e.Tree.Window); err != nil {
		return "", fmt.Errorf("%s may not have taken the value: %w", e, err)
	}
	var now desk.Text
	taken := func() (ok bool, err error) {
		now, err = e.Text(ctx)
		return desk.Fold(now.Content) == desk.Fold(value) || sameMeasure(value, now.Content), err
	}
	err := act.Await(ctx, taken, func() error {
		return fmt.Errorf("%s did not take %s: it now shows %s", e, ui.Quote(value, ui.MaxValue), ui.Quote(now.Content, ui.MaxValue))
	})
	return now.Content, err
}

var (
	measure = regexp.MustCompile(`^\s*([-+]?\d*)(?:[.,](\d*))?\s*(\D*?)\s*$`)
	points  = map[string]float64{`"`: 72, "″": 72, "”": 72, "in": 72, "inch": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "pc": 12}
)

// sameMeasure reports whether a field shows what was typed in its own unit, and rounded to its own digits.
func sameMeasure(typed, shown string) bool {
	want, _, wantUnit, ok := parseMeasure(typed)
	got, step, unit, isMeasure := parseMeasure(shown)
	switch {
	case !ok, !isMeasure:
		return false
	case wantUnit == "", wantUnit == unit:
	case points[wantUnit] == 0, points[unit] == 0:
		return false
	default:
		want *= points[wantUnit] / points[unit]
	}
	return math.Abs(got-want) <= step*0.51
}

// parseMeasure also returns the worth of the number's last digit.
func parseMeasure(text string) (number, step float64, unit string, ok bool) {
	parts := measure.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1]+"."+parts[2], 64)
	return number, math.Pow10(-len(parts[2])), strings.ToLower(parts[3]), err == nil
}
