package tree

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

func (c *controls) Text(ctx context.Context, n *desk.Node, masked bool) (desk.Text, error) {
	if n.IsShape() {
		return c.shapeText(ctx, n)
	}
	t, err := c.rawText(ctx, n, masked)
	if err == nil && !masked {
		err = c.toRunes(ctx, n, &t)
	}
	if err == nil && c.profile.UTF16Offsets && !masked {
		units := utf16.Encode([]rune(t.Content))
		for _, offset := range []*int{&t.Caret, &t.SelStart, &t.SelEnd} {
			*offset = len(utf16.Decode(units[:min(*offset, len(units))]))
		}
	}
	if err == nil && c.profile.ShortSelections && t.Caret != t.SelStart && t.Caret != t.SelEnd {
		runes := []rune(t.Content)
		undo := func(offset int) int { return len(utf16.Encode(runes[:min(offset, len(runes))])) }
		if start, end := undo(t.SelStart), undo(t.SelEnd); t.Caret == start || t.Caret == end {
			t.SelStart, t.SelEnd = start, min(end, len(runes))
		}
	}
	return t, err
}

// rawText has offsets in the toolkit's own units.
func (c *controls) rawText(ctx context.Context, n *desk.Node, masked bool) (t desk.Text, err error) {
	masked = masked || n.Is(desk.RolePasswordText)
	var selected [2]int
	length := -1
	err = c.batch(ctx, func(q *atspi.Batch) {
		atspi.Ask(q, n.ID, atspi.TextLength(), func(count int) {
			end := -1 // the end, wherever that is by then
			if length = count; c.profile.TextNeedsEnd {
				end = count
			}
			if !masked {
				c.askText(q, n, end, count, func(s string) { t.Content = withoutPadding(c.profile, s) })
			}
		})
		atspi.Ask(q, n.ID, atspi.Caret(), func(offset int) { t.Caret = max(0, offset) })
		atspi.Ask(q, n.ID, atspi.SelectionCount(), func(count int) {
			if count > 0 {
				atspi.Ask(q, n.ID, atspi.SelectedRange(), func(r [2]int) { selected = r })
			}
		})
	})
	if err != nil {
		return t, err
	}
	if length < 0 {
		return t, desk.ErrUnsupported
	}
	if masked {
		t.Content = strings.Repeat(desk.Bullet, length)
	}
	t.SelStart, t.SelEnd = t.Caret, t.Caret
	if start, end := selected[0], selected[1]; 0 <= start && start < end {
		t.SelStart, t.SelEnd = start, end
	}
	return t, nil
}

// askText asks for n's text up to end, which stands for length units.
func (c *controls) askText(q *atspi.Batch, n *desk.Node, end, length int, answer func(string)) {
	atspi.Ask(q, n.ID, atspi.Text(0, end), func(s string) {
		if answer(s); s != "" || !c.profile.LosesAstralText {
			return
		}
		units := make([]uint16, max(0, length))
		for i := range units {
			atspi.Ask(q, n.ID, atspi.Character(i), func(unit int) {
				if units[i] = uint16(unit); i == len(units)-1 {
					answer(string(utf16.Decode(units)))
				}
			})
		}
	})
}

// units is the length of s as the toolkit counts offsets.
func (c *controls) units(s string) int {
	if c.profile.UTF16Offsets {
		return len(utf16.Encode([]rune(s)))
	}
	return utf8.RuneCountInString(s)
}

// checkEditable fails unless n takes edits without keys.
func (c *controls) checkEditable(ctx context.Context, n *desk.Node) error {
	if toolkit.Of(n).NoInsertion || !n.IsEditable() {
		return desk.ErrUnsupported
	}
	has, err := get(ctx, c, n.ID, atspi.GetInterfaces())
	if err == nil && has&atspi.HasEditableText == 0 {
		return desk.ErrUnsupported
	}
	return err
}

func (c *controls) Insert(ctx context.Context, n *desk.Node, text string) error {
	if err := c.checkEditable(ctx, n); err != nil {
		return err
	}
	before, err := c.rawText(ctx, n, true) // only the selection matters
	if err != nil {
		return err
	}
	if before.SelStart < before.SelEnd {
		if err := c.tell(ctx, n.ID, atspi.DeleteText(before.SelStart, before.SelEnd)); err != nil {
			return err
		}
	}
	if err := c.tell(ctx, n.ID, atspi.InsertText(before.SelStart, text, c.profile.UTF16Insertion)); err != nil {
		return err
	}
	return c.placeCaret(ctx, n, before.SelStart+c.units(text))
}

func (c *controls) SetText(ctx context.Context, n *desk.Node, text string) error {
	if err := c.checkEditable(ctx, n); err != nil {
		return err
	}
	if err := c.tell(ctx, n.ID, atspi.SetText(text)); err != nil {
		return err
	}
	return c.placeCaret(ctx, n, c.units(text))
}

func (c *controls) PrepareCaret(ctx context.Context, n *desk.Node, keep bool) func() error {
	caret := -1
	if keep {
		caret, _ = get(ctx, c, n.ID, atspi.Caret()) // 0 if it has none
	}
	return func() error {
		if caret < 0 {
			caret, _ = get(ctx, c, n.ID, atspi.TextLength())
		}
		return c.placeCaret(ctx, n, caret)
	}
}

// placeCaret also drops the selection. Fields without a caret to set, such as a browser's for
// numbers, are no error.
func (c *controls) placeCaret(ctx context.Context, n *desk.Node, offset int) error {
	err := c.tell(ctx, n.ID, atspi.SetCaret(offset))
	if err == nil && c.profile.LateCaret {
		_, err = until.True(ctx, time.Second/2, func() (bool, error) {
			t, err := c.rawText(ctx, n, false)
			arrived := t.SelStart == offset && t.SelEnd == offset
			if err == nil && strings.Contains(t.Content, desk.Embedded) {
				// A rich editor does not tell. But a page answers in order, so it has moved the caret once it answers this.
				_, _ = c.HitTest(ctx, n, desk.Centre(n.Box.Intersect(n.Clip)))
				return true, nil
			}
			return arrived, err
		})
	}
	if errors.Is(err, desk.ErrUnsupported) {
		return nil
	}
	return err
}

func (c *controls) SelectAll(ctx context.Context, n *desk.Node) error {
	if c.profile.NoSelection {
		return desk.ErrUnsupported
	}
	if err := c.checkEditable(ctx, n); err != nil {
		return err
	}
	t, err := c.rawText(ctx, n, false)
	if err != nil || t.Content == "" {
		return err
	}
	omitted, err := c.omitted(ctx, n, t.Content)
	if err != nil {
		return err
	}
	end := c.units(t.Content) + omitted
	if err := c.tell(ctx, n.ID, selection(t, 0, end)); err != nil {
		return err
	}
	if t, err = c.rawText(ctx, n, true); err != nil {
		return err
	}
	if t.SelStart != 0 || t.SelEnd != end {
		return desk.ErrUnsupported
	}
	return nil
}

func (c *controls) Select(ctx context.Context, n *desk.Node, start, end int) error {
	if n.IsShape() {
		return c.selectInShape(ctx, n, start, end)
	}
	t, err := c.rawText(ctx, n, false)
	if err != nil {
		return err
	}
	runes := []rune(t.Content)
	if end > len(runes) {
		return desk.ErrStale
	}
	start, end = c.units(string(runes[:start])), c.units(string(runes[:end]))
	switch start, end, err = c.toOffsets(ctx, n, t.Content, start, end); {
	case err != nil:
		return err
	case start == end:
		return c.placeCaret(ctx, n, start)
	case c.profile.NoSelection:
		return desk.ErrUnsupported
	}
	return c.tell(ctx, n.ID, selection(t, start, end))
}

// selection is the command that selects a range of a text, in place of what is selected.
func selection(t desk.Text, start, end int) atspi.Question[bool] {
	if t.SelStart < t.SelEnd {
		return atspi.SetRange(start, end)
	}
	return atspi.AddRange(start, end)
}
