package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A span is a stretch of one node's text, in runes.
type span struct {
	owner      *ui.Item // the nearest item that the node is, or is in
	node       *desk.Node
	start, end int
}

// SelectText selects an occurrence of text, counted from 1, in a target or else at the focus.
// Occurrence 0 asks for the only one.
func (s *Session) SelectText(ctx context.Context, target ui.Target, text string, occurrence int) (string, error) {
	e, err := s.holderOfText(ctx, target)
	if err != nil {
		return "", err
	}
	if e.Password {
		return "", fmt.Errorf("%s is a password field, whose text is never read; use type_text with replace", e)
	}
	whole, err := e.Reread(ctx, desk.ReadOptions{Offscreen: true, WholeText: true})
	if err != nil {
		return "", err
	}
	spans, err := findText(ctx, whole, text)
	quoted, times := ui.Quote(text, ui.MaxValue), ui.Count(len(spans), "time")
	switch {
	case err != nil:
		return "", e.Explain(err)
	case len(spans) == 0:
		return "", fmt.Errorf("%s does not hold %s within one field, paragraph or style; see read_text%s",
			e, quoted, ui.Unsearched([]*ui.Item{whole}, ui.Query{Text: text}))
	case occurrence > len(spans):
		return "", fmt.Errorf("%s holds %s only %s", e, quoted, times)
	case occurrence == 0 && len(spans) > 1:
		return "", fmt.Errorf("%s holds %s %s; give occurrence, from 1", e, quoted, times)
	}
	found := spans[max(occurrence, 1)-1]
	if err := s.selectSpan(ctx, found); err != nil {
		return "", err
	}
	return fmt.Sprintf("Selected %s in %s; verified by reading the selection back.", quoted, found.owner), nil
}

func (s *Session) holderOfText(ctx context.Context, target ui.Target) (*Element, error) {
	if !target.IsZero() {
		return s.Resolve(ctx, target, func(it *ui.Item) bool { return it.Entry != nil })
	}
	if err := s.Input.CatchUp(ctx); err != nil {
		return nil, err
	}
	e, err := s.Reader.Focused(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; give a target", err)
	}
	if document := e.Node.Closest(desk.RoleDocumentText); document != nil { // and not just the paragraph with the caret
		e = s.Reader.Element(cmp.Or(e.Tree.ByRef(document.Ref), e.Item))
	}
	s.noteItem(ctx, e.Item)
	return e, nil
}

// findText lists the occurrences of a text in an item and below it, in reading order.
func findText(ctx context.Context, root *ui.Item, text string) (spans []span, err error) {
	owners := map[*desk.Node]*ui.Item{}
	for it := range root.All() {
		owners[it.Node] = it
	}
	var search func(n *desk.Node, owner *ui.Item) error
	search = func(n *desk.Node, owner *ui.Item) error {
		if owner = cmp.Or(owners[n], owner); owner.Password {
			return nil
		}
		isField := n.HoldsText && !strings.Contains(n.Text, desk.Embedded)
		if isField || len(n.Children) == 0 || n.Is(desk.RolePage) {
			found, err := spansIn(ctx, owner, n, text)
			spans = append(spans, found...)
			return err
		}
		for _, child := range n.Children {
			if err := search(child, owner); err != nil {
				return err
			}
		}
		return nil
	}
	err = search(root.Node, root)
	return spans, err
}

func spansIn(ctx context.Context, owner *ui.Item, n *desk.Node, text string) (spans []span, err error) {
	if text = plainSpaces(text); !strings.Contains(plainSpaces(n.Text+"\x00"+n.Name), text) {
		return nil, nil
	}
	t, err := owner.Tree.Controls.Text(ctx, n, false)
	if errors.Is(err, desk.ErrUnsupported) {
		return nil, nil // a name, and no text
	}
	length, end := utf8.RuneCountInString(text), 0
	between := strings.Split(plainSpaces(t.Content), text)
	for _, before := range between[:len(between)-1] {
		end += utf8.RuneCountInString(before) + length
		spans = append(spans, span{owner, n, end - length, end})
	}
	return spans, err
}

func (s *Session) selectSpan(ctx context.Context, want span) error {
	e := s.Reader.Element(want.owner)
	ready := s.prepare
	if e.IsEditable() {
		ready = s.Focus
	}
	if err := ready(ctx, e); err != nil {
		return err
	}
	err := e.Controls().Select(ctx, want.node, want.start, want.end)
	if errors.Is(err, desk.ErrUnsupported) && e.IsEditable() {
		err = s.selectByKeys(ctx, e, want)
	}
	refused := func() error { return fmt.Errorf("%s did not let its text be selected; use drag, or press_keys", e) }
	if errors.Is(err, desk.ErrUnsupported) {
		return refused()
	}
	if err != nil {
		return e.Explain(err)
	}
	return Await(ctx, func() (bool, error) {
		t, err := e.Controls().Text(ctx, want.node, false)
		return t.SelStart == want.start && t.SelEnd == want.end, e.Explain(err)
	}, refused)
}

// selectByKeys steps from the span's start to its end. One step may cover several runes, as in an
// emoji, so it goes on in either direction from where the application says that it has got to.
func (s *Session) selectByKeys(ctx context.Context, e *Element, want span) error {
	if err := e.Controls().Select(ctx, want.node, want.start, want.start); err != nil {
		return err
	}
	key, steps := "shift+Right", want.end-want.start
	for tries := 0; steps > 0 && tries <= want.end-want.start; tries++ {
		if err := s.PressKeys(ctx, strings.Join(slices.Repeat([]string{key}, steps), " ")); err != nil {
			return err
		}
		t, err := e.Controls().Text(ctx, want.node, false)
		if err != nil {
			return err
		}
		key, steps = "shift+Left", min(t.SelEnd-want.end, 1)
	}
	return nil
}
