package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// defaultPasteLimit is how long a window gets to ask for the text after the paste key.
const defaultPasteLimit = 15 * time.Second

// ErrNotPasted is wrapped by Paste's error when the window did not ask for the text in time.
var ErrNotPasted = errors.New("did not paste")

// A PasteRequest is text for the window that has the keyboard.
type PasteRequest struct {
	Text   string
	Window desk.Window
	// Terminal means that the focus is in a terminal, or may be.
	Terminal bool
	// Limit is how long the window gets to ask for the text; 15 s if zero.
	Limit time.Duration
	// Landed, if set, waits until the text shows. An application may ask more than once for
	// one paste, so the text stays on the clipboard until then.
	Landed func(context.Context)
	// Keep, if set, is given the loan after a paste that was taken, and restores it when it sees fit.
	Keep func(desk.Loan)
}

// replaceSelection types the first character of the text, and returns the rest, where the paste
// could leave selected text standing: in a window that only may be a terminal.
func replaceSelection(ctx context.Context, b *desk.Backend, r PasteRequest) (rest string, err error) {
	first, size := utf8.DecodeRuneInString(r.Text)
	if !r.Terminal || r.Window.SeemsTerminal() {
		return r.Text, nil
	}
	if size == 0 || unicode.IsControl(first) {
		return r.Text, nil
	}
	onLayout, err := b.Input.OnLayout(string(first))
	if err != nil {
		return "", err
	}
	// A window that answers no ping may have yet to read the click that selects. A key of the layout costs nothing.
	maySelect := onLayout && !r.Window.CanPing
	if !maySelect && !b.Clipboard.HasSelection(r.Window) {
		return r.Text, nil
	}
	_, err = b.Input.Press(ctx, []desk.Chord{{desk.KeyForRune(first)}})
	return r.Text[size:], err
}

// Paste enters text by way of the clipboard, and then puts the clipboard back. It needs the input lock.
func Paste(ctx context.Context, b *desk.Backend, r PasteRequest) (err error) {
	if err := b.Input.CheckFocus(ctx, r.Window); err != nil {
		return fmt.Errorf("nothing was pasted: %w", err)
	}
	if r.Text, err = replaceSelection(ctx, b, r); err != nil || r.Text == "" {
		return err
	}
	loan, err := b.Clipboard.Lend(ctx, r.Text, r.Window, r.Terminal)
	if err != nil {
		return err
	}
	defer func() {
		if err == nil && r.Keep != nil {
			r.Keep(loan)
		} else {
			err = errors.Join(err, loan.Restore(context.WithoutCancel(ctx)))
		}
	}()
	if _, err := b.Input.Press(ctx, []desk.Chord{loan.PasteKey()}); err != nil {
		return err
	}
	limit := cmp.Or(r.Limit, defaultPasteLimit)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := loan.AwaitFetched(limited); err != nil {
		if ctx.Err() == nil && limited.Err() != nil {
			return fmt.Errorf("window %s %w within %s; it takes no paste, or is stalled and will get the text when it goes on", r.Window, ErrNotPasted, limit)
		}
		return err
	}
	// The window has read the keys before the paste key, so one that was lent for them can go.
	if err := b.Input.RestoreLayout(); err != nil {
		return err
	}
	if r.Landed != nil {
		r.Landed(ctx)
	}
	return b.Input.CatchUp(ctx)
}
