package ui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// dateParts lists the spin buttons of a browser's date or time field, or else the field itself.
func dateParts(field *node) (parts []*node) {
	field.find(func(n *node) bool {
		if n.is(atspi.RoleSpinButton) {
			parts = append(parts, n)
		}
		return false
	})
	if parts == nil {
		return []*node{field}
	}
	return parts
}

// dateText is the field as it shows, or empty if no part is filled in.
func dateText(field *node) string {
	var text string
	filled := false
	field.find(func(n *node) bool {
		value := n.attributes["valuetext"]
		switch {
		case n.is(atspi.RoleStatic):
			text += n.name
		case !n.is(atspi.RoleSpinButton):
		case value == "" || value == "0":
			text += n.attributes["placeholder"]
		default:
			text, filled = text+value, true
		}
		return false
	})
	if !filled {
		return ""
	}
	return text
}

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

// IsDate reports whether the element is a page's field for a date or a time.
func (e *Element) IsDate() bool { return e.item.node.is(atspi.RoleDateEditor) }

// setDate types each part. Their order and names depend on the language, so they are told apart by
// their ranges.
func (e *Element) setDate(ctx context.Context, value string) (string, error) {
	kind := e.item.node.attributes["text-input-type"]
	when, iso, ok := parseDate(kind, value)
	if !ok {
		return "", fmt.Errorf("%s takes a value such as %s", e, iso)
	}
	year, week := when.ISOWeek()
	if kind != "week" {
		year = when.Year()
	}
	parts, err := e.reachDate(ctx)
	if err != nil {
		return "", err
	}
	twelves, sixties := []int{int(when.Month()), (when.Hour()+11)%12 + 1}, []int{when.Minute(), when.Second()}
	if kind == "time" {
		twelves = twelves[1:]
	}
	for _, part := range parts {
		most, err := get(ctx, e, part.path, atspi.Maximum())
		if err != nil {
			return "", err
		}
		var want int
		switch {
		case most >= 1000:
			want = year
		case most == 53:
			want = week
		case most == 31:
			want = when.Day()
		case most == 23:
			want = when.Hour()
		case most == 12 && len(twelves) > 0:
			want, twelves = twelves[0], twelves[1:]
		case most == 59 && len(sixties) > 0:
			want, sixties = sixties[0], sixties[1:]
		case most == 2:
			want = when.Hour()/12 + 1
		default:
			return "", fmt.Errorf("%s has a part that set_value does not know; use click and type_text", e)
		}
		if err := e.setDatePart(ctx, part, want, most == 2); err != nil {
			return "", err
		}
	}
	if len(sixties) == 1 && when.Second() != 0 {
		return "", fmt.Errorf("%s has no seconds, and was set without them", e)
	}
	return iso, nil
}

// focusDate gives the keyboard to the field's first part.
func (e *Element) focusDate(ctx context.Context) error {
	parts, err := e.reachDate(ctx)
	if err != nil {
		return err
	}
	return e.focusDatePart(ctx, parts[0])
}

// reachDate brings the field into view, and lists its parts.
func (e *Element) reachDate(ctx context.Context) ([]*node, error) {
	if _, err := e.Reach(ctx); err != nil {
		return nil, err
	}
	m, err := e.reread(ctx, walkOptions{offscreen: true})
	if err != nil {
		return nil, err
	}
	return dateParts(m.item.node), nil
}

func (e *Element) focusDatePart(ctx context.Context, part *node) error {
	if err := e.tell(ctx, part.path, atspi.GrabFocus()); err != nil {
		return err
	}
	ok, err := poll(ctx, effectTimeout, func() (bool, error) {
		states, err := get(ctx, e, part.path, atspi.GetStates())
		return states.Has(atspi.Focused), err
	})
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take the keyboard focus", e)
	}
	return err
}

func (e *Element) setDatePart(ctx context.Context, part *node, want int, halfOfDay bool) error {
	if err := e.focusDatePart(ctx, part); err != nil {
		return err
	}
	keys := strings.Join(strings.Split(fmt.Sprintf("%02d", want), ""), " ")
	if halfOfDay {
		keys = []string{"a", "p"}[want-1]
	}
	if err := e.d.hands.Press(ctx, keys); err != nil {
		return err
	}
	ok, err := poll(ctx, effectTimeout, func() (bool, error) {
		got, err := get(ctx, e, part.path, atspi.Number())
		return got == float64(want), err
	})
	if err == nil && !ok {
		err = fmt.Errorf("%s did not take %d for %s", e, want, quote(part.name, maxName))
	}
	return err
}
