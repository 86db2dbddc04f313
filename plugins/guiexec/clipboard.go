package guiexec

import (
	"context"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

type clipboardArgs struct {
	Text string `json:"text"`
	observation
}

func (e *executor) setClipboard(ctx context.Context, in clipboardArgs) (sdk.Result, error) {
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		// A paste key that is still on its way was meant for the old text.
		if err := s.Input.CatchUp(ctx); err != nil {
			return "", err
		}
		err := s.Clipboard.SetText(ctx, in.Text)
		return fmt.Sprintf("The clipboard holds %s.", ui.Characters(in.Text)), err
	})
}
