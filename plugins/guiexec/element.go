package guiexec

import (
	"context"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

type setValueArgs struct {
	ui.Target
	Value string `json:"value" jsonschema:"text, true or false, an option's name, a number, YYYY-MM-DD, or a file's path"`
	observation
}

func (e *executor) setValue(ctx context.Context, in setValueArgs) (sdk.Result, error) {
	if in.IsZero() || in.IsWindow() {
		return sdk.Result{}, act.ErrNoTarget
	}
	value, err := act.Typable(in.Value)
	if err != nil {
		return sdk.Result{}, err
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		element, err := s.Resolve(ctx, in.Target, ui.Settable)
		if err != nil {
			return "", err
		}
		return s.SetAndSay(ctx, element, value)
	})
}

type menuArgs struct {
	Path   []string `json:"path" jsonschema:"such as [\"File\", \"Save As\"]"`
	Window string   `json:"window,omitempty" jsonschema:"default: the active one"`
	observation
}

func (e *executor) selectMenu(ctx context.Context, in menuArgs) (sdk.Result, error) {
	if len(in.Path) == 0 {
		return sdk.Result{}, act.ErrEmptyPath
	}
	if len(in.Path) == 1 {
		in.Path = strings.Split(in.Path[0], " > ") // as replies write it
	}
	return e.actor.Do(ctx, in.mode(), func(s *act.Session) (string, error) {
		item, err := s.SelectMenu(ctx, in.Window, in.Path)
		if err != nil {
			return "", err
		}
		menus := in.Path[: len(in.Path)-1 : len(in.Path)-1]
		path := strings.Join(append(menus, item.Name), " > ")
		if item.Traits().FromPixels {
			return fmt.Sprintf("Chose %s; not verified, as OCR cannot tell whether an item is disabled or only opens a submenu.", path), nil
		}
		return fmt.Sprintf("Chose %s.", path), nil
	})
}
