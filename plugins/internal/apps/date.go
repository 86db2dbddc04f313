package apps

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// dateDriver sets a page's field for a date or a time, which is a row of spin buttons.
func dateDriver() act.Driver {
	return act.Driver{
		Handles: isDate, TakesText: true, Focus: focusDate, SetValue: setDate,
		// As keys, an ISO date would go to the wrong parts of its field.
		WantsTyping: func(_ *act.Session, f *act.Field, in act.Typing) bool {
			inDate := f.Element != nil && isDate(f.Element)
			return inDate && in.Text != "" && !dateKeys.MatchString(in.Text)
		},
		Type: typeAsValue,
	}
}

func isDate(e *act.Element) bool { return e.Node.Is(desk.RoleDateEditor) }

// dateKeys is a date or a time as a person types it, in the order that the field shows.
var dateKeys = regexp.MustCompile(`^([0-9/.]+|[0-9]+ ?[aApP][mM]?)([\t\n](?s:.*))?$`)

// dateLayouts gives the ISO forms that a kind of field takes.
func dateLayouts(kind string) []string {
	switch kind {
	case "time":
		return []string{"15:04", time.TimeOnly}
	case "month":
		return []string{"2006-01"}
	case "datetime-local":
		return []string{"2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateTime}
	}
	return []string{time.DateOnly}
}

// parseDate returns the moment that a value names, and its ISO form; else an example.
func parseDate(kind, value string) (when time.Time, iso string, ok bool) {
	value = strings.TrimSpace(value)
	if kind == "week" {
		var year, week int
		_, _ = fmt.Sscanf(value, "%d-W%d", &year, &week) // the comparison below tells
		when = time.Date(year, 1, 4+7*(week-1), 0, 0, 0, 0, time.UTC)
		if year, week = when.ISOWeek(); fmt.Sprintf("%04d-W%02d", year, week) == value {
			return when, value, true
		}
		return when, "2030-W52", false
	}
	layouts := dateLayouts(kind)
	for _, layout := range layouts {
		if when, err := time.Parse(layout, value); err == nil {
			return when, value, true
		}
	}
	return when, time.Date(2030, 12, 31, 23, 59, 0, 0, time.UTC).Format(layouts[0]), false
}

// halvesOfDay is the greatest value of the part that shows AM or PM.
const halvesOfDay = 2

// partValues hands out the numbers for a field's parts. The parts' order and names depend on the
// language, so they are told apart by their greatest values.
type partValues struct {
	when             time.Time
	year, week       int
	twelves, sixties []int // still to be handed out: month and hour; minute and second
}

func newPartValues(kind string, when time.Time) *partValues {
	v := &partValues{when: when, twelves: []int{int(when.Month()), (when.Hour()+11)%12 + 1}, sixties: []int{when.Minute(), when.Second()}}
	if v.year, v.week = when.ISOWeek(); kind != "week" {
		v.year = when.Year()
	}
	if kind == "time" {
		v.twelves = v.twelves[1:]
	}
	return v
}

func (v *partValues) next(most float64) (value int, ok bool) {
	switch {
	case most >= 1000:
		value = v.year
	case most == 53:
		value = v.week
	case most >= 28 && most <= 31:
		value = v.when.Day()
	case most == 23:
		value = v.when.Hour()
	case most == 12 && len(v.twelves) > 0:
		value, v.twelves = v.twelves[0], v.twelves[1:]
	case most == 59 && len(v.sixties) > 0:
		value, v.sixties = v.sixties[0], v.sixties[1:]
	case most == halvesOfDay:
		value = v.when.Hour()/12 + 1
	default:
		return 0, false
	}
	return value, true
}

// mostByName is the greatest value of a part that does not tell it.
func mostByName(part *desk.Node, parts []*desk.Node) float64 {
	name := strings.ToLower(part.Name)
	if name == "hours" && slices.ContainsFunc(parts, func(n *desk.Node) bool { return n.Name == "AM/PM" }) {
		return 12
	}
	return map[string]float64{"year": 9999, "month": 12, "day": 31, "hours": 23, "minutes": 59, "seconds": 59, "am/pm": halvesOfDay}[name]
}

// setDate types each part.
func setDate(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	kind := e.Node.Attributes["text-input-type"]
	when, iso, ok := parseDate(kind, value)
	if !ok {
		return "", fmt.Errorf("%s takes a value such as %s", e, iso)
	}
	parts, err := reachDate(ctx, s, e)
	if err != nil {
		return "", err
	}
	values := newPartValues(kind, when)
	for _, part := range parts {
		_, most, err := e.Controls().Range(ctx, part)
		if err != nil {
			return "", e.Explain(err)
		}
		if most == 0 {
			most = mostByName(part, parts)
		}
		want, ok := values.next(most)
		if !ok {
			return "", fmt.Errorf("%s has a part that set_value does not know; use click and type_text", e)
		}
		if err := setDatePart(ctx, s, e, part, want, most == halvesOfDay); err != nil {
			return "", err
		}
	}
	if len(values.sixties) == 1 && when.Second() != 0 {
		return "", fmt.Errorf("%s has no seconds, and was set without them", e)
	}
	return iso, confirmDate(ctx, e)
}

// confirmDate leaves the field, and checks that it still shows what it has taken.
func confirmDate(ctx context.Context, e *act.Element) error {
	taken, err := e.Reread(ctx, desk.ReadOptions{})
	if err != nil {
		return err
	}
	if err := act.Leave(ctx, e); err != nil {
		return err
	}
	return act.Confirm(ctx, e, func() (string, bool, error) {
		now, err := e.Reread(ctx, desk.ReadOptions{})
		if err != nil {
			return "", false, err
		}
		return now.Value, now.Value == taken.Value, nil
	})
}

// focusDate gives the keyboard to the field's first part.
func focusDate(ctx context.Context, s *act.Session, e *act.Element) error {
	parts, err := reachDate(ctx, s, e)
	if err != nil {
		return err
	}
	return focusDatePart(ctx, e, parts[0])
}

// reachDate brings the field into view, and lists its spin buttons, or else the field itself.
func reachDate(ctx context.Context, s *act.Session, e *act.Element) (parts []*desk.Node, err error) {
	if _, err := s.Reach(ctx, e); err != nil {
		return nil, err
	}
	field, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true})
	if err != nil {
		return nil, err
	}
	for n := range field.Node.All() {
		if n.Is(desk.RoleSpinButton) {
			parts = append(parts, n)
		}
	}
	if parts == nil {
		parts = append(parts, field.Node)
	}
	return parts, nil
}

func focusDatePart(ctx context.Context, e *act.Element, part *desk.Node) error {
	if err := e.Controls().Focus(ctx, part); err != nil {
		return e.Explain(err)
	}
	hasFocus := func() (bool, error) {
		err := e.Controls().Refresh(ctx, part)
		return part.States.Has(desk.Focused), e.Explain(err)
	}
	return act.Await(ctx, hasFocus, func() error { return fmt.Errorf("%s did not take the keyboard focus", e) })
}

func setDatePart(ctx context.Context, s *act.Session, e *act.Element, part *desk.Node, want int, halfOfDay bool) error {
	if err := focusDatePart(ctx, e, part); err != nil {
		return err
	}
	keys := strings.Join(strings.Split(fmt.Sprintf("%02d", want), ""), " ")
	if halfOfDay {
		keys = []string{"a", "p"}[want-1]
	}
	if err := s.PressKeys(ctx, keys); err != nil {
		return err
	}
	taken := func() (bool, error) {
		got, err := e.Controls().Number(ctx, part)
		if got == float64(want) {
			return true, nil
		}
		if text, err := e.Controls().Text(ctx, part, false); err == nil { // not every browser tells the number
			return strings.EqualFold(text.Content, keys+"m") || text.Content == fmt.Sprintf("%02d", want) || text.Content == fmt.Sprintf("%04d", want), nil
		}
		return false, e.Explain(err)
	}
	return act.Await(ctx, taken, func() error {
		return fmt.Errorf("%s did not take %d for %s", e, want, ui.Quote(part.Name, ui.MaxName))
	})
}
