package desk

import (
	"context"
	"errors"
)

// ErrClipboardUnsaved is wrapped by the error of Lend when it would lose what the clipboard holds.
var ErrClipboardUnsaved = errors.New("nothing was pasted, since the clipboard could not be saved")

// Clipboard is what copy and paste use on a desktop.
type Clipboard interface {
	// Text returns the clipboard's text, which is empty if nothing has been copied.
	Text(ctx context.Context) (string, error)
	SetText(ctx context.Context, text string) error
	// Stamp returns a value that is different after each copy, also of the same text.
	Stamp(ctx context.Context) (string, error)
	// HasSelection reports whether w's application has text selected that a loan to a terminal would unselect.
	HasSelection(w Window) bool
	// Lend saves what the clipboard holds, and puts text where the window's paste key will find it.
	// Terminals have conventions of their own. Use it through act.Paste.
	Lend(ctx context.Context, text string, to Window, terminal bool) (Loan, error)
}

// A Loan is text that is on the clipboard for one paste.
type Loan interface {
	// PasteKey is the chord that makes the window ask for the text.
	PasteKey() Chord
	// AwaitFetched returns once the window has been handed the text. A backend that cannot tell
	// waits for as long as that usually takes.
	AwaitFetched(ctx context.Context) error
	// Restore puts back what the clipboard held, unless something newer has been copied.
	// A window that was too slow to fetch the text still gets that when it comes to the paste key, and nothing else.
	Restore(ctx context.Context) error
}
