package keyboard

import (
	"math/bits"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A keyType says which modifiers select which of a key's levels.
type keyType struct {
	mask    uint8 // the modifiers that matter
	levels  int
	entries []typeEntry
}

type typeEntry struct {
	mods  uint8
	level int
}

// modsFor returns the fewest of the usable modifiers that select a level.
func (t keyType) modsFor(level int, usable uint8) (mods uint8, ok bool) {
	if level == 0 {
		return 0, true
	}
	for _, e := range t.entries {
		if e.level == level && e.mods&^usable == 0 && (!ok || bits.OnesCount8(e.mods) < bits.OnesCount8(mods)) {
			mods, ok = e.mods, true
		}
	}
	return mods, ok
}

type key struct {
	types     [4]uint8 // by group
	groupInfo uint8    // the low four bits count the groups
	width     uint8
	syms      []desk.Key // width of them for each group
}

func (k key) groups() int { return int(k.groupInfo & 0x0f) }

// A keymap is the server's layout at one moment.
type keymap struct {
	first, last xproto.Keycode
	types       []keyType
	keys        [256]key
	mods        [256]uint8 // the modifiers that each key sets
}

// modifier finds the key that has sym on its first level and sets a modifier.
func (m *keymap) modifier(sym desk.Key) (code xproto.Keycode, mask uint8) {
	for i, k := range m.keys {
		if m.mods[i] != 0 && len(k.syms) > 0 && k.syms[0] == sym {
			return xproto.Keycode(i), m.mods[i]
		}
	}
	return 0, 0
}

// levelMods returns the modifiers that pick a level and mean nothing else.
// A symbol that needs Control or Alt would be taken for a shortcut.
func (m *keymap) levelMods() uint8 {
	_, level3 := m.modifier(desk.AltGr)
	_, level5 := m.modifier(symLevel5)
	_, num := m.modifier(desk.NumLock)
	return xproto.ModMaskShift | level3 | level5 | num
}

// A stroke is a key and the state in which it gives a wanted symbol.
type stroke struct {
	code  xproto.Keycode
	group uint8
	mods  uint8 // those of mask that must be on
	mask  uint8
}

// strokes returns the plainest way to each symbol on the layout: in the
// current group if possible, then with the fewest modifiers.
func (m *keymap) strokes(current uint8) map[desk.Key]stroke {
	cost := func(s stroke) int {
		c := bits.OnesCount8(s.mods)
		if s.group != current {
			c += 8
		}
		// Applications act on the codes of media keys, whatever their symbol.
		if s.code >= firstMediaKey {
			c += 16
		}
		return c
	}
	usable := m.levelMods()
	found := make(map[desk.Key]stroke, 512)
	for code, k := range m.keys {
		for g := range k.groups() {
			group := uint8(g)
			if k.groups() == 1 {
				group = current // such a key is the same in every group
			}
			t := m.types[k.types[g]]
			for level := range min(t.levels, int(k.width)) {
				sym := canonical(k.syms[g*int(k.width)+level])
				mods, ok := t.modsFor(level, usable)
				if sym == 0 || !ok {
					continue
				}
				s := stroke{xproto.Keycode(code), group, mods, t.mask}
				if old, seen := found[sym]; !seen || cost(s) < cost(old) {
					found[sym] = s
				}
			}
		}
	}
	return found
}
