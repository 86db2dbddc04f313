// Package keyboard presses keys on an X11 display through XTEST, exactly,
// whatever its layout and whichever modifiers are locked or held, and leaves
// the keyboard as it found it.
package keyboard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// A Barrier returns once the application that has the focus has handled every
// event sent to it so far.
type Barrier func(context.Context) error

// ErrOffLayout means that a symbol is on no key, and that without a Barrier
// none can be lent to it. Nothing was pressed.
var ErrOffLayout = errors.New("the keyboard layout has no key for it, and this window cannot confirm a change of layout")

// paceEvery is how many keys may be sent ahead of the application. It bounds
// what is still typed after a cancel.
const paceEvery = 256

// A Keyboard is one display's keyboard. It is not safe for concurrent use:
// callers hold the input lock.
type Keyboard struct {
	conn     *xgb.Conn
	root     xproto.Window
	xkb      xkb
	loanAtom xproto.Atom

	down map[desk.Key]xproto.Keycode // by Down
	lent []desk.Key                  // by Down, oldest first
}

// New returns the keyboard of a display.
func New(c *x11.Conn) (*Keyboard, error) {
	if _, err := c.Extension("XTEST"); err != nil {
		return nil, err
	}
	x, err := openXKB(c)
	if err != nil {
		return nil, err
	}
	return &Keyboard{conn: c.X, root: c.Root, xkb: x, loanAtom: c.Atom(loanProperty), down: map[desk.Key]xproto.Keycode{}}, nil
}

// Type types text that desk.NormalizeText has passed, and returns how many characters
// were sent. Those that are on no key need a barrier; otherwise it may be nil.
func (k *Keyboard) Type(ctx context.Context, text string, barrier Barrier) (int, error) {
	return k.TypeChecked(ctx, text, barrier, nil)
}

// TypeChecked is Type, and asks before ahead of each key. An error from that stops the typing.
func (k *Keyboard) TypeChecked(ctx context.Context, text string, barrier Barrier, before func(desk.Key) error) (int, error) {
	chords := make([]desk.Chord, 0, len(text))
	for _, r := range text {
		chords = append(chords, desk.Chord{desk.KeyForRune(r)})
	}
	return k.press(ctx, chords, barrier, hooks{before: before})
}

// Press presses and releases each chord, and returns how many were sent.
// When it returns the server has taken them, and no key is left down.
func (k *Keyboard) Press(ctx context.Context, chords []desk.Chord, barrier Barrier) (int, error) {
	return k.press(ctx, chords, barrier, hooks{})
}

// PressFor is Press for one chord, which stays down for a time, and repeats as a person's would.
func (k *Keyboard) PressFor(ctx context.Context, chord desk.Chord, d time.Duration, barrier Barrier) error {
	_, err := k.press(ctx, []desk.Chord{chord}, barrier, hooks{whileDown: func() {
		_ = k.sync() // the time starts when the server has the press; a failure shows at the release
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}})
	return cmp.Or(err, ctx.Err())
}

// hooks are called around each chord, where they are set.
type hooks struct {
	before    func(last desk.Key) error
	whileDown func()
}

func (k *Keyboard) press(ctx context.Context, chords []desk.Chord, barrier Barrier, h hooks) (sent int, err error) {
	s, err := k.read()
	if err != nil {
		return 0, err
	}
	s.hooks = h
	if s.lacks(chords) && barrier == nil {
		return 0, ErrOffLayout
	}
	defer func() { err = errors.Join(err, s.restore()) }()
	if err := s.neutralize(); err != nil {
		return 0, err
	}
	for sent < len(chords) {
		batch, missing, err := s.nextBatch(chords[sent:])
		if err != nil {
			return sent, err
		}
		if len(missing) > 0 {
			// Qt reads the modifiers along with the new layout, so it must
			// have done that before any of them changes.
			if err := errors.Join(s.lend(missing), barrier(ctx)); err != nil {
				return sent, err
			}
		}
		n, err := s.send(ctx, batch, barrier)
		sent += n
		if len(missing) > 0 {
			// An application looks a key up when it gets round to the event.
			// Until then the layout must stay, after a cancel too.
			err = errors.Join(err, outlast(ctx, barrier))
		}
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// Hold runs do with modifiers held down.
func (k *Keyboard) Hold(modifiers desk.Chord, do func() error) error {
	if len(modifiers) == 0 {
		return do()
	}
	s, err := k.read()
	if err != nil {
		return err
	}
	if s.lacks([]desk.Chord{modifiers}) {
		return errors.New("the keyboard layout lacks one of these modifiers")
	}
	for _, sym := range modifiers {
		k.fake(xproto.KeyPress, s.strokes[sym].code)
	}
	err = do()
	for _, sym := range slices.Backward(modifiers) {
		k.fake(xproto.KeyRelease, s.strokes[sym].code)
	}
	return errors.Join(err, k.sync())
}

// A Layout tells which symbols have a key.
type Layout struct{ strokes map[desk.Key]stroke }

// Has reports whether sym can be pressed without changing the layout.
func (l Layout) Has(sym desk.Key) bool {
	_, ok := l.strokes[sym]
	return ok
}

// Types reports whether text can be typed without changing the layout.
func (l Layout) Types(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !l.Has(desk.KeyForRune(r)) })
}

// Layout reads the present layout.
func (k *Keyboard) Layout() (Layout, error) {
	s, err := k.read()
	if err != nil {
		return Layout{}, err
	}
	return Layout{s.strokes}, nil
}

func (k *Keyboard) fake(event byte, code xproto.Keycode) {
	xtest.FakeInput(k.conn, event, byte(code), 0, k.root, 0, 0, 0)
}

func (k *Keyboard) sync() error {
	_, err := xproto.GetInputFocus(k.conn).Reply()
	return err
}
