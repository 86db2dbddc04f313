package guiexec

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/sdk"
)

type typeArgs struct {
	Text   *string `json:"text,omitempty"`
	Secret string  `json:"secret,omitempty" jsonschema:"in place of text: the name of one from list_secrets"`
	ui.Target
	Replace bool   `json:"replace,omitempty" jsonschema:"replace what the field holds"`
	Submit  bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
	Method  string `json:"method,omitempty" jsonschema:"keys: real key presses, with observe none not read back; insert: all at once"`
	observation
}

func (e *executor) typeText(ctx context.Context, in typeArgs) (sdk.Result, error) {
	if in.Secret != "" {
		return e.typeSecret(ctx, in)
	}
	if in.Text == nil {
		return sdk.Result{}, errors.New(`missing required argument "text"`)
	}
	text, err := act.Typable(*in.Text)
	if err = errors.Join(err, in.Check()); err != nil {
		return sdk.Result{}, err
	}
	if text == "" && !in.Replace && !in.Submit {
		return sdk.Result{}, errors.New("the text is empty; to clear a field, set replace")
	}
	typing := act.Typing{Text: text, Method: act.Method(in.Method), Replace: in.Replace, Submit: in.Submit}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) { return s.TypeText(ctx, in.Target, typing) })
}

func (e *executor) typeSecret(ctx context.Context, in typeArgs) (sdk.Result, error) {
	var secret manifest.Secret
	switch {
	case in.Text != nil && *in.Text != "":
		return sdk.Result{}, errors.New("give text or secret, not both")
	case json.Unmarshal(sdk.Meta(ctx, manifest.SecretKey), &secret) != nil || secret.Name != in.Secret:
		return sdk.Result{}, errors.New(`nothing was typed: the host gives secrets only to the builtin guiexec of scope "desktop"`)
	}
	if err := in.Check(); err != nil {
		return sdk.Result{}, err
	}
	typing := act.Typing{Replace: in.Replace, Submit: in.Submit}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) { return s.TypeSecret(ctx, in.Target, secret, typing) })
}
