package tree

import (
	"context"
	"sort"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// These serve toolkit.Profile.TextOmitsObjects: offsets count a picture or hidden text, which the text leaves out.

// omitted is how many offsets of n have no rune in its content.
func (c *controls) omitted(ctx context.Context, n *desk.Node, content string) (int, error) {
	if !c.profile.TextOmitsObjects || !n.States.Has(desk.MultiLine) {
		return 0, nil
	}
	length, err := get(ctx, c, n.ID, atspi.TextLength())
	return max(0, length-utf8.RuneCountInString(content)), err
}

func (c *controls) runesBefore(ctx context.Context, n *desk.Node, offset int) (int, error) {
	head, err := get(ctx, c, n.ID, atspi.Text(0, offset))
	return utf8.RuneCountInString(head), err
}

// toRunes converts the offsets of a text as it was read.
func (c *controls) toRunes(ctx context.Context, n *desk.Node, t *desk.Text) error {
	omitted, err := c.omitted(ctx, n, t.Content)
	for _, offset := range []*int{&t.Caret, &t.SelStart, &t.SelEnd} {
		if omitted > 0 && err == nil {
			*offset, err = c.runesBefore(ctx, n, *offset)
		}
	}
	return err
}

// toOffsets converts a range of runes to the narrowest range of offsets that holds them.
func (c *controls) toOffsets(ctx context.Context, n *desk.Node, content string, start, end int) (from, to int, err error) {
	omitted, err := c.omitted(ctx, n, content)
	if omitted == 0 || err != nil {
		return start, end, err
	}
	after := func(runes int) int { // the first offset with so many before it
		return runes + sort.Search(omitted, func(more int) bool {
			var before int
			if err == nil {
				before, err = c.runesBefore(ctx, n, runes+more)
			}
			return before >= runes
		})
	}
	to = after(end)
	if from = to; start < end {
		from = after(start+1) - 1
	}
	return from, to, err
}
