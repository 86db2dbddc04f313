package apps

import (
	"slices"
	"testing"
)

func TestLayoutsOfAShownDate(t *testing.T) {
	for shown, want := range map[string][]string{
		"1 Jan 2020":           {"2 Jan 2006"},
		"March 3, 2020":        {"January 2, 2006"},
		"31.01.2020":           {"02.01.2006"},
		"02/02/2020":           {"02/01/2006", "01/02/2006"},
		"01/01/01":             {"02/01/06", "01/02/06", "06/01/02"},
		"2020-01-01 00:00":     {"2006-01-02 15:04"},
		"1/31/20 1:05\u202fAM": {"1/02/06 3:04\u202fPM"},
		"23:59:01":             {"15:04:05"},
		"Wed 15 Jan 2020":      {"Mon 02 Jan 2006"},
		"12":                   nil,
		"12 pt":                nil,
		"10.50":                nil,
		"1,000.00":             nil,
		"":                     nil,
	} {
		if got := layoutsOf(shown); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", shown, got, want)
		}
	}
}
