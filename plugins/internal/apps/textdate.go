package apps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// textDateDriver sets a spin button that shows a date or a time as one text, in a format of its own.
// Such a field keeps only a text that is valid in that format.
func textDateDriver() act.Driver {
	return act.Driver{
		Handles: isTextDate, SetValue: setTextDate,
		WantsTyping: func(_ *act.Session, f *act.Field, in act.Typing) bool {
			_, _, isISO := parseISO(in.Text)
			return isISO && f.Element != nil && isTextDate(f.Element)
		},
		Type: typeAsValue,
	}
}

func isTextDate(e *act.Element) bool {
	return e.Node.Is(desk.RoleSpinButton) && e.Traits().DatesAreText && len(layoutsOf(e.Value)) > 0
}

// parseISO also returns the kind of field that the value is meant for.
func parseISO(value string) (when time.Time, kind string, ok bool) {
	for _, kind := range []string{"date", "time", "datetime-local"} {
		if when, _, ok := parseDate(kind, value); ok {
			return when, kind, true
		}
	}
	return when, "", false
}

// kindOf is the kind of field that shows a layout.
func kindOf(layout string) string {
	sample := time.Date(2030, 12, 31, 23, 59, 0, 0, time.UTC)
	kept, _ := time.Parse(layout, sample.Format(layout))
	switch hasDay, hasTime := kept.Day() == sample.Day(), kept.Minute() == sample.Minute(); {
	case hasDay && hasTime:
		return "datetime-local"
	case hasTime:
		return "time"
	}
	return "date"
}

func setTextDate(ctx context.Context, s *act.Session, e *act.Element, value string) (shown string, err error) {
	f := dateField{s, e}
	when, kind, isISO := parseISO(value)
	layouts := layoutsOf(e.Value)
	layout := ""
	switch wanted := kindOf(layouts[0]); {
	case !isISO: // but as the field shows it
		if shown, err = f.enter(ctx, value); !strings.EqualFold(shown, value) {
			shown = ""
		}
	case kind != wanted:
		_, example, _ := parseDate(wanted, "")
		return "", fmt.Errorf("%s takes a value such as %s", e, example)
	case when.Second() != 0 && !strings.Contains(layouts[0], ":05"):
		return "", fmt.Errorf("%s has no seconds", e)
	default:
		if layout, err = f.findLayout(ctx, layouts); err == nil {
			shown, err = f.offer(ctx, layout, when)
		}
	}
	switch {
	case err != nil:
		return "", err
	case shown == "":
		if shown, err = f.enter(ctx, e.Value); err != nil { // as it was before
			return "", err
		}
		return "", fmt.Errorf("%s did not take the value, which may be out of its range: it shows %s", e, ui.Quote(shown, ui.MaxValue))
	case strings.Contains(layout, "06") && !strings.Contains(layout, "2006"):
		return "", &act.UnverifiedError{Reads: shown, Why: "the field does not show its century, and keeps the one that it had"}
	}
	return shown, nil
}

type dateField struct {
	session *act.Session
	*act.Element
}

// findLayout tells layouts apart by offering the field, in each, a date that is valid in no other.
func (f dateField) findLayout(ctx context.Context, layouts []string) (string, error) {
	if len(layouts) == 1 {
		return layouts[0], nil
	}
	for _, layout := range layouts {
		now, _ := time.Parse(layout, f.Value)
		// The date nearest to the present one is the likeliest to be in the field's range.
		probe := time.Date(now.Year(), now.Month(), 28, now.Hour(), now.Minute(), 0, 0, time.UTC)
		fitsAnother := func(other string) bool {
			_, err := time.Parse(other, probe.Format(layout))
			return other != layout && err == nil
		}
		if slices.ContainsFunc(layouts, fitsAnother) {
			probe = probe.AddDate(45-now.Year()%100, 0, 0) // a year that can be no day
		}
		if shown, err := f.offer(ctx, layout, probe); shown != "" || err != nil {
			return layout, err
		}
	}
	return "", fmt.Errorf("%s does not tell which part of %s is the day; give the value as the field would show it", f, ui.Quote(f.Value, ui.MaxValue))
}

// offer returns what the field shows if it has taken the moment in that layout, and else nothing.
func (f dateField) offer(ctx context.Context, layout string, when time.Time) (string, error) {
	var texts []string
	for _, variant := range variantsOf(layout) {
		texts = append(texts, when.Format(variant))
	}
	for i, text := range texts {
		if slices.Index(texts, text) < i {
			continue
		}
		if shown, err := f.enter(ctx, text); err != nil || slices.Contains(texts, shown) {
			return shown, err
		}
	}
	return "", nil
}

// enter sets the text and reads it back once the field is left. Until then it shows even a date that it will not keep.
func (f dateField) enter(ctx context.Context, text string) (shown string, err error) {
	if err := f.session.Focus(ctx, f.Element); err != nil {
		return "", err
	}
	if err := f.Controls().SetText(ctx, f.Entry, text); err != nil {
		return "", f.Explain(err)
	}
	const mostParts = 8 // Tab stops at each
	for tabs := 0; tabs < mostParts && f.IsFocused(); tabs++ {
		if err := errors.Join(f.session.PressKeys(ctx, "Tab"), f.Refresh(ctx)); err != nil {
			return "", err
		}
	}
	now, err := f.Text(ctx)
	return now.Content, err
}
