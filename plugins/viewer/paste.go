package viewer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
)

const (
	// typedText is the length up to which a line goes as keys, which every field takes.
	typedText = 400
	// pasteLimit is how long an application may take to ask for the text.
	pasteLimit = 5 * time.Second
)

// enter puts text at the focus and leaves it on no clipboard, where an agent could read it afterwards.
func (h *hands) enter(ctx context.Context, text string) error {
	text, err := keyboard.Normalize(text)
	if err != nil || text == "" {
		return err
	}
	layout, err := h.seat.keys.Layout()
	if err != nil {
		return err
	}
	if len(text) > typedText || strings.ContainsAny(text, "\t\n") || !layout.Types(text) {
		return h.paste(ctx, text)
	}
	_, err = h.seat.keys.Type(ctx, text, nil)
	return err
}

func (h *hands) paste(ctx context.Context, text string) (err error) {
	s := h.seat
	window, ok, err := s.x.ActiveWindow()
	if err != nil {
		return err
	} else if !ok {
		return errors.New("nothing was pasted, since no window has the keyboard; click on one first")
	}
	boards := []*clipboard.Board{h.clipboard}
	if !window.CanPing || strings.Contains(strings.ToLower(window.App), "term") {
		// Terminals paste the primary selection. Taking that from a field would unselect its text.
		boards = append(boards, h.primary)
	}
	limited, cancel := context.WithTimeout(ctx, pasteLimit)
	defer cancel()
	fetched := make(chan error, len(boards))
	for _, board := range boards {
		saved, errSave := board.Save(ctx)
		if errSave != nil {
			return fmt.Errorf("nothing was pasted, since the desktop's clipboard could not be saved: %w", errSave)
		}
		offer, errSet := board.SetText(ctx, text)
		if errSet != nil {
			return errSet
		}
		defer func() { err = errors.Join(err, board.Restore(context.WithoutCancel(ctx), saved)) }()
		go func() { fetched <- offer.WaitFetched(limited, window.ID) }()
	}
	if _, err := s.keys.Press(ctx, []keyboard.Chord{{keyboard.Shift, keyboard.Insert}}, nil); err != nil {
		return err
	}
	if err := <-fetched; limited.Err() != nil {
		return errors.New("the application did not take the paste; click into a field, and try again")
	} else if err != nil {
		return err
	}
	if window.CanPing {
		_ = s.x.Ping(limited, window.ID) // it may ask more than once for one paste
	}
	return nil
}
