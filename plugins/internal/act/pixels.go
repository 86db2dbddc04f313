package act

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// An element that OCR has read has no controls and tells no state. It is operated as a person
// would, and nothing that is done to it is verified.

// focusInPixels clicks a field, and puts its caret at the end.
func (s *Session) focusInPixels(ctx context.Context, e *Element) (*Field, error) {
	if !e.Node.States.Has(desk.Focusable) {
		return nil, fmt.Errorf("OCR sees no field that belongs to %s; take a screenshot, and give the field's x and y", e)
	}
	if err := s.Click(ctx, e); err != nil {
		return nil, err
	}
	f, err := s.readField(ctx, e)
	if err != nil || e.Entry == nil {
		return f, err
	}
	return f, s.PressKeys(ctx, "ctrl+End")
}

// selectAllInPixels does without ctrl+a, which in Tk and Motif goes to the start of the line.
func (s *Session) selectAllInPixels(ctx context.Context) error {
	return s.PressKeys(ctx, "ctrl+End ctrl+shift+Home")
}

// setInPixels replaces a field's text, and says what OCR reads there afterwards.
func (s *Session) setInPixels(ctx context.Context, e *Element, value string) (string, error) {
	if e.Entry == nil {
		return "", fmt.Errorf("the state of %s cannot be read, so it was not set; take a screenshot, and use click", e)
	}
	if !e.IsMultiline() && strings.ContainsAny(value, "\t\n") {
		return "", fmt.Errorf("%s takes one line, and the value has a tab or a line break", e)
	}
	before := e.Entry.Text
	f, err := s.focusInPixels(ctx, e)
	if err != nil {
		return "", err
	}
	if _, err := s.Fill(ctx, f, Typing{Text: value, Replace: true}); err != nil {
		return "", err
	}
	shows, err := until.True(ctx, desk.BriefWait, func() (bool, error) {
		err := e.Refresh(ctx)
		return desk.FoldLookalikes(e.Entry.Text) == desk.FoldLookalikes(value), err
	})
	if err != nil {
		return fmt.Sprintf("Typed the value into %s; not verified, and OCR no longer finds the field.", e), ctx.Err()
	}
	if !shows && e.Entry.Text == before {
		return "", fmt.Errorf("the value was typed into %s, and OCR sees no change there: it may be a drop-down or read-only, or hide its text; take a screenshot", e)
	}
	return fmt.Sprintf("Typed the value into %s; not verified, as there are only pixels: OCR reads %s.", e, ui.Excerpt(e.Entry.Text, 0)), nil
}

// selectMenuInPixels clicks the first name of the path in the window, and each further one in the popup that has then opened.
func (s *Session) selectMenuInPixels(ctx context.Context, w desk.Window, path []string) (e *Element, err error) {
	for i, name := range path {
		var it *ui.Item
		if it, err = s.awaitMenuText(ctx, w, name, e); err == nil {
			e = s.Reader.Element(it)
			err = s.Click(ctx, e)
		}
		if err != nil && i > 0 {
			return nil, errors.Join(err, s.CloseMenus(ctx))
		} else if err != nil {
			return nil, err
		}
	}
	s.noteItem(ctx, e.Item)
	return e, nil
}

// awaitMenuText finds a text in the topmost popup once parent has opened one. Without a parent the window will do.
func (s *Session) awaitMenuText(ctx context.Context, w desk.Window, name string, parent *Element) (*ui.Item, error) {
	var shown, found []*ui.Item
	_, err := until.True(ctx, EffectTimeout, func() (bool, error) {
		scene, err := s.Reader.Scene()
		if err != nil {
			return false, err
		}
		t, err := s.Reader.ReadOrRecognize(ctx, scene, w, desk.ReadOptions{NoWait: true})
		if err != nil {
			return false, err
		}
		topmost := t.Roots[len(t.Roots)-1]
		if parent != nil && (topmost == t.Roots[0] || topmost.Ref == parent.Node.Parent.Ref) {
			return false, nil
		}
		shown = ui.Filter(ui.Items(t), func(it *ui.Item) bool { return it.Node.Parent == topmost })
		found = ui.Filter(ui.Find([]*ui.Tree{t}, name, "menuitem"), func(it *ui.Item) bool { return parent == nil || it.Node.Parent == topmost })
		return len(found) > 0 || parent == nil, nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return found[0], nil // a menu bar is above whatever else has the name
	case len(shown) == 0 && parent != nil:
		return nil, fmt.Errorf("%s was clicked, and OCR sees no menu open; take a screenshot", parent)
	}
	return nil, fmt.Errorf("OCR finds no menu item named %s; it reads %s", ui.Quote(name, ui.MaxName), ui.List(shown, 20))
}
