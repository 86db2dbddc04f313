package act

import "testing"

func TestReadingOfAPageAllowsForChromiumButNotForLoss(t *testing.T) {
	for _, c := range []struct {
		head, typed, tail, now string
		same                   bool
	}{
		{"", "a  b", "", "a\u00a0 b", true},
		{"", "a\n", "", "a\n\n", true},
		{"a\n", "b", "\n", "a\nb", true},
		{"one three", "two ", "", "one two three", true},
		{"aa", "aa", "", "aaa", false},
		{"", "abc", "", "aabc", false},
		{"", "abc", "", "acb", false},
		{"a", "\n", "", "a", false},
		{"old", "new", "", "new", false},
	} {
		if got := looselySame(c.head, c.typed, c.tail, c.now); got != c.same {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
