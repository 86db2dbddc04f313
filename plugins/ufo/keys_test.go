package ufo

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func TestKeysAreTranslatedToOnesThatCanBePressed(t *testing.T) {
	for keys, want := range map[string]string{
		"{VK_CONTROL}c":                          "ctrl+c",
		"{VK_CONTROL}{VK_SHIFT}{END}x":           "ctrl+shift+END x",
		"{TAB 2}{enter}":                         "TAB TAB ENTER",
		"{VK_SHIFT down}{LEFT 2}{VK_SHIFT up}a":  "shift+LEFT shift+LEFT a",
		"1+1 ^%(é)\r\n":                          "1 plus 1 Space ^ % ( é ) Enter",
		"{{}{}}{+}{é}{a 2}":                      "{ } plus é a a",
		"{VK_BACK}{BS}{VK_NEXT}{PGUP}{VK_F5}":    "Backspace Backspace NEXT PGUP F5",
		"{VK_MENU}":                              "alt",
		"{VK_CONTROL}-{VK_CONTROL}+{VK_NUMPAD1}": "ctrl+- ctrl+plus NUMPAD1",
	} {
		got, err := translateKeys(keys)
		if got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", keys, got, err, want)
		}
		if chords, err := desk.ParseKeys(got); err != nil || len(chords) != len(strings.Fields(want)) {
			t.Errorf("press_keys reads %q as %v, %v", got, chords, err)
		}
	}
	for keys, want := range map[string]string{"{TAB": "never closed", "{a down}": "takes a count", "{TAB 999999999}": "over 5000"} {
		if _, err := translateKeys(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", keys, err)
		}
	}
}
