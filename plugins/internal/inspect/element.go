package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// Element is a live element, for one goroutine. Its item is as it was when it was found or last
// refreshed; its own methods ask the application again.
type Element struct {
	*ui.Item
	reader *Reader
}

// Element makes an item live.
func (r *Reader) Element(it *ui.Item) *Element { return &Element{Item: it, reader: r} }

// Traits are those of the element's node.
func (e *Element) Traits() *desk.Traits { return e.Node.Traits }

// Controls operate the nodes of the element's tree. Pass their errors through Explain.
func (e *Element) Controls() desk.Controls { return e.Tree.Controls }

// Explain adds the element to an error of its Controls.
func (e *Element) Explain(err error) error {
	switch {
	case errors.Is(err, desk.ErrStale):
		return desk.StaleRef(e.Ref)
	case errors.Is(err, desk.ErrUnsupported), errors.Is(err, desk.ErrNotResponding):
		return fmt.Errorf("%s: %w", e, err)
	}
	return err
}

// Refresh reads the states and places of the element and its ancestors again.
func (e *Element) Refresh(ctx context.Context) error {
	windows := e.reader.Backend.Windows
	w, err := windows.Get(e.Tree.Window.ID)
	if errors.Is(err, desk.ErrWindowGone) {
		return desk.StaleRef(e.Ref)
	}
	if err != nil {
		return err
	}
	e.Tree.Window = w
	if e.Tree.Popups, err = desk.OpenPopups(windows); err != nil {
		return err
	}
	if err := e.Controls().Refresh(ctx, cmp.Or(e.Entry, e.Node)); err != nil {
		return e.Explain(err)
	}
	if e.Node.States.Has(desk.Defunct) {
		return desk.StaleRef(e.Ref)
	}
	return nil
}

// RefreshShown is Refresh before a value is read. A page that hides an element, as it does all that is
// behind a modal dialog, tells it as empty and unticked whatever it holds. So that counts as gone.
func (e *Element) RefreshShown(ctx context.Context) error {
	err := e.Refresh(ctx)
	if err == nil && e.Node.Hidden && e.Traits().Scripted {
		return desk.StaleRef(e.Ref)
	}
	return err
}

// Reread finds the element in a fresh tree, with its value and what is below it.
func (e *Element) Reread(ctx context.Context, opts desk.ReadOptions) (*ui.Item, error) {
	scene, err := e.reader.Scene()
	if err != nil {
		return nil, err
	}
	opts.Renamed = true
	return e.reader.byRef(ctx, scene, e.Ref, opts)
}

// Recheck fails if the element's object has come to stand for something else.
func (e *Element) Recheck(ctx context.Context) error {
	if e.Node.Slot == "" {
		return nil
	}
	scene, err := e.reader.Scene()
	if err == nil {
		_, err = e.reader.byRef(ctx, scene, e.Ref, desk.ReadOptions{})
	}
	return err
}

// Bounds is where the element is now, whether or not that is in view.
func (e *Element) Bounds(ctx context.Context) (image.Rectangle, error) {
	if err := e.Refresh(ctx); err != nil {
		return image.Rectangle{}, err
	}
	if e.Node.Hidden || e.Node.Box.Empty() {
		return image.Rectangle{}, fmt.Errorf("%s is not showing", e)
	}
	return e.Node.Box, nil
}

// Text reads the element's text. That of a password field is one bullet a character.
func (e *Element) Text(ctx context.Context) (desk.Text, error) {
	if e.Entry == nil {
		return desk.Text{}, fmt.Errorf("text of %s: %w", e, desk.ErrUnsupported)
	}
	t, err := e.Controls().Text(ctx, e.Entry, e.Password)
	if errors.Is(err, desk.ErrUnsupported) { // as is also said of what is gone
		return desk.Text{}, cmp.Or(e.Refresh(ctx), fmt.Errorf("text of %s: %w", e, err))
	}
	if err != nil {
		return desk.Text{}, e.Explain(err)
	}
	if t.Content == "" && e.Traits().Scripted {
		return t, e.RefreshShown(ctx)
	}
	if !e.Traits().RichText || !strings.Contains(t.Content, desk.Embedded) {
		return t, nil
	}
	whole, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true, WholeText: true})
	if err != nil {
		return desk.Text{}, err
	}
	end := utf8.RuneCountInString(whole.Value)
	rich := desk.Text{Content: whole.Value, Caret: end, SelStart: end, SelEnd: end}
	if t.SelStart < t.SelEnd {
		findSelection(ctx, whole, &rich)
	}
	return rich, nil
}

// findSelection sets the selection of a rich editor's text from those of the runs that it is made of.
func findSelection(ctx context.Context, editor *ui.Item, t *desk.Text) {
	rest, offset, found := t.Content, 0, false
	for n := range editor.Node.All() {
		if len(n.Children) > 0 {
			continue
		}
		run, err := editor.Tree.Controls.Text(ctx, n, false)
		words := strings.TrimSpace(run.Content) // as the editor's text has them at the ends of a paragraph
		before, after, ok := strings.Cut(rest, words)
		if err != nil || !ok {
			continue
		}
		lead, _, _ := strings.Cut(run.Content, words)
		start := offset + utf8.RuneCountInString(before) - utf8.RuneCountInString(lead)
		rest, offset = after, offset+utf8.RuneCountInString(before+words)
		if run.SelStart < run.SelEnd {
			if !found {
				t.SelStart, found = max(0, start+run.SelStart), true
			}
			t.SelEnd = start + run.SelEnd
		}
	}
}
