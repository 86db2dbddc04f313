package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// usualLag is how long a field that is wrong must stay the same to be believed.
const usualLag = 2 * time.Second

func lagOf(f *Field) time.Duration {
	if f.Element.Entry.IsProxy() {
		return usualLag / 2 // it may never tell
	}
	return cmp.Or(f.traits().Lag, usualLag)
}

// awaitText reads an element's text until ok is true, or until the text has stopped changing for about lag.
func awaitText(ctx context.Context, e *Element, lag time.Duration, ok func(desk.Text) bool) (last desk.Text, accepted bool) {
	const maxRounds = 8 // a field may never stop changing
	for round := range maxRounds {
		before := last.Content
		limited, cancel := context.WithTimeout(ctx, lag/2)
		accepted, _ = until.True(limited, lag, func() (bool, error) {
			t, err := e.Text(limited)
			if errors.Is(err, desk.ErrNotResponding) {
				return false, nil
			}
			if err != nil {
				return false, err
			}
			last = t
			return ok(t), nil
		})
		cancel()
		atRest := round > 0 && last.Content == before
		if accepted || atRest || ctx.Err() != nil {
			break
		}
	}
	return last, accepted
}

// An expectation is that a field holds what it held, with typed in place of its selection.
type expectation struct {
	field  *Field
	typed  string
	strict bool // no outcome but exact or rightLength ends the wait, and line breaks must be exact
}

// An outcome is how a field's text compares with an expectation.
type outcome int

const (
	different outcome = iota
	exact
	exactButForLineBreaks
	reshaped    // it has reformatted the text
	completed   // it has the text, and a selected completion after it
	richText    // it holds other elements, whose text is not told
	rightLength // it is masked
	wrongLength
)

// isTaken reports whether the field holds all that was typed, and nothing else.
func (o outcome) isTaken() bool { return o == exact || o == reshaped || o == rightLength }

// errHiddenText is the verdict on a desk.Node.IsProxy that does not tell.
var errHiddenText = Unverified("the editor draws its text itself; take a screenshot")

func (x expectation) text() string {
	head, tail := x.field.Around()
	return head + x.typed + tail
}

func (x expectation) judge(now desk.Text) outcome {
	f, want := x.field, x.text()
	head, tail := f.Around()
	changed := now != f.Text
	loose := changed && f.traits().LooseText && !x.strict
	withoutBreaks := strings.NewReplacer("\n", "").Replace // a rich editor's empty paragraphs are not in its text
	nowHead, nowTail := around(now)
	switch {
	case f.Element.Password, changed && showsBullets(now, x.typed):
		return x.judgeLength(now)
	case now.Content == want:
		return exact
	case x.strict && f.traits().RichText && (plainSpaces(now.Content) == want || plainSpaces(now.Content) == want+"\n"):
		return exact
	case loose && looselySame(head, x.typed, tail, now.Content):
		return exact
	case loose && looselySame(withoutBreaks(head), withoutBreaks(x.typed), withoutBreaks(tail), withoutBreaks(now.Content)):
		return exactButForLineBreaks
	case x.typed != "" && now.SelStart != now.SelEnd && nowHead+nowTail == want:
		return completed
	case changed && !f.Element.IsMultiline() && SameMeaning(want, now.Content):
		return reshaped
	case f.Element.Node.HoldsNumber() && head+tail == "" && keepsAffixes(f.Text.Content, x.typed, now.Content):
		return reshaped
	case strings.Contains(now.Content, desk.Embedded) && !strings.Contains(want, desk.Embedded):
		return richText
	case showsBullets(now, x.typed): // as it did before
		return x.judgeLength(now)
	}
	return different
}

// judgeLength allows for toolkits that give a character beyond U+FFFF two bullets.
func (x expectation) judgeLength(now desk.Text) outcome {
	head, tail := x.field.Around()
	added := utf8.RuneCountInString(now.Content) - utf8.RuneCountInString(head+tail)
	if added == utf8.RuneCountInString(x.typed) || added == len(utf16.Encode([]rune(x.typed))) {
		return rightLength
	}
	return wrongLength
}

// showsBullets reports whether a field masks typed, as a page may have any field do.
func showsBullets(t desk.Text, typed string) bool {
	allBullets := func(s string) bool { return strings.Trim(s, desk.Bullet) == "" }
	return t.Content != "" && allBullets(t.Content) && !allBullets(typed)
}

// readBack waits for a field to meet an expectation, and returns its last reading.
func (s *Session) readBack(ctx context.Context, x expectation) (desk.Text, outcome) {
	lag := lagOf(x.field)
	if x.strict && !x.field.Element.Entry.IsProxy() {
		lag = max(lag, EffectTimeout)
	}
	var last string
	changedAt := time.Now()
	now, _ := awaitText(ctx, x.field.Element, lag, func(t desk.Text) bool {
		if t.Content != last {
			last, changedAt = t.Content, time.Now()
		}
		switch x.judge(t) {
		case exact, reshaped:
			return true
		case rightLength: // bullets that were there before prove nothing yet
			return x.field.Element.Password || t != x.field.Text
		case different, wrongLength:
			isPart := t.Content != "" && t.Content != x.typed && strings.HasPrefix(x.typed, t.Content)
			isAtRest := time.Since(changedAt) > restTime // before that, the other keys are likely on their way
			return isPart && isAtRest && spreadOver(ctx, x.field.Element, x.typed) != ""
		}
		return !x.strict
	})
	result := x.judge(now)
	if result == rightLength || result == wrongLength {
		s.notePassword(ctx)
	}
	return now, result
}

// Verify checks that f holds what it held, with typed in place of its selection, and says
// how sure that is. A field that holds something else is an error.
func (s *Session) Verify(ctx context.Context, f *Field, typed string) (verdict string, err error) {
	switch {
	case !f.Readable:
		return "not verified, as no text can be read back there", nil
	case spansFields(f, typed):
		return "not verified, as it spans paragraphs or cells", nil
	}
	want := expectation{field: f, typed: typed}
	now, result := s.readBack(ctx, want)
	if result == different {
		if parts := spreadOver(ctx, f.Element, typed); parts != "" {
			return "verified: it is spread over this field and the next, which read " + parts, nil
		}
	}
	if result != exact && result != rightLength {
		// The last reading may be old, or may have failed.
		if now, err = f.Element.Text(ctx); errors.Is(err, desk.ErrStale) {
			return "not verified, as the field is gone", nil
		}
		if errors.Is(err, desk.ErrNotResponding) {
			return "", desk.OutcomeUnknown(err)
		}
		if err = errors.Join(ctx.Err(), err); err != nil {
			return "", fmt.Errorf("the text was sent to %s, and could not be read back: %w", f, err)
		}
		result = want.judge(now)
	}
	return want.verdict(now, result)
}

func (x expectation) verdict(now desk.Text, result outcome) (string, error) {
	f, want := x.field, x.text()
	switch {
	case result == exact && f.Element.OffersChoices():
		return "verified by reading it back; no option is chosen by that: click one, or use set_value", nil
	case result == reshaped:
		return "verified by reading it back; the field has reformatted it, and reads " + ui.Excerpt(now.Content, 0), nil
	case result == exact:
		return "verified by reading it back", nil
	case result == rightLength:
		return "verified by its length, as it is a password", nil
	case result == wrongLength && now.Content == "" && !f.traits().ShowsPasswordLength:
		return "not verified, as the field hides even its length", nil
	case result == wrongLength:
		return "", fmt.Errorf("%s does not hold what was typed: it has %s in place of %d; type again with replace",
			f, ui.Characters(now.Content), utf8.RuneCountInString(want))
	case result == exactButForLineBreaks:
		return "verified by reading it back, but for the line breaks, which the page does not show as typed", nil
	case result == completed:
		return "verified by reading it back; the field offers a completion, which is selected", nil
	case now.Content == "" && strings.HasSuffix(x.typed, "\n"):
		return "not verified, as the field is empty again: the last line break may have sent it", nil
	case f.Element.Entry.IsProxy():
		return errHiddenText.Error(), nil
	case strings.Contains(now.Content, desk.Embedded):
		return "not verified, as the field holds rich text", nil
	}
	got, wanted := []rune(now.Content), []rune(want)
	at := 0
	for at < min(len(got), len(wanted)) && got[at] == wanted[at] {
		at++
	}
	return "", fmt.Errorf("%s does not hold what was typed: it reads %s (%s) in place of %s (%d). "+
		"It may limit, reformat or complete its input; if that is not what you want, type again with replace, or with another method",
		f, ui.Excerpt(now.Content, at), ui.Characters(now.Content), ui.Excerpt(want, at), len(wanted))
}

func plainSpaces(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") }

// looselySame allows for what desk.Traits.LooseText gets wrong. It adds or drops the line break that keeps
// a last empty line open, shows the no-break spaces of rich editors, and does not know the caret in those.
func looselySame(head, typed, tail, now string) bool {
	old, want := plainSpaces(head+tail), plainSpaces(head+typed+tail)
	switch now = plainSpaces(now); {
	case now == want, now == want+"\n":
		return true
	case now+"\n" == want && now != "" && now != old:
		return true
	}
	return inserted(old, plainSpaces(typed), now)
}

// inserted reports whether now is old with typed put in at some place.
func inserted(old, typed, now string) bool {
	if len(now) != len(old)+len(typed) {
		return false
	}
	at := 0
	for at < len(old) && old[at] == now[at] {
		at++
	}
	for ; at >= 0 && now[at+len(typed):] == old[at:]; at-- {
		if strings.HasPrefix(now[at:], typed) {
			return true
		}
	}
	return false
}

// around returns the text before and after the selection or the caret.
func around(t desk.Text) (head, tail string) {
	runes := []rune(t.Content)
	start, end := min(t.SelStart, t.SelEnd), max(t.SelStart, t.SelEnd)
	if start == end {
		start, end = t.Caret, t.Caret
	}
	if start < 0 {
		return t.Content, ""
	}
	return string(runes[:min(start, len(runes))]), string(runes[min(end, len(runes)):])
}
