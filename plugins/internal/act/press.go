package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// IsCharacter reports whether a chord types a character.
func IsCharacter(c desk.Chord) bool {
	plain := len(c) == 1 || len(c) == 2 && c[0] == desk.Shift
	return plain && c[len(c)-1].IsCharacter()
}

// PressKeys presses keys, written as press_keys takes them, as one step of a longer action.
func (s *Session) PressKeys(ctx context.Context, keys string) error {
	chords, err := desk.ParseKeys(keys)
	if err != nil {
		return err
	}
	if err := s.Press(ctx, chords); err != nil {
		return err
	}
	return s.Input.CatchUp(ctx)
}

// Press sends chords. One may open a window that the next is meant for, so
// the application catches up after each, but for characters and repeats.
func (s *Session) Press(ctx context.Context, chords []desk.Chord) error {
	if err := s.Input.Flush(ctx); err != nil {
		return err
	}
	for sent := 0; sent < len(chords); {
		n, err := s.pressRun(ctx, firstRun(chords[sent:]))
		if sent += n; err == nil && sent < len(chords) {
			err = s.Input.CatchUp(ctx)
		}
		if err != nil {
			return fmt.Errorf("%d of %s pressed: %w", sent, ui.Count(len(chords), "key"), err)
		}
	}
	return nil
}

// PressFor is Press with each chord held down for a time.
func (s *Session) PressFor(ctx context.Context, chords []desk.Chord, hold time.Duration) error {
	for i, chord := range chords {
		// An application that reads the press and the release together sees no time between them.
		err := s.Input.CatchUp(ctx)
		if err == nil {
			err = s.notePress(ctx, chord)
		}
		if err == nil {
			err = s.Input.PressFor(ctx, chord, hold)
		}
		if err != nil {
			return fmt.Errorf("%d of %s pressed: %w", i, ui.Count(len(chords), "key"), err)
		}
	}
	return nil
}

// firstRun is the chords up to the first after which the application has to catch up.
func firstRun(chords []desk.Chord) []desk.Chord {
	for i, chord := range chords[:len(chords)-1] {
		if !IsCharacter(chord) && !slices.Equal(chord, chords[i+1]) {
			return chords[:i+1]
		}
	}
	return chords
}

func (s *Session) pressRun(ctx context.Context, chords []desk.Chord) (int, error) {
	if err := s.notePress(ctx, chords[len(chords)-1]); err != nil {
		return 0, err
	}
	return s.Input.Press(ctx, chords)
}

// notePress tells the observation where a chord is about to go.
func (s *Session) notePress(ctx context.Context, chord desk.Chord) error {
	if s.watch.mode == ObserveNone {
		return nil
	}
	w, ok, err := s.Windows.KeyWindow()
	if err != nil {
		return err
	}
	if unresolved := s.target == (Resolved{Window: s.target.Window, App: s.target.App}); ok && unresolved {
		s.noteFocus(ctx, w)
	}
	mayPressButton := slices.Contains(chord, desk.Return) || chord[0] == desk.Alt
	if w.Type == "dialog" && mayPressButton {
		s.watch.answered = &w
	}
	return nil
}

// awaitKeyWindow allows for the moment between two windows in which none has the keyboard.
func (s *Session) awaitKeyWindow(ctx context.Context) (w desk.Window, err error) {
	err = s.Windows.Await(ctx, desk.BriefWait/2, func() (ok bool, err error) {
		w, ok, err = s.Windows.KeyWindow()
		return ok, err
	})
	if errors.Is(err, desk.ErrTimeout) {
		err = errors.New("no window has the keyboard; give a target, or start an application with launch_app")
	}
	return w, err
}
