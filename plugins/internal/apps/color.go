package apps

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// colorDriver sets a page's field for a colour, through the browser's picker. The tree calls the
// field a button and does not tell its value, which is therefore read from the screen.
func colorDriver() act.Driver {
	return act.Driver{
		Handles: func(e *act.Element) bool {
			return e.Traits().Scripted && e.Role == "button" && e.Node.Is(desk.RoleButton)
		},
		SetValue: setColor,
	}
}

func setColor(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	isColor, err := e.Controls().IsBlankInput(ctx, e.Node)
	if err != nil {
		return "", e.Explain(err)
	}
	if !isColor {
		return "", act.NoValue(e)
	}
	value = strings.ToLower(strings.TrimSpace(value))
	rgb, err := hex.DecodeString(strings.TrimPrefix(value, "#"))
	if err != nil || len(rgb) != 3 {
		return "", fmt.Errorf("%s takes a colour such as #1a80ff", e)
	}
	value = "#" + hex.EncodeToString(rgb)
	if err := s.Click(ctx, e); err != nil {
		return "", err
	}
	if e.Traits().ColorsInDialog {
		err = pickInDialog(ctx, s, e, value)
	} else {
		err = pickInPopup(ctx, s, e, rgb)
	}
	if err != nil {
		return "", err
	}
	holds := func() (string, bool, error) {
		shows, err := colorOf(ctx, s, e)
		return shows, shows == value, err
	}
	var shows string
	taken := func() (ok bool, err error) {
		shows, ok, err = holds()
		return ok, err
	}
	if err := act.Await(ctx, taken, func() error { return fmt.Errorf("%s did not take %s: it shows %s", e, value, shows) }); err != nil {
		return "", err
	}
	return value, act.Confirm(ctx, e, holds)
}

// pickInPopup fills the picker's last fields, which are for red, green and blue, backwards.
func pickInPopup(ctx context.Context, s *act.Session, e *act.Element, rgb []byte) error {
	ready := func() (bool, error) { // the picker has taken the keyboard
		err := e.Refresh(ctx)
		return len(e.Tree.Popups) > 0 && !e.IsFocused(), err
	}
	if err := act.Await(ctx, ready, func() error { return noPicker(e) }); err != nil {
		return err
	}
	keys := "shift+Tab"
	for _, channel := range []byte{rgb[2], rgb[1], rgb[0]} {
		keys += " shift+Tab " + strings.Join(strings.Split(fmt.Sprint(channel), ""), " ")
	}
	return s.PressKeys(ctx, keys+" Return")
}

func pickInDialog(ctx context.Context, s *act.Session, e *act.Element, value string) error {
	var dialog desk.Window
	opened, err := until.True(ctx, chooserTimeout, func() (ok bool, err error) {
		dialog, ok, err = s.Windows.Active()
		return ok && dialog.ID != e.Tree.Window.ID, err
	})
	if !opened {
		return errors.Join(err, noPicker(e))
	}
	find := func(name string) (found *act.Element, err error) {
		_, _ = until.True(ctx, act.EffectTimeout, func() (bool, error) { // the last attempt stands
			found, err = s.Reader.Resolve(ctx, ui.Target{Window: dialog.Ref(), Name: name})
			return err == nil, nil
		})
		return found, err
	}
	for _, step := range []struct {
		name string
		do   func(*act.Element) error
	}{
		{"Custom color", func(button *act.Element) error { return s.Click(ctx, button) }},
		{"Color Name", func(field *act.Element) error {
			if err := s.Retype(ctx, field, value); err != nil {
				return err
			}
			return s.PressKeys(ctx, "Return")
		}},
		{"Select", func(button *act.Element) error { return s.Click(ctx, button) }},
	} {
		part, err := find(step.name)
		if err == nil {
			err = step.do(part)
		}
		if err != nil {
			return fmt.Errorf("the picker of %s is still open: %w", e, err)
		}
	}
	return nil
}

func noPicker(e *act.Element) error {
	return fmt.Errorf("%s was clicked, and opened no picker; go on with screenshot", e)
}

// colorOf is the colour in the middle of an element.
func colorOf(ctx context.Context, s *act.Session, e *act.Element) (color string, err error) {
	box, err := e.Bounds(ctx)
	if err != nil {
		return "", err
	}
	middle := desk.Centre(box)
	err = s.Screen.Grab(ctx, image.Rectangle{Min: middle, Max: middle.Add(image.Pt(1, 1))}, func(f pixels.Frame) error {
		color = "#" + hex.EncodeToString([]byte{f.Pix[2], f.Pix[1], f.Pix[0]})
		return nil
	})
	return color, err
}
