package keyboard

import (
	"context"
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A session is one run of key presses: the layout and state that it found, and
// what it has changed.
type session struct {
	*Keyboard
	hooks
	keymap  *keymap
	strokes map[desk.Key]stroke
	found   state
	numLock uint8

	current   state            // held is what the session holds itself
	lifted    []xproto.Keycode // modifier keys that were down
	repeatOff bool
	borrowed  bool
}

func (k *Keyboard) read() (*session, error) {
	// The core keyboard takes on the layout of whichever device spoke last.
	// Releasing a key that is up does nothing but make that the XTEST device.
	k.fake(xproto.KeyRelease, 8)
	found, err := k.xkb.state()
	if err != nil {
		return nil, err
	}
	m, err := k.xkb.keymap()
	if err != nil {
		return nil, err
	}
	s := &session{Keyboard: k, keymap: m, strokes: m.strokes(found.group), found: found, current: found}
	s.current.held = 0
	_, s.numLock = m.modifier(desk.NumLock)
	return s, nil
}

// neutralize lifts held modifiers, and switches auto-repeat off: a stall
// between a press and its release would otherwise type the key many times.
func (s *session) neutralize() error {
	control, err := xproto.GetKeyboardControl(s.conn).Reply()
	if err != nil {
		return err
	}
	if s.repeatOff = control.GlobalAutoRepeat == xproto.AutoRepeatModeOn && s.whileDown == nil; s.repeatOff {
		s.setRepeat(xproto.AutoRepeatModeOff)
	}
	if s.found.held == 0 {
		return nil
	}
	held, err := s.modifiersDown()
	if err != nil {
		return err
	}
	for _, code := range held {
		s.fake(xproto.KeyRelease, code)
	}
	still, err := s.modifiersDown()
	if err != nil {
		return err
	}
	s.lifted = slices.DeleteFunc(held, func(c xproto.Keycode) bool { return slices.Contains(still, c) })
	if len(still) > 0 {
		return errors.New("a modifier is held down on a physical keyboard; try again when it is released")
	}
	return nil
}

func (s *session) modifiersDown() ([]xproto.Keycode, error) {
	down, err := xproto.QueryKeymap(s.conn).Reply()
	if err != nil {
		return nil, err
	}
	var codes []xproto.Keycode
	for code, mods := range s.keymap.mods {
		if mods != 0 && down.Keys[code/8]&(1<<(code%8)) != 0 {
			codes = append(codes, xproto.Keycode(code))
		}
	}
	return codes, nil
}

func (s *session) setRepeat(mode uint32) {
	xproto.ChangeKeyboardControl(s.conn, xproto.KbAutoRepeatMode, []uint32{mode})
}

func (s *session) restore() error {
	s.hold(0)
	var err error
	if s.borrowed {
		err = s.lend(nil)
	}
	if s.current != (state{latched: s.found.latched, locked: s.found.locked, group: s.found.group}) {
		s.xkb.lock(s.found)
	}
	for _, code := range s.lifted {
		s.fake(xproto.KeyPress, code)
	}
	if s.repeatOff {
		s.setRepeat(xproto.AutoRepeatModeOn)
	}
	return errors.Join(err, s.sync())
}

func (s *session) send(ctx context.Context, chords []desk.Chord, barrier Barrier) (int, error) {
	defer s.hold(0)
	for i, chord := range chords {
		if barrier != nil && i > 0 && i%paceEvery == 0 {
			s.hold(0)
			if err := barrier(ctx); err != nil {
				return i, err
			}
		}
		if err := ctx.Err(); err != nil {
			return i, err
		}
		if s.before != nil {
			if err := s.before(chord[len(chord)-1]); err != nil {
				return i, err
			}
		}
		if err := s.strike(chord); err != nil {
			return i + 1, err
		}
	}
	return len(chords), nil
}

func (s *session) strike(chord desk.Chord) error {
	if len(chord) > 1 {
		s.hold(0)
		defer s.hold(0)
	}
	var pressed, locks uint8 // the modifiers that the chord's own keys set; those of them that stay
	for _, sym := range chord {
		st := s.strokes[sym]
		st.mods &^= pressed
		s.prepare(st)
		s.fake(xproto.KeyPress, st.code)
		pressed |= s.keymap.mods[st.code]
		locks = pressed & (xproto.ModMaskLock | s.numLock)
	}
	if s.whileDown != nil {
		s.whileDown()
	}
	for _, sym := range slices.Backward(chord) {
		s.fake(xproto.KeyRelease, s.strokes[sym].code)
	}
	if locks == 0 && (len(chord) == 1 || pressed == 0) {
		return nil
	}
	// Caps Lock, Num Lock or a chord that switches the layout was pressed on
	// purpose, so what it did must outlast restore.
	now, err := s.xkb.state()
	if err != nil {
		return err
	}
	s.found.locked ^= now.locked ^ s.current.locked
	if now.group != s.current.group {
		s.found.group = now.group
	}
	s.current.locked, s.current.group = now.locked, now.group
	return nil
}

// prepare puts the keyboard in the state that a stroke needs. Shift and AltGr
// are pressed, as a person would; other modifiers are locked.
func (s *session) prepare(st stroke) {
	held := s.hold(st.mods)
	want := state{held: held, group: st.group, locked: s.found.locked&s.numLock&^st.mask | st.mods&^held}
	if want != s.current {
		s.xkb.lock(want)
		s.current = want
	}
}

// hold makes mods the level modifiers that are down, and returns those of them that have a key.
func (s *session) hold(mods uint8) uint8 {
	if mods == s.current.held {
		return mods
	}
	for _, sym := range []desk.Key{desk.Shift, desk.AltGr} {
		switch code, mask := s.keymap.modifier(sym); {
		case mods&mask != 0 && s.current.held&mask == 0:
			s.fake(xproto.KeyPress, code)
			s.current.held |= mask
		case mods&mask == 0 && s.current.held&mask != 0:
			s.fake(xproto.KeyRelease, code)
			s.current.held &^= mask
		}
	}
	return s.current.held
}
