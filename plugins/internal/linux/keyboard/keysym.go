package keyboard

import (
	"golang.org/x/text/encoding/charmap"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const symLevel5 desk.Key = 0xfe11

// canonical gives each character one symbol. Layouts still use the symbols
// from before Unicode, whose low byte is a code in an 8-bit character set.
func canonical(s desk.Key) desk.Key {
	var set *charmap.Charmap
	switch {
	case s >= desk.UnicodeKeys+0x20 && s < desk.UnicodeKeys+0x100:
		return s - desk.UnicodeKeys
	case s == 0x20ac:
		return desk.KeyForRune('€')
	case s == 0x6a3:
		return desk.KeyForRune('ё')
	case s == 0x6b3:
		return desk.KeyForRune('Ё')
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
	return desk.KeyForRune(set.DecodeByte(byte(s)))
}
