package linux

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
)

func (in *input) OnLayout(text string) (bool, error) {
	layout, err := in.keys.Layout()
	return err == nil && layout.Types(text), in.conn.Explain(err)
}

func (in *input) Press(ctx context.Context, chords []desk.Chord) (int, error) {
	if err := in.flushClicks(ctx); err != nil {
		return 0, err
	}
	w, _, err := in.conn.KeyWindow()
	if err != nil {
		return 0, err
	}
	sent, err := in.keys.Press(ctx, chords, in.barrier(w))
	if errors.Is(err, keyboard.ErrOffLayout) {
		sent, err = in.pressOffLayout(ctx, chords)
	}
	return sent, in.conn.Explain(err)
}

func (in *input) PressFor(ctx context.Context, chord desk.Chord, d time.Duration) error {
	if err := in.flushClicks(ctx); err != nil {
		return err
	}
	w, _, err := in.conn.KeyWindow()
	if err != nil {
		return err
	}
	in.noteHeld(nil)
	return in.conn.Explain(in.keys.PressFor(ctx, chord, d, in.barrier(w)))
}

// pressOffLayout serves a window that answers no ping, as for ctrl+c in xterm under a
// Russian layout. Down keeps the key that it lends, so it needs no word from the window.
func (in *input) pressOffLayout(ctx context.Context, chords []desk.Chord) (int, error) {
	for i, chord := range chords {
		err := ctx.Err()
		for _, key := range chord {
			if err == nil {
				err = in.keys.Down(key)
			}
		}
		for _, key := range slices.Backward(chord) {
			err = errors.Join(err, in.keys.Up(key))
		}
		if err != nil {
			return i, err
		}
	}
	return len(chords), nil
}

// barrier returns nil for a window that answers no ping. It waits for the
// window manager too, which would otherwise fall behind on changes of layout
// and stay busy long after the call.
func (in *input) barrier(w desk.Window) keyboard.Barrier {
	if !w.CanPing {
		return nil
	}
	return func(ctx context.Context) error {
		if err := in.windows.Ping(ctx, w, desk.StallLimit); err != nil {
			return err
		}
		return in.conn.SyncManager(ctx)
	}
}

func (in *input) Hold(ctx context.Context, modifiers desk.Chord, do func() error) error {
	if len(modifiers) == 0 {
		return do()
	}
	in.noteHeld(nil)
	return in.conn.Explain(in.keys.Hold(modifiers, func() error {
		if err := do(); err != nil {
			return err
		}
		return in.Flush(ctx)
	}))
}

func (in *input) KeyDown(ctx context.Context, k desk.Key) error {
	if err := in.flushClicks(ctx); err != nil {
		return err
	}
	if k.IsModifier() {
		in.noteHeld(nil)
	}
	return in.conn.Explain(in.keys.Down(k))
}

func (in *input) KeyUp(ctx context.Context, k desk.Key) error {
	if err := in.flushClicks(ctx); err != nil {
		return err
	}
	return in.conn.Explain(in.keys.Up(k))
}

func (in *input) RestoreLayout() error { return in.conn.Explain(in.keys.Unlend()) }
