package windows

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// OnLayout is true of all text: Windows takes a character without a key, whatever the layout and Caps Lock.
func (*input) OnLayout(string) (bool, error) { return true, nil }

// RestoreLayout has nothing to undo.
func (*input) RestoreLayout() error { return nil }

// beforeKeys lets a click take effect, and checks that the window in front takes keys.
func (in *input) beforeKeys(ctx context.Context) error {
	if in.clickUnread {
		if err := in.Flush(ctx); err != nil {
			return err
		}
		in.clickUnread = false
	}
	return checkRights(win32.Foreground())
}

func (in *input) Type(ctx context.Context, into desk.Window, text string) (int, error) {
	return in.typeChecked(ctx, into, text, "\n\t ")
}

func (in *input) TypeAhead(ctx context.Context, into desk.Window, text string) (int, error) {
	return in.typeChecked(ctx, into, text, "\n\t")
}

// typeChecked looks at the focus before each character, and before a risky one lets the window catch up first.
func (in *input) typeChecked(ctx context.Context, into desk.Window, text, risky string) (sent int, err error) {
	if err := in.beforeKeys(ctx); err != nil {
		return 0, err
	}
	var previous rune
	for _, r := range text {
		isIndent := previous == ' ' && r == ' '
		switch previous = r; {
		case into.ID == 0:
			err = ctx.Err()
		case strings.ContainsRune(risky, r) && !isIndent:
			err = in.CheckFocus(ctx, into)
		default:
			err = checkInFront(into)
		}
		if err != nil {
			return sent, err
		}
		events := eventsOf(r)
		if err := send(events...); err != nil {
			return sent, err
		}
		sent++
		if err := keepPace(ctx, into, len(events), stallDeadline()); err != nil {
			return sent, err
		}
	}
	return sent, nil
}

func eventsOf(r rune) (events []event) {
	strokes := unitsOf(r)
	if key, ok := virtualKeys()[desk.KeyForRune(r)]; ok {
		strokes = []stroke{{key: key}}
	}
	for _, s := range strokes {
		events = append(events, s.down(), s.up())
	}
	return events
}

// keepPace waits for w to fetch as many messages as some events make, with the character that they lead to.
func keepPace(ctx context.Context, w desk.Window, events int, deadline time.Time) error {
	for range events + 1 {
		if err := answer(ctx, w, deadline); err != nil {
			return err
		}
	}
	return nil
}

func (in *input) CheckFocus(ctx context.Context, w desk.Window) error {
	if err := in.beforeKeys(ctx); err != nil {
		return err
	}
	if err := (windows{}).Ping(ctx, w, desk.StallLimit); err != nil {
		return err
	}
	return checkInFront(w)
}

func checkInFront(w desk.Window) error {
	switch front := win32.Foreground(); front {
	case win32.HWND(w.ID):
		return nil
	case 0:
		return fmt.Errorf("%w from window %s", desk.ErrFocusMoved, w)
	default:
		return fmt.Errorf("%w to window %s", desk.ErrFocusMoved, describe(front))
	}
}

func (in *input) Press(ctx context.Context, chords []desk.Chord) (sent int, err error) {
	presses := make([][]event, len(chords))
	for i, chord := range chords {
		strokes, err := strokesOf(chord)
		if err != nil {
			return 0, err
		}
		if presses[i] = append(downs(strokes), ups(strokes)...); len(chord) == 1 && strokes[0].key == 0 {
			presses[i] = eventsOf(rune(chord[0] &^ desk.UnicodeKeys))
		}
	}
	for i, events := range presses {
		if err := errors.Join(ctx.Err(), in.beforeKeys(ctx)); err != nil {
			return i, err
		}
		if err := send(events...); err != nil {
			return i, err
		}
		// Keys may be what frees a window that is stalled, so that is no failure.
		front := desk.Window{ID: desk.WindowID(win32.Foreground())}
		_ = keepPace(ctx, front, len(events), time.Now().Add(desk.BriefWait))
	}
	return len(chords), nil
}

func (in *input) PressFor(ctx context.Context, chord desk.Chord, d time.Duration) error {
	return in.Hold(ctx, chord, func() error { return until.Sleep(ctx, d) })
}

func (in *input) Hold(ctx context.Context, keys desk.Chord, do func() error) (err error) {
	if len(keys) == 0 {
		return do()
	}
	strokes, err := strokesOf(keys)
	if err == nil {
		err = in.beforeKeys(ctx)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, send(ups(strokes)...)) }()
	if err := send(downs(strokes)...); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return in.Flush(ctx) // some programs ask which keys are down now, and not which were
}

func (in *input) KeyDown(ctx context.Context, k desk.Key) error {
	if err := in.beforeKeys(ctx); err != nil {
		return err
	}
	// The person's own layout has made the character, and AltGr may have had a part in that.
	isShortcut := isDown(win32.VK_LCONTROL) || isDown(win32.VK_RCONTROL) || isDown(win32.VK_LMENU) || isDown(win32.VK_LWIN)
	if k.IsCharacter() && !isShortcut {
		return send(eventsOf(rune(k &^ desk.UnicodeKeys))...)
	}
	strokes, err := strokesOfKey(k, true)
	switch {
	case err != nil, k == desk.AltGr:
		return err
	case k.IsModifier():
		in.noteHeld()
		return send(downs(strokes)...)
	}
	last := strokes[len(strokes)-1] // the person holds the modifiers
	return send(last.down(), last.up())
}

func (*input) KeyUp(_ context.Context, k desk.Key) error {
	if !k.IsModifier() || k == desk.AltGr {
		return nil
	}
	strokes, err := strokesOfKey(k, true)
	if err != nil {
		return err
	}
	return send(ups(strokes)...)
}
