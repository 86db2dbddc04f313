package guiexec

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	maxRepeat  = 500
	maxPresses = 5000
	maxHold    = 100 * time.Second // of all the presses of a call
)

type pressArgs struct {
	Keys   string `json:"keys" jsonschema:"such as Enter, ctrl+s or alt+F4; several with spaces between"`
	Repeat int    `json:"repeat,omitempty"`
	HoldMS int    `json:"hold_ms,omitempty" jsonschema:"keep each down this long"`
	ui.Target
	observation
}

func (in pressArgs) focus(ctx context.Context, s *act.Session) error {
	switch {
	case in.Ref != "" || in.Name != "" || in.Role != "" || in.X != nil || in.Y != nil:
		element, err := s.Resolve(ctx, in.Target)
		if err != nil {
			return err
		}
		return s.Focus(ctx, element)
	case in.Window != "":
		_, err := s.Activate(ctx, in.Window)
		return err
	}
	return s.AwaitLateFocus(ctx)
}

func (e *executor) pressKeys(ctx context.Context, in pressArgs) (sdk.Result, error) {
	chords, err := desk.ParseKeys(in.Keys)
	if err != nil {
		return sdk.Result{}, fmt.Errorf("nothing was pressed: %w", err)
	}
	total := len(chords) * max(in.Repeat, 1)
	if total > maxPresses {
		return sdk.Result{}, fmt.Errorf("that is %d presses, and one call takes %d at most; for text use type_text", total, maxPresses)
	}
	hold := time.Duration(in.HoldMS) * time.Millisecond
	if all := time.Duration(total) * hold; all > maxHold {
		return sdk.Result{}, fmt.Errorf("that holds keys for %s, and one call takes %s at most", all, maxHold)
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		if err := in.focus(ctx, s); err != nil {
			return "", err
		}
		if err := s.AwaitReadyFor(ctx, chords[0]); err != nil {
			return "", err
		}
		defer s.NoteUnobservedKeys(ctx)
		all := slices.Repeat(chords, max(in.Repeat, 1))
		if hold > 0 {
			return fmt.Sprintf("Held %s down for %s.", ui.Count(total, "key"), hold), s.PressFor(ctx, all, hold)
		}
		if err := s.Press(ctx, all); err != nil {
			return "", err
		}
		// Characters are not repeated: they may spell a password.
		switch spells := slices.ContainsFunc(chords, act.IsCharacter); {
		case spells || len(in.Keys) > 80:
			return fmt.Sprintf("Pressed %s.", ui.Count(total, "key")), nil
		case in.Repeat > 1:
			return fmt.Sprintf("Pressed %s %d times.", in.Keys, in.Repeat), nil
		}
		return fmt.Sprintf("Pressed %s.", in.Keys), nil
	})
}
