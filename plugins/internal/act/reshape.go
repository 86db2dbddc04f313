package act

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// separators may come and go when a field formats its text.
const separators = " \u00a0-/.,:()_"

var (
	plainNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	firstNumber = regexp.MustCompile(`-?\d+([.,]\d+)*`)
	// shownNumber has a currency or a unit, and groups of three.
	shownNumber = regexp.MustCompile(`^(-?)[^\d.()+/_-]{0,4}(-?)((?:\d{1,3}(?:[,' \x{a0}\x{202f}]\d{3})+|\d+)(?:\.\d+)?)[^\d./_]{0,6}$`)
	dialCode    = regexp.MustCompile(`^\+\d{1,3}[ (-]`)
	dateLayouts = []string{time.DateOnly, "1/2/2006", "2/1/2006", "2.1.2006", "1/2/06", "2/1/06", "2.1.06", "2006/1/2", "Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006"}
)

// SameMeaning reports whether shown is typed in another shape: masked, grouped, in another case or date order.
// It is not if characters were dropped, or if it is another number.
func SameMeaning(typed, shown string) bool {
	if plainNumber.MatchString(typed) {
		want, _ := strconv.ParseFloat(typed, 64)
		if parts := shownNumber.FindStringSubmatch(shown); parts != nil {
			digits := strings.Map(keepIf(func(r rune) bool { return r == '.' || unicode.IsDigit(r) }), parts[3])
			got, _ := strconv.ParseFloat(parts[1]+parts[2]+digits, 64)
			const exactDigits = 15
			return got == want && (len(typed) <= exactDigits && !hasLeadingZero(typed) || digits == typed)
		}
		if strings.ContainsAny(typed, "-.") {
			return false
		}
	}
	if when, err := time.Parse(time.DateOnly, typed); err == nil {
		return slices.ContainsFunc(dateLayouts, func(layout string) bool {
			got, err := time.Parse(layout, shown)
			return err == nil && got.Equal(when)
		})
	}
	want := withoutSeparators(typed)
	return want != "" && (want == withoutSeparators(shown) || want == withoutSeparators(dialCode.ReplaceAllString(shown, "")))
}

// keepsAffixes reports whether shown is old with typed in place of its first number, as a spin button has it in "3 / 4".
func keepsAffixes(old, typed, shown string) bool {
	at := firstNumber.FindStringIndex(old)
	return at != nil && plainNumber.MatchString(typed) && shown == old[:at[0]]+typed+old[at[1]:]
}

// hasLeadingZero tells a code from a number.
func hasLeadingZero(s string) bool { return len(s) > 1 && s[0] == '0' && s[1] != '.' }

func withoutSeparators(s string) string {
	return strings.Map(keepIf(func(r rune) bool { return !strings.ContainsRune(separators, r) }), strings.ToLower(s))
}

func keepIf(keep func(rune) bool) func(rune) rune {
	return func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}
}

// spreadOver returns what a field and those after it hold, if together that is the text, as with a code
// that has a box for each digit. Otherwise it returns "".
func spreadOver(ctx context.Context, e *Element, text string) string {
	now, err := e.Reread(ctx, desk.ReadOptions{NoCells: true})
	if err != nil {
		return ""
	}
	fields := ui.Filter(ui.Items(now.Tree), func(it *ui.Item) bool { return it.Entry != nil })
	rest := withoutSeparators(text)
	var parts []string
	for _, field := range fields[max(0, slices.Index(fields, now)):] {
		var ok bool
		if rest, ok = strings.CutPrefix(rest, withoutSeparators(field.Value)); !ok || field.Value == "" {
			break
		}
		if parts = append(parts, ui.Quote(field.Value, ui.MaxName)); rest == "" && len(parts) > 1 {
			return strings.Join(parts, ", ")
		}
	}
	return ""
}
