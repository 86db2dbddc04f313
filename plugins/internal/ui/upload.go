package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	noFileChosen   = ": No file chosen"
	chooserAdvice  = "to choose a file, type_text its path with submit; the Enter key cancels"
	chooserTimeout = 30 * time.Second // the browser loads GTK's chooser on first use
)

// IsFileChooser reports whether w is the dialog of a page's file input. Chromium gives it no tree,
// and makes Cancel its default button.
func IsFileChooser(w x11.Window) bool {
	return oneOf(w.Title, "Open File", "Open Files") && strings.Contains(strings.ToLower(w.App), "chrom")
}

// IsFileInput reports whether the element is a page's field for a file.
func (e *Element) IsFileInput() bool {
	n := e.item.node
	return n.web && n.is(atspi.RoleButton) && n.attributes["tag"] == "input" &&
		(e.item.value != "" || strings.HasSuffix(n.name, noFileChosen) || strings.HasPrefix(n.name, "Choose File"))
}

// ConfirmChooser presses the Open button of a file chooser, until it closes.
func (d *Desktop) ConfirmChooser(ctx context.Context, chooser x11.Window) error {
	closed := func() (bool, error) {
		s, err := d.scene()
		return err == nil && !slices.ContainsFunc(s.windows, func(w x11.Window) bool { return w.ID == chooser.ID }), err
	}
	// The button is enabled some time after a path is entered, and a list of completions takes its key.
	for range 3 {
		if err := d.closeMenus(ctx); err != nil {
			return err
		}
		if err := d.hands.Press(ctx, "alt+o"); err != nil {
			return err
		}
		if ok, err := poll(ctx, effectTimeout/2, closed); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("window %s did not accept the path, and is still open; use screenshot", chooser)
}

func (e *Element) setFile(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() || !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s takes the absolute path of a file on this desktop, and %s is none", e, quote(path, maxName))
	}
	if err := e.click(ctx); err != nil {
		return "", err
	}
	var chooser x11.Window
	ok, err := poll(ctx, chooserTimeout, func() (bool, error) {
		s, err := e.d.scene()
		if err == nil {
			chooser, _ = s.pick("") // the zero window is no chooser
		}
		return chooser.Active && chooser.ID != e.tree.window.ID, err
	})
	if !ok || !IsFileChooser(chooser) {
		return "", errors.Join(err, fmt.Errorf("%s was clicked, and opened no file chooser that set_value knows; go on with screenshot", e))
	}
	if err = e.d.hands.Press(ctx, "ctrl+l"); err == nil {
		err = e.d.hands.Paste(ctx, e, path) // keys would race with the chooser's completion
	}
	if err == nil {
		err = e.d.ConfirmChooser(ctx, chooser)
	}
	if err != nil {
		return "", err
	}
	var name string
	ok, err = poll(ctx, 2*effectTimeout, func() (ok bool, err error) {
		name, err = get(ctx, e, e.item.node.path, atspi.Name())
		return strings.HasSuffix(name, ": "+filepath.Base(path)), err
	})
	if err == nil && !ok {
		err = fmt.Errorf("the file was chosen, but %s shows %s", e, quote(name, maxName))
	}
	return filepath.Base(path), err
}
