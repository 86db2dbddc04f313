package desk

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseTakesNamesAsPeopleWriteThem(t *testing.T) {
	for keys, want := range map[string][]Chord{
		"enter RETURN Control+a": {{Return}, {Return}, {Ctrl, 'a'}},
		"ctrl+A":                 {{Ctrl, 'a'}},
		"A":                      {{'A'}},
		"Ctrl + Shift + T":       {{Ctrl, Shift, 't'}},
		"ctrl-shift-t":           {{Ctrl, Shift, 't'}},
		"ctrl++ ctrl+- ctrl--":   {{Ctrl, '+'}, {Ctrl, '-'}, {Ctrl, '-'}},
		"1 + 2":                  {{'1'}, {'+'}, {'2'}},
		"Page_Down pagedown":     {{0xff56}, {0xff56}},
		"alt+F4 f12 KP_7":        {{Alt, 0xffc1}, {0xffc9}, {0xffb7}},
		"é 日":                    {{0xe9}, {0x010065e5}},
		" ":                      {{' '}},
	} {
		got, err := ParseKeys(keys)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("ParseKeys(%q): %v\n%s", keys, err, diff)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for keys, want := range map[string]string{
		"enter Retrun": `did you mean "Return"`,
		"crtl+s":       `did you mean "ctrl"`,
		"ctrl+":        "lacks a key",
		"F99":          "no key is named",
		"zzzzzzzz":     "use a single character",
		"":             "no key is named",
	} {
		if got, err := ParseKeys(keys); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseKeys(%q) = %v, %v; want an error with %q", keys, got, err, want)
		}
	}
	if _, err := ParseModifiers([]string{"ctrl", "Enter"}); err == nil {
		t.Error("Enter passed for a modifier")
	}
}

func TestNormalize(t *testing.T) {
	if got, err := NormalizeText("a\nb\r\nc\rd\te"); err != nil || got != "a\nb\nc\nd\te" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := NormalizeText("secret\x1b"); err == nil || !strings.Contains(err.Error(), "U+001B") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v; want the code, and not the text", err)
	}
}
