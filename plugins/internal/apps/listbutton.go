package apps

import (
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// listButtonDriver chooses in a drop-down that is only a button while it is closed. It tells its
// options and its choice in the open list alone, so that is opened once more to read the choice back.
func listButtonDriver() act.Driver {
	return act.Driver{
		Handles:  func(e *act.Element) bool { return e.Node.IsListButton() },
		SetValue: chooseInPopup,
	}
}

func chooseInPopup(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	option, err := openAt(ctx, s, e, value)
	if err != nil {
		return "", errors.Join(err, closePopup(ctx, s, e))
	}
	if !option.Node.States.Has(desk.Selected) {
		if err := s.Click(ctx, option); err != nil {
			return "", errors.Join(err, closePopup(ctx, s, e))
		}
		if err := awaitClosed(ctx, e); err != nil {
			return "", errors.Join(err, closePopup(ctx, s, e))
		}
		if s.Input.CheckFocus(ctx, e.Tree.Window) != nil {
			return "", act.Unverified("its option was clicked, and that has opened another window")
		}
		if option, err = openAt(ctx, s, e, option.Name); err != nil {
			return "", errors.Join(act.Unverified("its option was clicked, and its list could not be read again"), closePopup(ctx, s, e))
		}
		if !option.Node.States.Has(desk.Selected) {
			err = fmt.Errorf("%s did not take %s", e, ui.Quote(option.Name, ui.MaxName))
		}
	}
	return option.Name, errors.Join(err, closePopup(ctx, s, e))
}

// openAt opens the list, and finds an option in it.
func openAt(ctx context.Context, s *act.Session, e *act.Element, name string) (*act.Element, error) {
	open, err := isOpen(ctx, e)
	if err == nil && !open {
		err = s.Click(ctx, e)
	}
	if err != nil {
		return nil, err
	}
	var options []*ui.Item
	listed := func() (bool, error) {
		t, err := s.Reader.ReadNow(ctx, e.Tree.Window.ID, desk.ReadOptions{Offscreen: true, AllRows: true, NoCells: true})
		if err == nil {
			options = ui.Filter(ui.Items(t), func(it *ui.Item) bool { return it.Node.Popup && it.Role == "cell" && it.Name != "" })
		}
		return len(options) > 0, err
	}
	if err := act.Await(ctx, listed, func() error { return fmt.Errorf("%s was clicked, and shows no list", e) }); err != nil {
		return nil, err
	}
	found := ui.Named(options, name)
	if len(found) == 0 {
		return nil, act.NoOption(e, name, options)
	}
	return s.Reader.Element(found[0]), nil
}

func isOpen(ctx context.Context, e *act.Element) (bool, error) {
	err := e.Refresh(ctx)
	return e.Node.States.Has(desk.Expanded), err
}

func awaitClosed(ctx context.Context, e *act.Element) error {
	closed := func() (bool, error) {
		open, err := isOpen(ctx, e)
		if errors.Is(err, desk.ErrStale) {
			return true, nil
		}
		return !open, err
	}
	return act.Await(ctx, closed, func() error { return fmt.Errorf("the list of %s did not close", e) })
}

// closePopup never presses Escape without an open list: it would close the dialog.
func closePopup(ctx context.Context, s *act.Session, e *act.Element) error {
	if open, err := isOpen(ctx, e); !open || err != nil {
		return nil //nolint:nilerr // what is gone has no list
	}
	if err := s.PressKeys(ctx, "Escape"); err != nil {
		return err
	}
	return awaitClosed(ctx, e)
}
