package apps

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// A caret is the paragraph or shape of a document that takes text now.
type caret struct {
	*act.Element
	text desk.Text
}

// caretIn is nil while the keyboard is not in the text of e's document. With whole, its tree has
// the paragraphs that are out of view.
func caretIn(ctx context.Context, s *act.Session, e *act.Element, whole bool) (*caret, error) {
	t, err := s.Reader.ReadNow(ctx, e.Tree.Window.ID, desk.ReadOptions{WholeText: true, Offscreen: whole})
	if err != nil {
		return nil, err
	}
	focus := t.Focus()
	if focus == nil && !whole && t.Lacks(desk.ScrolledAway) {
		return caretIn(ctx, s, e, true)
	}
	if focus == nil || focus.Entry == nil || documentOf(focus.Node) == nil {
		return nil, nil
	}
	at := &caret{Element: s.Reader.Element(focus)}
	at.text, err = at.Text(ctx)
	return at, err
}

func awaitCaret(ctx context.Context, s *act.Session, e *act.Element) (at *caret, err error) {
	found := func() (bool, error) {
		at, err = caretIn(ctx, s, e, false)
		return at != nil, err
	}
	return at, act.Await(ctx, found, func() error { return fmt.Errorf("the text was not sent: %s has no caret", e) })
}

// around is the paragraphs up to the caret or the selection, and what follows that in the last of them.
func (c *caret) around() (lines []string, tail string) {
	for it := range c.Tree.Root.All() {
		if it == c.Item || c.Node.IsShape() {
			break
		}
		// Headers, notes and frames lie between the paragraphs of the body.
		if n := it.Node; it.Entry != nil && (n.Parent == c.Node.Parent || n.Parent == documentOf(c.Node)) {
			lines = append(lines, strings.Split(n.Text, "\n")...)
		}
	}
	head, tail := (&act.Field{Text: c.text}).Around()
	return append(lines, strings.Split(head, "\n")...), tail
}

// checkProse waits until the caret stands after the text. Where that has replaced all of e, nothing
// else may be left of it.
func checkProse(ctx context.Context, s *act.Session, e *act.Element, before *caret, in act.Typing) error {
	var shown string
	whole := false
	arrived := func() (bool, error) {
		now, err := caretIn(ctx, s, e, whole)
		if now == nil || err != nil {
			return false, err
		}
		lines, tail := now.around()
		count := strings.Count(in.Text, "\n") + 1
		shown = strings.Join(lines[max(0, len(lines)-count):], "\n") + tail
		head, above, ok := cutTyped(lines, in.Text, now.Node.IsShape())
		whole = whole || !ok && above == 0
		if !in.Replace {
			return ok && (now.Ref != before.Ref || now.text != before.text), nil
		}
		isAlone := above == 0 || e.Node.Is(desk.RoleParagraph, desk.RoleHeading)
		return ok && isAlone && tail == "" && isBlank(head), nil
	}
	return act.Await(ctx, arrived, func() error {
		return fmt.Errorf("%s does not hold what was typed: it reads %s in place of %s. It may be protected, track changes, or correct what comes as keys",
			e, ui.Quote(shown, ui.MaxValue), ui.Quote(in.Text, ui.MaxValue))
	})
}

// listLabel is a bullet or a number, which a paragraph tells as if it were a part of its text.
var listLabel = regexp.MustCompile(`^(?:[^\pL\pN\s]|\(?[\pL\pN.]{1,12}[.)]|[\pN.]+) ?$`)

func isBlank(line string) bool { return line == "" || listLabel.MatchString(line) }

// cutTyped reports whether lines end with typed. It returns what precedes that in its first line, and
// how many lines lie above. In an outline, the tabs that begin a line have become its level.
func cutTyped(lines []string, typed string, outline bool) (head string, above int, ok bool) {
	for i, want := range slices.Backward(strings.Split(typed, "\n")) {
		if len(lines) == 0 {
			return "", 0, false
		}
		line := lines[len(lines)-1]
		lines = lines[:len(lines)-1]
		if outline && !strings.HasSuffix(line, want) {
			want = strings.TrimLeft(want, "\t")
		}
		// A paragraph that goes on over the end of a page is told as two.
		for len(line) < len(want) && strings.HasSuffix(want, line) && len(lines) > 0 && line != "" {
			line, lines = lines[len(lines)-1]+line, lines[:len(lines)-1]
		}
		if head, ok = strings.CutSuffix(line, want); !ok || i > 0 && !isBlank(head) {
			return "", len(lines), false
		}
	}
	return head, len(lines), true
}
