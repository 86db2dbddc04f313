package act

import "testing"

func TestReformattedTextIsToldFromChangedText(t *testing.T) {
	for _, c := range []struct {
		typed, shown string
		same         bool
	}{
		{"2025550143", "(202) 555-0143", true},
		{"202-555-0143", "+1 (202) 555-0143", true},
		{"4000123412341234", "4000 1234 1234 1234", true},
		{"1228", "12/28", true},
		{"1250", "$1,250.00", true},
		{"-3.5", "-3.50 kg", true},
		{"ch93 0076", "CH93 0076", true},
		{"2031-05-17", "May 17, 2031", true},
		{"2031-05-17", "17.05.2031", true},
		{"2031-05-17", "05/17/31", true},
		{"2031-05-17", "05/18/31", false},

		{"1250", "12.50", false},
		{"-15", "15", false},
		{"1.5", "15", false},
		{"500", "50", false},
		{"00123", "123", false},
		{"12345", "123", false},
		{"a<b", "ab", false},
		{"Zoë", "Zo", false},
		{"2031-05-17", "20/31/0517", false},
		{"--", "", false},
	} {
		if got := SameMeaning(c.typed, c.shown); got != c.same {
			t.Errorf("%q shown as %q: the same is %t", c.typed, c.shown, got)
		}
	}
}
