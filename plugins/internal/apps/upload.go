package apps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// chooserTimeout allows for a browser that loads its file chooser on first use.
const chooserTimeout = 30 * time.Second

// uploadDriver gives a file to a page's file input, through the browser's file chooser.
func uploadDriver() act.Driver {
	return act.Driver{
		Handles: isFileInput, TakesText: true, SetValue: setFile,
		WantsTyping: func(s *act.Session, f *act.Field, in act.Typing) bool {
			confirms := in.Submit || strings.HasSuffix(in.Text, "\n")
			return namesFile(f, in) || confirms && s.Reader.IsFileChooser(f.Window)
		},
		Type: typePath,
	}
}

func isFileInput(e *act.Element) bool {
	n, traits := e.Node, e.Traits()
	if traits.NoFileChosen == "" || !n.Is(desk.RoleButton) || n.Attributes["tag"] != "input" {
		return false
	}
	return e.Value != "" || strings.HasSuffix(n.Name, traits.NoFileChosen) || strings.HasPrefix(n.Name, traits.ChooseFile)
}

// namesFile reports whether text is typed at a file input, where keys would do nothing.
func namesFile(f *act.Field, in act.Typing) bool {
	return in.Text != "" && f.Element != nil && isFileInput(f.Element)
}

func typePath(ctx context.Context, s *act.Session, f *act.Field, in act.Typing) (string, error) {
	if namesFile(f, in) {
		return typeAsValue(ctx, s, f, in)
	}
	in.Text = strings.TrimSuffix(in.Text, "\n") // Enter would cancel the chooser
	done, err := s.Fill(ctx, f, in)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(done + " Pressed Open."), confirmChooser(ctx, s, f.Window)
}

// confirmChooser presses the Open button of a file chooser, until it closes.
func confirmChooser(ctx context.Context, s *act.Session, chooser desk.Window) error {
	closed := func() (bool, error) {
		windows, err := s.Windows.List()
		return !slices.ContainsFunc(windows, chooser.Is), err
	}
	// The button is enabled some time after a path is entered, and a list of completions takes its key.
	for range 3 {
		if err := s.CloseMenus(ctx); err != nil {
			return err
		}
		if err := s.PressKeys(ctx, "alt+o"); err != nil {
			return err
		}
		if ok, err := until.True(ctx, act.EffectTimeout/2, closed); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("window %s did not accept the path, and is still open; use screenshot", chooser)
}

func setFile(ctx context.Context, s *act.Session, e *act.Element, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() || !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s takes the absolute path of a file on this desktop, and %s is none", e, ui.Quote(path, ui.MaxName))
	}
	chooser, err := openChooser(ctx, s, e)
	if err != nil {
		return "", err
	}
	if err := s.PressKeys(ctx, "ctrl+l"); err != nil {
		return "", err
	}
	if err := s.PasteFor(ctx, e, path); err != nil { // keys would race with the chooser's completion
		return "", err
	}
	if err := confirmChooser(ctx, s, chooser); err != nil {
		return "", err
	}
	var name string
	ok, err := until.True(ctx, 2*act.EffectTimeout, func() (ok bool, err error) {
		name, err = e.Controls().Name(ctx, e.Node)
		return strings.HasSuffix(name, " "+filepath.Base(path)), e.Explain(err)
	})
	if err == nil && !ok {
		err = fmt.Errorf("the file was chosen, but %s shows %s", e, ui.Quote(name, ui.MaxName))
	}
	return filepath.Base(path), err
}

func openChooser(ctx context.Context, s *act.Session, e *act.Element) (chooser desk.Window, err error) {
	if err := s.Click(ctx, e); err != nil {
		return chooser, err
	}
	opened, err := until.True(ctx, chooserTimeout, func() (ok bool, err error) {
		chooser, ok, err = s.Windows.Active()
		return ok && chooser.ID != e.Tree.Window.ID, err
	})
	if !opened || !s.Reader.IsFileChooser(chooser) {
		err = errors.Join(err, fmt.Errorf("%s was clicked, and opened no file chooser that set_value knows; go on with screenshot", e))
	}
	return chooser, err
}
