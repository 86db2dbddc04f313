package tutorial_test

import (
	"regexp"
	"strings"
	"testing"
)

// ids maps each ref or recording id on a page to the one that this run has in its place.
type ids map[string]string

const (
	// An id must stand for the same thing throughout a page.
	idPattern = `ref=\w+|\d{8}-\d{6}-\w+`
	// These differ from run to run, or with the machine's fonts.
	numberPattern = `0x[0-9a-f]+|pid \d+|at \d+,\d+|\[\d+,\d+,\d+,\d+\]|\d+ bytes|127\.0\.0\.1:\d+`
)

var (
	isID = regexp.MustCompile(idPattern)
	// "..." stands for any lines if it is alone on its line, and otherwise for a part of one.
	variable = regexp.MustCompile(`(?m)^\.\.\.\n|^\.\.\. | \.\.\.$|` + idPattern + `|` + numberPattern)
	// A reply may end with changes that came too late for the one before, depending on the machine's load.
	lateChange = regexp.MustCompile(`(?ms)^Since the last reply.*`)
)

func (known ids) substitute(command string) string {
	for shown, actual := range known {
		command = strings.ReplaceAll(command, shown, actual)
	}
	return command
}

// match reports whether a command printed what the page shows, and learns the ids in it.
func (known ids) match(shown, printed string) bool {
	shown = strings.TrimRight(shown, "\n") + "\n"
	printed = strings.TrimRight(lateChange.ReplaceAllString(printed+"\n", ""), "\n") + "\n"

	var pattern strings.Builder
	var shownIDs []string
	end := 0
	for _, at := range variable.FindAllStringIndex(shown, -1) {
		pattern.WriteString(regexp.QuoteMeta(shown[end:at[0]]))
		switch part := shown[at[0]:at[1]]; {
		case part == "...\n":
			pattern.WriteString(`(?:.*\n)*?`)
		case strings.Contains(part, "..."):
			pattern.WriteString(`.*`)
		case isID.MatchString(part):
			pattern.WriteString(`(` + idPattern + `)`)
			shownIDs = append(shownIDs, strings.TrimPrefix(part, "ref="))
		default:
			pattern.WriteString(`(?:` + numberPattern + `)`)
		}
		end = at[1]
	}
	m := regexp.MustCompile(`^` + pattern.String() + regexp.QuoteMeta(shown[end:]) + `$`).FindStringSubmatch(printed)
	if m == nil {
		return false
	}
	for i, id := range shownIDs {
		actual := strings.TrimPrefix(m[i+1], "ref=")
		if before, ok := known[id]; ok && before != actual {
			return false
		}
		known[id] = actual
	}
	return true
}

func TestOnlyIDsNumbersAndEllipsesMayDiffer(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"a [ref=x] at 1,2.", "a [ref=y] at 30,40.\n", true},
		{"a\n...\nd ...", "a\nb\nc\nd e\n", true},
		{"a", "b\n", false},
		{"a", "a\nb\n", false},
		{"", "a\n", false},
		{"a\n...\nd", "a\nb\n", false},
		{"Save As...", "Save As now\n", false},
		{"[ref=x] [ref=x]", "[ref=y] [ref=z]\n", false},
	} {
		if got := (ids{}).match(c.shown, c.printed); got != c.want {
			t.Errorf("%q against %q: got %v", c.shown, c.printed, got)
		}
	}
}
