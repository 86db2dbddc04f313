package keyboard

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A Keysym is X11's number for what is written on a key.
type Keysym uint32

// The keys that other packages name.
const (
	Tab    Keysym = 0xff09
	Return Keysym = 0xff0d
	Insert Keysym = 0xff63
	Shift  Keysym = 0xffe1
	Ctrl   Keysym = 0xffe3
	Alt    Keysym = 0xffe9
	Super  Keysym = 0xffeb
)

const (
	symLevel3  Keysym = 0xfe03
	symLevel5  Keysym = 0xfe11
	symNumLock Keysym = 0xff7f
	symUnicode Keysym = 0x01000000
)

// ForRune returns the symbol that types r.
func ForRune(r rune) Keysym {
	switch {
	case r == '\n':
		return Return
	case r == '\t':
		return Tab
	case r < 0x100:
		return Keysym(r)
	}
	return symUnicode + Keysym(r)
}

// canonical gives each character one symbol. Layouts still use the symbols
// from before Unicode, whose low byte is a code in an 8-bit character set.
func (s Keysym) canonical() Keysym {
	var set *charmap.Charmap
	switch {
	case s >= symUnicode+0x20 && s < symUnicode+0x100:
		return s - symUnicode
	case s == 0x20ac:
		return ForRune('€')
	case s == 0x6a3:
		return ForRune('ё')
	case s == 0x6b3:
		return ForRune('Ё')
	case s >= 0x1a1 && s <= 0x1ff:
		set = charmap.ISO8859_2
	case s >= 0x2a1 && s <= 0x2ff:
		set = charmap.ISO8859_3
	case s >= 0x3a1 && s <= 0x3ff:
		set = charmap.ISO8859_4
	case s >= 0x5ac && s <= 0x5f2:
		set = charmap.ISO8859_6
	case s >= 0x6c0 && s <= 0x6ff:
		set = charmap.KOI8R
	case s >= 0xce0 && s <= 0xcfa:
		set = charmap.ISO8859_8
	default:
		return s
	}
	return ForRune(set.DecodeByte(byte(s)))
}

// IsCharacter reports whether s stands for a character, and not for a key such as Return.
func (s Keysym) IsCharacter() bool { return s < 0xfd00 || s&0xff000000 == symUnicode }

func (s Keysym) isModifier() bool {
	const capsLock, shiftLock, hyperR = 0xffe5, 0xffe6, 0xffee
	return s == symLevel3 || s >= Shift && s <= hyperR && s != capsLock && s != shiftLock
}

// Normalize turns every kind of line ending into "\n", and refuses text that
// no key types. The error does not quote the text, which may be a password.
func Normalize(text string) (string, error) {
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
