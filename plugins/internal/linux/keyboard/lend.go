package keyboard

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Symbols that are on no key are put on unused keys for a while. Each change
// of layout costs the window manager tens of milliseconds, so every level of
// every unused key is filled at once.

const (
	// From here on Chromium acts on the key's code, whatever its symbol.
	firstMediaKey = 208

	// loanProperty, on the root window, lists the keys that are lent, so that
	// those of a process that was killed are not lost for good.
	loanProperty = "_DESKHOST_LENT_KEYS"

	// cancelGrace is how long lent keys are kept for an application after a cancel.
	cancelGrace = 2 * time.Second
)

// A reserve is the unused keys, and the type that gives them most levels.
type reserve struct {
	codes  []xproto.Keycode
	kind   uint8
	levels int
}

func (r reserve) size() int { return len(r.codes) * r.levels }

// reserve finds the unused keys, and counts those that are lent among them.
func (s *session) reserve() (reserve, error) {
	lent, err := xproto.GetProperty(s.conn, false, s.root, s.loanAtom, xproto.AtomCardinal, 0, 64).Reply()
	if err != nil {
		return reserve{}, err
	}
	m := s.keymap
	r := reserve{kind: 1, levels: 2} // TWO_LEVEL, which every keymap has in that place
	if _, level3 := m.modifier(desk.AltGr); level3 != 0 {
		for i, t := range m.types {
			_, reachable := t.modsFor(3, t.mask)
			if t.levels == 4 && t.mask == xproto.ModMaskShift|level3 && len(t.entries) == 3 && reachable {
				r.kind, r.levels = uint8(i), 4
				break
			}
		}
	}
	for code := m.first; code < min(m.last, firstMediaKey); code++ {
		k := m.keys[code]
		unused := !slices.ContainsFunc(k.syms, func(s desk.Key) bool { return s != 0 })
		ours := slices.Contains(lent.Value, byte(code)) && k.groups() == 1 && k.types[0] == r.kind
		if m.mods[code] == 0 && (unused || ours) {
			r.codes = append(r.codes, code)
		}
	}
	return r, nil
}

// lacks reports whether a symbol of chords is on no key.
func (s *session) lacks(chords []desk.Chord) bool {
	for _, chord := range chords {
		for _, sym := range chord {
			if _, ok := s.strokes[sym]; !ok {
				return true
			}
		}
	}
	return false
}

// nextBatch returns as many of chords as one change of layout serves, and the
// symbols to lend for them.
func (s *session) nextBatch(chords []desk.Chord) (batch []desk.Chord, lend []desk.Key, err error) {
	if !s.lacks(chords) && !s.borrowed {
		return chords, nil, nil
	}
	r, err := s.reserve()
	if err != nil {
		return nil, nil, err
	}
	for i, chord := range chords {
		more := lend
		for _, sym := range chord {
			if st, ok := s.strokes[sym]; (!ok || slices.Contains(r.codes, st.code)) && !slices.Contains(more, sym) {
				more = append(more, sym)
			}
		}
		// A shortcut's key must be on a first level, or Shift would join in.
		if len(more) > r.size() || len(chord) > 1 && len(more) > len(r.codes) {
			if i == 0 {
				return nil, nil, errors.New("the keyboard layout has no key for it, and no unused key to put it on")
			}
			return chords[:i], lend, nil
		}
		lend = more
	}
	return chords, lend, nil
}

// lend puts syms on the unused keys, first levels first, in place of what was lent before.
func (s *session) lend(syms []desk.Key) error {
	r, err := s.reserve()
	if err != nil || len(r.codes) == 0 {
		return err
	}
	var inUse []byte
	for i, code := range r.codes {
		k := key{}
		if i < len(syms) {
			k = key{types: [4]uint8{r.kind}, groupInfo: 1, width: uint8(r.levels), syms: make([]desk.Key, r.levels)}
			for level := range k.syms {
				k.syms[level] = syms[i]
				if at := level*len(r.codes) + i; at < len(syms) {
					k.syms[level] = syms[at]
				}
			}
			inUse = append(inUse, byte(code))
		}
		s.keymap.keys[code] = k
	}
	s.borrowed, s.lent = len(inUse) > 0, nil
	if s.borrowed {
		xproto.ChangeProperty(s.conn, xproto.PropModeAppend, s.root, s.loanAtom, xproto.AtomCardinal, 8, uint32(len(inUse)), inUse)
	}
	if err := s.xkb.setKeys(s.keymap, r.codes[0], r.codes[len(r.codes)-1]); err != nil {
		return err
	}
	xproto.ChangeProperty(s.conn, xproto.PropModeReplace, s.root, s.loanAtom, xproto.AtomCardinal, 8, uint32(len(inUse)), inUse)
	s.strokes = s.keymap.strokes(s.found.group)
	return nil
}

// outlast waits at the barrier, and goes on waiting a little after a cancel.
func outlast(ctx context.Context, barrier Barrier) error {
	if err := barrier(ctx); ctx.Err() == nil {
		return err
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	_ = barrier(grace) // the cancel is the error to report
	return ctx.Err()
}
