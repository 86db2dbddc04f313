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

// SetValue gives the element a value, and returns what it then reads as. The value is text, true or
// false, an option's name, a number, a date or time in ISO form, or a file's path, as the element requires.
func (e *Element) SetValue(ctx context.Context, value string) (readBack string, err error) {
	if _, err := e.prepare(ctx); err != nil {
		return "", err
	}
	n := e.item.node
	switch {
	case n.isSheetCell():
		return e.setCell(ctx, value)
	case n.is(atspi.RoleDateEditor):
		return e.setDate(ctx, value)
	case e.IsFileInput():
		return e.setFile(ctx, value)
	case n.is(atspi.RoleComboBox):
		return e.chooseInCombo(ctx, value)
	case n.holdsNumber():
		return e.setNumber(ctx, value)
	case e.item.entry != nil:
		return e.setText(ctx, value, false)
	case oneOf(e.Role, "checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"),
		n.is(atspi.RoleToggleButton), e.Toolkit == GTK4 && e.Role == "button" && e.Checked:
		return e.setChecked(ctx, value)
	case e.rowCheckBox() != nil:
		return e.rowCheckBox().setChecked(ctx, value)
	case oneOf(e.Role, "list", "listbox", "table", "tree", "treegrid", "tablist", "group"):
		return e.chooseInList(ctx, value)
	}
	return "", fmt.Errorf("%s has no value to set; use click or type_text", e)
}

// setText replaces the text. With focus the field also gets the keyboard.
func (e *Element) setText(ctx context.Context, value string, focus bool) (string, error) {
	if !isEditable(e.item.entry) {
		return "", fmt.Errorf("%s is read-only", e)
	}
	value = strings.ReplaceAll(value, "\r\n", "\n")
	if strings.ContainsRune(value, 0) {
		return "", errors.New("the value holds a NUL character, which no field takes")
	}
	if !e.Multiline && strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("%s takes one line, and the value has several", e)
	}
	n, err := e.editor(ctx)
	byKeys := errors.Is(err, ErrUnsupported)
	if byKeys || err == nil && focus {
		err = e.Focus(ctx)
	}
	if err == nil && byKeys {
		err = e.retype(ctx, value)
	} else if err == nil {
		if err = e.tell(ctx, n.path, atspi.SetText(value)); err == nil {
			err = e.placeCaret(ctx, e.units(value))
		}
	}
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, effectTimeout)
	defer cancel()
	got, ok := e.AwaitText(ctx, func(t Text) bool {
		if e.Password || t.Hides(value) { // toolkits differ in how many bullets a character beyond U+FFFF gets
			count := strings.Count(t.Content, bullet)
			return count >= len([]rune(value)) && count <= len([]rune(value))+strings.Count(strings.Map(astral, value), "x")
		}
		return t.Content == value || e.item.node.web && strings.ReplaceAll(t.Content, "\u00a0", " ") == value
	})
	switch {
	case !ok && e.Password:
		return "", fmt.Errorf("%s did not take the whole value", e)
	case !ok:
		return "", fmt.Errorf("%s did not take the value: it holds %s", e, quote(got.Content, maxValue))
	}
	return got.Content, nil
}

// astral maps the characters beyond U+FFFF to x, and drops the rest.
func astral(r rune) rune {
	if r > 0xFFFF {
		return 'x'
	}
	return -1
}

// retype replaces the text of the focused field by keys.
func (e *Element) retype(ctx context.Context, value string) error {
	if value == "" {
		return e.d.hands.Press(ctx, "ctrl+a BackSpace")
	}
	if err := e.d.hands.Press(ctx, "ctrl+a"); err != nil {
		return err
	}
	return e.d.hands.Type(ctx, value)
}

// rowCheckBox is the only check box in the row that the element is, or is a cell of.
func (e *Element) rowCheckBox() *Element {
	row := e.item
	if row.role == "cell" && row.parent != nil {
		row = row.parent
	}
	var boxes []match
	for it := range row.all() {
		if row.role == "row" && it.role == "checkbox" {
			boxes = append(boxes, match{e.tree, it})
		}
	}
	if len(boxes) != 1 {
		return nil
	}
	return e.d.element(boxes[0])
}

func (e *Element) setChecked(ctx context.Context, value string) (string, error) {
	var want bool
	switch fold(value) {
	case "true", "on", "yes", "1", "checked":
		want = true
	case "false", "off", "no", "0", "unchecked":
	default:
		return "", fmt.Errorf("%s takes true or false", e)
	}
	n := e.item.node
	done := func() bool { return isChecked(n) == want && !n.states.Has(atspi.Indeterminate) }
	if !done() && !want && strings.HasSuffix(e.Role, "radio") {
		return "", fmt.Errorf("%s cannot be switched off; set another of its group to true", e)
	}
	// A box with three states may need two clicks.
	for clicks := 0; !done(); clicks++ {
		before := n.states & (atspi.Checked | atspi.Pressed | atspi.Indeterminate)
		if err := e.click(ctx); err != nil {
			return "", err
		}
		changed, err := poll(ctx, effectTimeout, func() (bool, error) {
			err := e.refresh(ctx)
			return done() || n.states&(atspi.Checked|atspi.Indeterminate) != before&^atspi.Pressed, err
		})
		if errors.Is(err, ErrStale) {
			return "", fmt.Errorf("%s was clicked and then went away, so its value could not be read back", e)
		} else if err != nil {
			return "", err
		}
		if !done() && (!changed || clicks > 0) {
			return "", fmt.Errorf("%s was clicked, and is still %t", e, isChecked(n))
		}
	}
	return strconv.FormatBool(want), nil
}

func (e *Element) setNumber(ctx context.Context, value string) (string, error) {
	n := e.item.node
	if n.is(atspi.RoleProgressBar, atspi.RoleLevelBar) {
		return "", fmt.Errorf("%s is read-only", e)
	}
	want, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(want) || math.IsInf(want, 0) {
		if e.Editable && (value == "" || !n.web) { // such as "12 pt"
			return e.setText(ctx, value, false)
		}
		return "", fmt.Errorf("%s takes a number", e)
	}
	if n.web && e.Editable {
		return e.setText(ctx, strings.TrimSpace(value), false)
	}
	var least, most, got float64
	err = e.with(ctx, func(q *atspi.Batch) error {
		atspi.Ask(q, n.path, atspi.Minimum(), func(v float64) { least = v })
		atspi.Ask(q, n.path, atspi.Maximum(), func(v float64) { most = v })
		return q.Wait()
	})
	if err != nil {
		return "", err
	}
	if least < most && (want < least || want > most) {
		return "", fmt.Errorf("%s takes a number from %g to %g", e, least, most)
	}
	// Some toolkits answer with an error although they have set it, so only the reading counts.
	if err := e.tell(ctx, n.path, atspi.SetNumber(want)); err != nil && !errors.Is(err, ErrUnsupported) {
		return "", err
	}
	ok, err := poll(ctx, effectTimeout, func() (ok bool, err error) {
		got, err = get(ctx, e, n.path, atspi.Number())
		return math.Abs(got-want) <= 1e-6*max(1, math.Abs(want)), err
	})
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take %g: it is at %g", e, want, got)
	}
	return strconv.FormatFloat(got, 'g', 7, 64), err
}
