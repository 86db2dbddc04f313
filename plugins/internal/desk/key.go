package desk

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Key is what is written on a key. Keys are numbered as X11's keysyms, which VNC uses too.
type Key uint32

// The keys that other packages name.
const (
	Tab     Key = 0xff09
	Return  Key = 0xff0d
	Insert  Key = 0xff63
	Shift   Key = 0xffe1
	Ctrl    Key = 0xffe3
	Alt     Key = 0xffe9
	Super   Key = 0xffeb
	AltGr   Key = 0xfe03
	NumLock Key = 0xff7f
)

// UnicodeKeys is added to a code point beyond Latin-1 to give its key.
const UnicodeKeys Key = 0x01000000

// KeyForRune returns the symbol that types r.
func KeyForRune(r rune) Key {
	switch {
	case r == '\n':
		return Return
	case r == '\t':
		return Tab
	case r < 0x100:
		return Key(r)
	}
	return UnicodeKeys + Key(r)
}

// IsCharacter reports whether s stands for a character, and not for a key such as Return.
func (s Key) IsCharacter() bool { return s < 0xfd00 || s&0xff000000 == UnicodeKeys }

// IsModifier reports whether s is held to change what other keys do.
func (s Key) IsModifier() bool {
	const capsLock, shiftLock, hyperR = 0xffe5, 0xffe6, 0xffee
	if s == capsLock || s == shiftLock {
		return false
	}
	return s == AltGr || (s >= Shift && s <= hyperR)
}

// NormalizeText turns every kind of line ending into "\n", and refuses text that
// no key types. The error does not quote the text, which may be a password.
func NormalizeText(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", errors.New("the text is not valid UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, r := range []rune(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return "", fmt.Errorf("character %d of the text is the control code %U; only line breaks and tabs can be typed, so press such keys by name", i+1, r)
		}
	}
	return text, nil
}
