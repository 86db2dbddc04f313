package guiexec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/sdk"
)

const (
	maxRepeat  = 500
	maxPresses = 5000
)

type pressArgs struct {
	Keys   string `json:"keys" jsonschema:"such as Enter, ctrl+s or alt+F4; several with spaces between"`
	Repeat int    `json:"repeat,omitempty"`
	Window string `json:"window,omitempty" jsonschema:"focus this window first"`
	observation
}

func (e *executor) pressKeys(ctx context.Context, in pressArgs) (sdk.Result, error) {
	chords, err := keyboard.Parse(in.Keys)
	if err != nil {
		return sdk.Result{}, fmt.Errorf("nothing was pressed: %w", err)
	}
	total := len(chords) * max(in.Repeat, 1)
	if total > maxPresses {
		return sdk.Result{}, fmt.Errorf("that is %d presses, and one call takes %d at most; for text use type_text", total, maxPresses)
	}
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		if in.Window != "" {
			if _, err := s.activate(ctx, in.Window); err != nil {
				return "", err
			}
		}
		if err := s.press(ctx, slices.Repeat(chords, max(in.Repeat, 1))); err != nil {
			return "", err
		}
		// Characters are not repeated: they may spell a password.
		switch spells := slices.ContainsFunc(chords, isCharacter); {
		case spells || len(in.Keys) > 80:
			return fmt.Sprintf("Pressed %s.", count(total, "key")), nil
		case in.Repeat > 1:
			return fmt.Sprintf("Pressed %s %d times.", in.Keys, in.Repeat), nil
		}
		return fmt.Sprintf("Pressed %s.", in.Keys), nil
	})
}

func isCharacter(c keyboard.Chord) bool {
	return c[len(c)-1].IsCharacter() && (len(c) == 1 || len(c) == 2 && c[0] == keyboard.Shift)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// pressNamed presses keys as one step of a longer action.
func (s *seat) pressNamed(ctx context.Context, keys string) error {
	chords, err := keyboard.Parse(keys)
	if err != nil {
		return err
	}
	if err := s.press(ctx, chords); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

// press sends chords. One may open a window that the next is meant for, so
// the application catches up after each, but for characters and repeats.
func (s *seat) press(ctx context.Context, chords []keyboard.Chord) error {
	if err := s.deliver(ctx); err != nil {
		return err
	}
	for sent := 0; sent < len(chords); {
		end := sent + 1
		for end < len(chords) && (isCharacter(chords[end-1]) || slices.Equal(chords[end-1], chords[end])) {
			end++
		}
		n, err := s.pressRun(ctx, chords[sent:end])
		if sent += n; err == nil && sent < len(chords) {
			err = s.catchUp(ctx)
		}
		if err != nil {
			return fmt.Errorf("%d of %s pressed: %w", sent, count(len(chords), "key"), err)
		}
	}
	return nil
}

func (s *seat) pressRun(ctx context.Context, chords []keyboard.Chord) (int, error) {
	w, _, err := s.keyWindow()
	if err != nil {
		return 0, err
	}
	if last := chords[len(chords)-1]; w.Type == "dialog" && (slices.Contains(last, keyboard.Return) || last[0] == keyboard.Alt) {
		s.watching.answered = &w
	}
	n, err := s.keys.Press(ctx, chords, s.barrier(w))
	if !errors.Is(err, keyboard.ErrOffLayout) {
		return n, err
	}
	// Such as ctrl+c in xterm under a Russian layout. Down keeps the key that
	// it lends, so it needs no word from the window.
	for i, chord := range chords {
		err = ctx.Err()
		for _, sym := range chord {
			if err == nil {
				err = s.keys.Down(sym)
			}
		}
		for _, sym := range slices.Backward(chord) {
			err = errors.Join(err, s.keys.Up(sym))
		}
		if err != nil {
			return i, err
		}
	}
	return len(chords), nil
}
