package viewer

import (
	"context"
	"errors"
	"time"
	"unicode"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	maxTyped = 400 // characters of a text that goes as keys
	// maxRare is how many different characters beyond ASCII are typed before the layout is restored.
	// It has few spare keys for them, and each change to it costs the window manager time.
	maxRare = 16
	// finishLimit is how long a hand-back waits for an application to read its keys.
	finishLimit = 10 * time.Second
)

// typeable reports whether text is a short line of characters that every toolkit takes from a key.
func typeable(text string) bool {
	rare, length := map[rune]bool{}, 0
	for _, r := range text {
		if !unicode.IsPrint(r) || unicode.IsMark(r) || r > 0xffff {
			return false
		}
		if length++; r > unicode.MaxASCII {
			rare[r] = true
		}
	}
	return length <= maxTyped && len(rare) <= maxRare
}

// A typist presses a person's keys. An application looks a key up only when it gets round to
// it, so the layout stays as it has been changed until each window that got keys has read them.
type typist struct {
	desktop *desk.Backend
	windows map[desk.WindowID]desk.Window // that may not have read their keys
	rare    map[desk.Key]bool
}

func (t *typist) press(ctx context.Context, key desk.Key) error {
	if key.IsCharacter() && key > unicode.MaxASCII && !t.rare[key] {
		if len(t.rare) >= maxRare {
			_ = t.finish(ctx) // if not, the remaining spare keys must do
		}
		if t.rare == nil {
			t.rare = map[desk.Key]bool{}
		}
		t.rare[key] = true
	}
	if err := t.desktop.Input.KeyDown(ctx, key); err != nil {
		return err
	}
	w, ok, err := t.desktop.Windows.KeyWindow()
	if t.windows == nil {
		t.windows = map[desk.WindowID]desk.Window{}
	}
	if ok {
		t.windows[w.ID] = w
	}
	return err
}

// finish waits for the windows to read their keys, and restores the layout if all can confirm that they have.
func (t *typist) finish(ctx context.Context) error {
	confirmed := true
	for id, w := range t.windows {
		switch err := t.desktop.Windows.Ping(ctx, w, finishLimit); {
		case errors.Is(err, desk.ErrStalled):
			return errors.New("an application is not responding, and will get the last keys when it does")
		case err != nil:
			return err
		}
		confirmed = confirmed && w.CanPing
		delete(t.windows, id)
	}
	t.rare = nil
	if !confirmed {
		return nil
	}
	return t.desktop.Input.RestoreLayout()
}
