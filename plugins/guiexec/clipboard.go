package guiexec

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/clipboard"
	"github.com/deskhost/deskhost/plugins/internal/linux/keyboard"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// pasteLimit is how long a window gets to ask for the text after the paste key.
const pasteLimit = 15 * time.Second

type clipboardArgs struct {
	Text string `json:"text"`
	observation
}

func (e *executor) setClipboard(ctx context.Context, in clipboardArgs) (sdk.Result, error) {
	return e.act(ctx, in.observation, func(s *seat) (string, error) {
		// A paste key that is still on its way was meant for the old text.
		if err := s.catchUp(ctx); err != nil {
			return "", err
		}
		_, err := s.clipboard.SetText(ctx, in.Text)
		return fmt.Sprintf("The clipboard holds %s.", characters(in.Text)), err
	})
}

// pasteInto pastes at the focus as one step of a longer action.
func (s *seat) pasteInto(ctx context.Context, element *ui.Element, text string) error {
	w, err := s.awaitKeyWindow(ctx)
	if err != nil {
		return err
	}
	return s.paste(ctx, &field{window: w, element: element}, text)
}

// paste enters text by shift+Insert, which every toolkit and terminal knows
// and every layout has, and then puts the clipboard back.
func (s *seat) paste(ctx context.Context, f *field, text string) (err error) {
	selections := []*clipboard.Board{s.clipboard}
	if f.element == nil || f.element.Role == "terminal" {
		// Terminals paste the primary selection. Taking that from a field would unselect its text.
		selections = append(selections, s.primary)
	}
	limited, cancel := context.WithTimeout(ctx, pasteLimit)
	defer cancel()
	fetched := make(chan error, len(selections))
	for _, selection := range selections {
		saved, errSave := selection.Save(ctx)
		if errSave != nil {
			return fmt.Errorf(`nothing was pasted, since the clipboard could not be saved; replace it with set_clipboard, or use method "keys": %w`, errSave)
		}
		offer, errSet := selection.SetText(ctx, text)
		if errSet != nil {
			return errSet
		}
		defer func() { err = errors.Join(err, selection.Restore(context.WithoutCancel(ctx), saved)) }()
		go func() { fetched <- offer.WaitFetched(limited, f.window.ID) }()
	}
	if err := s.press(ctx, []keyboard.Chord{{keyboard.Shift, keyboard.Insert}}); err != nil {
		return err
	}
	if err := <-fetched; err != nil {
		if ctx.Err() == nil && limited.Err() != nil {
			err = fmt.Errorf(`%s did not paste within %s; it is stalled or takes no paste, so look at it before trying method "keys"`, f, pasteLimit)
		}
		return err
	}
	// An application may ask more than once for one paste.
	if f.readable {
		await(ctx, f.element, func(t ui.Text) bool { return t != f.text && t.SelStart == t.SelEnd })
	}
	return s.catchUp(ctx)
}
