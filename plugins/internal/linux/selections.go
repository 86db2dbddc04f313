package linux

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// selections is desk.Clipboard. X11 has two: what copy and paste use, and the selected text.
type selections struct{ clipboard, primary *clipboard.Board }

func newSelections(display *x11.Display) selections {
	return selections{clipboard.New(display, clipboard.Clipboard), clipboard.New(display, clipboard.Primary)}
}

func (s selections) Text(ctx context.Context) (string, error) { return s.clipboard.Text(ctx) }

func (s selections) Stamp(ctx context.Context) (string, error) { return s.clipboard.Stamp(ctx) }

func (s selections) SetText(ctx context.Context, text string) error {
	_, err := s.clipboard.SetText(ctx, text)
	return err
}

func (s selections) HasSelection(w desk.Window) bool { return s.primary.IsOwnedBy(w.ID) }

func (s selections) Lend(ctx context.Context, text string, to desk.Window, terminal bool) (desk.Loan, error) {
	boards := []*clipboard.Board{s.clipboard}
	if terminal {
		// Terminals paste the primary selection. Taking that from a field would unselect its text.
		boards = append(boards, s.primary)
	}
	l := &loan{to: to}
	for _, board := range boards {
		if err := l.add(ctx, board, text); err != nil {
			return nil, errors.Join(err, l.Restore(context.WithoutCancel(ctx)))
		}
	}
	return l, nil
}

// A loan is one text on one or both selections.
type loan struct {
	to               desk.Window
	lent             []lentBoard
	awaited, fetched bool
}

type lentBoard struct {
	board *clipboard.Board
	saved *clipboard.Saved
	offer *clipboard.Offer
}

func (l *loan) add(ctx context.Context, board *clipboard.Board, text string) error {
	saved, err := board.Save(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", desk.ErrClipboardUnsaved, err)
	}
	board.Supersede(l.to)
	offer, err := board.Lend(ctx, text, saved)
	if err == nil {
		l.lent = append(l.lent, lentBoard{board, saved, offer})
	}
	return err
}

// PasteKey is one that every toolkit and terminal knows, and every layout has.
func (l *loan) PasteKey() desk.Chord { return desk.Chord{desk.Shift, desk.Insert} }

func (l *loan) AwaitFetched(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	fetched := make(chan error, len(l.lent))
	for _, lent := range l.lent {
		go func() { fetched <- lent.offer.WaitFetched(ctx, l.to.ID) }()
	}
	var err error
	for range l.lent { // an application may take one selection for itself, and paste the other
		if err = <-fetched; err == nil {
			break
		}
	}
	l.awaited, l.fetched = true, err == nil
	return err
}

func (l *loan) Restore(ctx context.Context) (err error) {
	for _, lent := range l.lent {
		if l.awaited && !l.fetched {
			lent.offer.KeepFor(l.to)
		}
		err = errors.Join(err, lent.board.Restore(ctx, lent.saved))
	}
	return err
}
