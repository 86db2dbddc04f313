package act

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// SetValue gives an element a value, and returns what it then reads as. The value is text, true or
// false, an option's name, a number, or what the element's driver takes.
func (s *Session) SetValue(ctx context.Context, e *Element, value string) (readBack string, err error) {
	if err := s.prepare(ctx, e); err != nil {
		return "", notReady(ctx, err)
	}
	readBack, err = s.setByKind(ctx, e, value)
	switch {
	case errors.Is(err, desk.ErrOutcomeUnknown):
	case errors.Is(err, desk.ErrStale):
		err = fmt.Errorf("%s went away, or behind a dialog, before it could be read back. The value may have arrived: look before you repeat it", e)
	case errors.Is(err, desk.ErrNotResponding):
		err = fmt.Errorf("%w. The value may have arrived: look before you repeat it", err)
	}
	return readBack, err
}

func (s *Session) setByKind(ctx context.Context, e *Element, value string) (string, error) {
	if set := s.driverOf(e).SetValue; set != nil {
		return set(ctx, s, e, value)
	}
	switch n := e.Node; {
	case n.Is(desk.RoleComboBox):
		return s.chooseInCombo(ctx, e, value)
	case n.HoldsNumber():
		return s.setNumber(ctx, e, value)
	case e.Entry != nil:
		return s.SetText(ctx, e, value)
	case isToggle(e):
		return s.setChecked(ctx, e, value)
	}
	if box := RowCheckBox(e.Item); box != nil {
		return s.setChecked(ctx, s.Reader.Element(box), value)
	}
	if e.Is("list", "listbox", "table", "tree", "treegrid", "tablist", "group") {
		return s.chooseInList(ctx, e, value)
	}
	return "", NoValue(e)
}

// UnverifiedError is SetValue's answer for a value that was set, and cannot be read back in full.
type UnverifiedError struct{ Reads, Why string }

func (e *UnverifiedError) Error() string {
	if e.Reads == "" {
		return "not verified, as " + e.Why
	}
	return fmt.Sprintf("it reads %s, but that is not verified, as %s", ui.Excerpt(e.Reads, 0), e.Why)
}

// SetAndSay is SetValue with a sentence on it.
func (s *Session) SetAndSay(ctx context.Context, e *Element, value string) (string, error) {
	if e.Traits().FromPixels {
		return s.setInPixels(ctx, e, value)
	}
	now, err := s.SetValue(ctx, e, value)
	if doubt, ok := errors.AsType[*UnverifiedError](err); ok {
		return fmt.Sprintf("Set %s; %s.", e, doubt), nil
	}
	if err != nil {
		return "", err
	}
	if e.Password {
		return fmt.Sprintf("Set %s; verified by its length.", e), nil
	}
	if s.mayAwaitEnter(ctx, e) {
		return fmt.Sprintf("Set %s; %s.", e, &UnverifiedError{now, "a field in a bar or a cell often counts only at Enter; for that, use type_text with replace and submit"}), nil
	}
	return fmt.Sprintf("Set %s; verified, it reads %s.", e, ui.Excerpt(now, 0)), nil
}

// mayAwaitEnter reports a line of text in a toolbar, a title bar or a cell, where no button confirms it.
func (s *Session) mayAwaitEnter(ctx context.Context, e *Element) bool {
	const titleBar = 60 // pixels
	n, w := e.Node, e.Tree.Window
	if e.Entry == nil || e.IsMultiline() || e.Traits().Scripted || e.Traits().CommitsByKey || s.driverOf(e).SetValue != nil {
		return false
	}
	if n.Closest(desk.RoleToolBar) != nil || editsCell(n) && n.Closest(desk.RoleList) == nil {
		return true
	}
	drawsItsTitle := w.Bounds.Min.Y == w.Content.Min.Y
	return drawsItsTitle && e.Refresh(ctx) == nil && !n.Box.Empty() && n.Box.Max.Y <= w.Content.Min.Y+titleBar
}

// NoValue is the error for an element that SetValue cannot set.
func NoValue(e *Element) error {
	return fmt.Errorf("%s has no value to set; use click or type_text", e)
}

func isToggle(e *Element) bool {
	if e.Is("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio") || e.Node.Is(desk.RoleToggleButton) {
		return true
	}
	return e.Traits().TogglesAreButtons && e.Role == "button" && e.Node.IsChecked()
}

// RowCheckBox is the only check box in the row that an item is, or is a cell of; or nil.
func RowCheckBox(row *ui.Item) *ui.Item {
	if row.Role == "cell" && row.Parent != nil {
		row = row.Parent
	}
	if row.Role != "row" {
		return nil
	}
	boxes := ui.Filter(slices.Collect(row.All()), func(it *ui.Item) bool { return it.Role == "checkbox" })
	if len(boxes) != 1 {
		return nil
	}
	return boxes[0]
}

const silentToggle = "a check box in a popover may not tell whether it is ticked"

func (s *Session) setChecked(ctx context.Context, e *Element, value string) (string, error) {
	var want bool
	switch desk.Fold(value) {
	case "true", "on", "yes", "1", "checked":
		want = true
	case "false", "off", "no", "0", "unchecked":
	default:
		return "", fmt.Errorf("%s takes true or false", e)
	}
	n := e.Node
	mark := func() desk.States { return n.States & (desk.Checked | desk.Indeterminate) }
	done := func() bool { return n.IsChecked() == want && !n.States.Has(desk.Indeterminate) }
	if !done() && !want && e.Is("radio", "menuitemradio") {
		return "", fmt.Errorf("%s cannot be switched off; set another of its group to true", e)
	}
	isSilent := n.Traits.SilentPopoverToggles && n.IsInPopover() && !n.IsChecked()
	if isSilent && done() {
		return "", Unverified(silentToggle + ": it was not clicked; take a screenshot, and click it if it is ticked")
	}
	if done() {
		return strconv.FormatBool(want), nil
	}
	name, _ := e.Controls().Name(ctx, n)
	// A box with three states may need two clicks.
	for clicks := 0; !done(); clicks++ {
		before := mark()
		if err := s.Click(ctx, e); err != nil {
			return "", err
		}
		changed, err := until.True(ctx, EffectTimeout, func() (bool, error) {
			err := e.RefreshShown(ctx)
			return done() || mark() != before || isSilent, err
		})
		switch {
		case errors.Is(err, desk.ErrNotResponding):
			return "", desk.OutcomeUnknown(err)
		case err != nil:
			return "", err
		case done():
		case isSilent:
			return "", Unverified(silentToggle + ": it was clicked once, which unticks it if it was ticked; take a screenshot")
		case !changed, clicks > 0:
			return "", fmt.Errorf("%s was clicked, and is still %t", e, n.IsChecked())
		}
	}
	err := Confirm(ctx, e, func() (string, bool, error) {
		err := e.RefreshShown(ctx)
		return strconv.FormatBool(n.IsChecked()), done(), err
	})
	if err != nil {
		return "", err
	}
	return strconv.FormatBool(want), checkSameMeaning(ctx, e, name, want)
}

// checkSameMeaning doubts a toggle that a click has renamed: "Read-write" may be ticked to mean "Read-only".
// A page's names are exempt, since many only spell out the state for a screen reader.
func checkSameMeaning(ctx context.Context, e *Element, name string, checked bool) error {
	if e.Traits().Scripted {
		return nil
	}
	if now, err := e.Controls().Name(ctx, e.Node); err == nil && name != "" && now != name {
		return &UnverifiedError{strconv.FormatBool(checked), "it is now called " + ui.Quote(now, ui.MaxName) + ", so that may mean the opposite"}
	}
	return nil
}

func (s *Session) setNumber(ctx context.Context, e *Element, value string) (string, error) {
	if e.Node.Is(desk.RoleProgressBar, desk.RoleLevelBar) {
		return "", fmt.Errorf("%s is read-only", e)
	}
	want, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	isNumber := err == nil && !math.IsNaN(want) && !math.IsInf(want, 0)
	asText := e.Traits().NumbersAreText
	switch {
	case isNumber && e.IsEditable() && asText:
		return s.SetText(ctx, e, strings.TrimSpace(value))
	case isNumber:
		return s.moveTo(ctx, e, want)
	case e.IsEditable() && (value == "" || !asText): // such as "12 pt"
		return s.SetText(ctx, e, value)
	}
	return "", fmt.Errorf("%s takes a number", e)
}

// CheckRange refuses a number that an element does not take.
func CheckRange(ctx context.Context, e *Element, want float64) error {
	least, most, err := e.Controls().Range(ctx, e.Node)
	if hasRange := least < most; err == nil && hasRange && (want < least || want > most) {
		return fmt.Errorf("%s takes a number from %g to %g", e, least, most)
	}
	return e.Explain(err)
}

// moveTo sets the number of a slider or the like.
func (s *Session) moveTo(ctx context.Context, e *Element, want float64) (string, error) {
	if err := CheckRange(ctx, e, want); err != nil {
		return "", err
	}
	set := func() error { // some toolkits answer with an error although they have set it, so only the reading counts
		if err := e.Controls().SetNumber(ctx, e.Node, want); !errors.Is(err, desk.ErrUnsupported) {
			return e.Explain(err)
		}
		return nil
	}
	var got float64
	arrived := func() (ok bool, err error) {
		got, err = e.Controls().Number(ctx, e.Node)
		return math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)), e.Explain(err)
	}
	if err := s.setBesideLine(ctx, e, set, arrived); err != nil {
		return "", err
	}
	err := Await(ctx, arrived, func() error { return fmt.Errorf("%s did not take %g: it is at %g", e, want, got) })
	return strconv.FormatFloat(got, 'g', 7, 64), err
}
