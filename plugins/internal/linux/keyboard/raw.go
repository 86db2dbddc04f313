package keyboard

import (
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Down presses the key for sym and leaves it down, as when a person's own
// keyboard is relayed. A character arrives as itself, whatever the layouts of
// the two keyboards and the state of Shift and Caps Lock; one that is on no key
// gets an unused key until Unlend.
//
// Only modifiers stay down on the display. Other keys are released at once, so
// that a slow link cannot set off auto-repeat: relay the repeats as more Downs.
func (k *Keyboard) Down(sym desk.Key) error {
	sym = canonical(sym)
	s, err := k.read()
	if err != nil {
		return err
	}
	if s.lacks([]desk.Chord{{sym}}) {
		if err := s.lendOneMore(sym); err != nil {
			return err
		}
	}
	st := s.strokes[sym]
	if sym.IsModifier() {
		k.down[sym] = st.code
		k.fake(xproto.KeyPress, st.code)
		return k.sync()
	}
	if !sym.IsCharacter() && st.mods == 0 {
		k.fake(xproto.KeyPress, st.code) // with Shift, if that is down
		k.fake(xproto.KeyRelease, st.code)
		return k.sync()
	}
	for _, code := range k.down {
		if s.keymap.mods[code]&s.keymap.levelMods()&st.mask != 0 {
			k.fake(xproto.KeyRelease, code)
			s.lifted = append(s.lifted, code)
		}
	}
	return errors.Join(s.strike(desk.Chord{sym}), s.restore())
}

// lendOneMore adds sym to what Down has lent. Applications may not have read
// the earlier keys yet, so those keep their places while there is room.
func (s *session) lendOneMore(sym desk.Key) error {
	r, err := s.reserve()
	if err != nil {
		return err
	}
	if r.size() == 0 {
		return errors.New("the keyboard layout has no key for it, and no unused key to put it on")
	}
	syms := append(slices.Clone(s.lent), sym)
	if len(syms) > r.size() {
		syms = []desk.Key{sym}
	}
	if err := s.lend(syms); err != nil {
		return err
	}
	s.lent, s.borrowed = syms, false
	return nil
}

// Up releases a key that Down left down.
func (k *Keyboard) Up(sym desk.Key) error {
	code, ok := k.down[sym]
	if !ok {
		return nil
	}
	delete(k.down, sym)
	k.fake(xproto.KeyRelease, code)
	return k.sync()
}

// ReleaseAll releases the keys that Down has left down.
func (k *Keyboard) ReleaseAll() error {
	down, err := xproto.QueryKeymap(k.conn).Reply()
	if err != nil {
		return err
	}
	for code := range 8 * len(down.Keys) {
		if down.Keys[code/8]&(1<<(code%8)) != 0 {
			k.fake(xproto.KeyRelease, xproto.Keycode(code))
		}
	}
	clear(k.down)
	return k.sync()
}

// Unlend takes back the keys that Down has lent. An application that has yet to read them loses their characters.
func (k *Keyboard) Unlend() error {
	if len(k.lent) == 0 {
		return nil
	}
	s, err := k.read()
	if err != nil {
		return err
	}
	return s.lend(nil)
}
