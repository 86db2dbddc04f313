package guiexec

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const maxOccurrence = 100000

type selectTextArgs struct {
	ui.Target
	Text       string `json:"text" jsonschema:"exact"`
	Occurrence int    `json:"occurrence,omitempty" jsonschema:"which one, from 1, if there are several"`
	observation
}

func (e *executor) selectText(ctx context.Context, in selectTextArgs) (sdk.Result, error) {
	text, err := act.Typable(in.Text)
	if err != nil {
		return sdk.Result{}, err
	}
	if text == "" {
		return sdk.Result{}, errors.New("text is empty; give the text to select")
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		return s.SelectText(ctx, in.Target, text, in.Occurrence)
	})
}
