package desk

import (
	"image"
	"strings"
	"testing"
)

func TestCellAddresses(t *testing.T) {
	for name, place := range map[string]image.Point{"A1": {0, 0}, "Z9": {25, 8}, "AA10": {26, 9}, "XFD1048576": {16383, 1048575}} {
		if got, ok := ParseAddress(strings.ToLower(name)); !ok || got != place || Address(place) != name {
			t.Errorf("%s reads as %v, and %v prints as %s", name, got, place, Address(place))
		}
	}
	for _, name := range []string{"", "A", "7", "A0", "A-1", "Save1", "A1B"} {
		if _, ok := ParseAddress(name); ok {
			t.Errorf("%q is taken for an address", name)
		}
	}
}
