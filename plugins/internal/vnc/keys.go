package vnc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

// batch is how many keys are sent before the server must confirm them.
const batch = 32

// The keys of a US keyboard, without and with Shift.
const (
	unshifted = "abcdefghijklmnopqrstuvwxyz`1234567890-=[]\\;',./"
	shifted   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ~!@#$%^&*()_+{}|:\"<>?"
)

var (
	errPasteInstead = fmt.Errorf("a key for a character beyond ASCII is %w here, since a VNC server may drop it; type_text pastes such text", desk.ErrUnsupported)
	errNoSpareKeys  = fmt.Errorf("nothing was typed: this VNC server cannot paste Unicode, and may drop keys once it has had %d different characters beyond ASCII; "+
		`if it takes them all, set typing = "keys" in its desktop block`, relay.SpareKeys)
)

func isRare(k desk.Key) bool { return k.IsCharacter() && k > '~' }

// checkKeys fails if the server may drop one of the keys.
func (in *input) checkKeys(keys ...desk.Key) error {
	rare := map[desk.Key]bool{}
	for _, k := range keys {
		if isRare(k) {
			rare[k] = true
		}
	}
	if len(rare) == 0 || in.grant.AllKeys {
		return nil
	}
	if in.grant.Extended {
		return errPasteInstead
	}
	if maps.Copy(rare, in.devices.Rare); len(rare) > relay.SpareKeys {
		return errNoSpareKeys
	}
	return nil
}

func keysOf(text string) (keys []desk.Key) {
	for _, r := range text {
		keys = append(keys, desk.KeyForRune(r))
	}
	return keys
}

// OnLayout fails for text that can be neither typed nor pasted, so that none of it is sent.
func (in *input) OnLayout(text string) (bool, error) {
	err := in.checkKeys(keysOf(text)...)
	if errors.Is(err, errPasteInstead) {
		return false, nil
	}
	return err == nil, err
}

// strokes returns the events that press a chord, and those that release it. Some servers go by the character, and
// undo a Shift that does not fit it; others go by its key, and add none. So the two are made to agree.
func (in *input) strokes(chord desk.Chord) (down, up []rfb.Event) {
	var keys []desk.Key
	hasShift := slices.ContainsFunc(in.devices.Held, relay.IsShift)
	for _, k := range chord {
		if at := strings.IndexRune(unshifted, rune(k)); at >= 0 && slices.ContainsFunc(keys, relay.IsShift) {
			k = desk.Key(shifted[at])
		} else if strings.ContainsRune(shifted, rune(k)) && !hasShift {
			keys, hasShift = append(keys, desk.Shift), true
		}
		keys, hasShift = append(keys, k), hasShift || relay.IsShift(k)
	}
	for i, k := range keys {
		down, up = append(down, rfb.Event{Key: uint32(k), Down: true}), append(up, rfb.Event{Key: uint32(keys[len(keys)-1-i])})
	}
	return down, up
}

func (in *input) Type(ctx context.Context, _ desk.Window, text string) (int, error) {
	var chords []desk.Chord
	for _, k := range keysOf(text) {
		chords = append(chords, desk.Chord{k})
	}
	return in.Press(ctx, chords)
}

func (in *input) TypeAhead(ctx context.Context, into desk.Window, text string) (int, error) {
	return in.Type(ctx, into, text)
}

// CheckFocus cannot tell: the one window always has the keyboard.
func (in *input) CheckFocus(ctx context.Context, _ desk.Window) error { return in.awaitClick(ctx) }

func (in *input) Press(ctx context.Context, chords []desk.Chord) (sent int, err error) {
	if err := errors.Join(in.checkKeys(slices.Concat(chords...)...), in.awaitClick(ctx)); err != nil {
		return 0, err
	}
	for some := range slices.Chunk(chords, batch) {
		if ctx.Err() != nil {
			return sent, context.Cause(ctx)
		}
		var events []rfb.Event
		for _, chord := range some {
			down, up := in.strokes(chord)
			events = append(append(events, down...), up...)
		}
		if err := in.send(events...); err != nil {
			return sent, err
		}
		sent += len(some)
	}
	return sent, until.Sleep(ctx, in.devices.KeymapDelay())
}

func (in *input) PressFor(ctx context.Context, chord desk.Chord, d time.Duration) error {
	if err := errors.Join(in.checkKeys(chord...), in.awaitClick(ctx)); err != nil {
		return err
	}
	return in.Hold(ctx, chord, func() error { return until.Sleep(ctx, d) })
}

func (in *input) Hold(_ context.Context, keys desk.Chord, do func() error) error {
	if len(keys) == 0 {
		return do()
	}
	down, up := in.strokes(keys)
	if err := in.send(down...); err != nil {
		return err
	}
	err := do()
	if errUp := in.send(up...); err == nil {
		return errUp
	}
	return err
}

// KeyDown and KeyUp wait for no confirmation, which would slow a person's typing down.
func (in *input) KeyDown(ctx context.Context, k desk.Key) error {
	if !in.devices.HasShortcutModifier() {
		if err := in.checkKeys(k); err != nil {
			return err
		}
	}
	if err := in.awaitClick(ctx); err != nil {
		return err
	}
	events, up := in.strokes(desk.Chord{k})
	if !k.IsModifier() {
		events = append(events, up...)
	}
	return in.deliver(relay.Input{Events: events})
}

func (in *input) KeyUp(_ context.Context, k desk.Key) error {
	if !slices.Contains(in.devices.Held, k) {
		return nil
	}
	return in.deliver(relay.Input{Events: []rfb.Event{{Key: uint32(k)}}})
}

func (in *input) RestoreLayout() error { return nil }
