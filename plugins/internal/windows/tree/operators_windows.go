package tree

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// operators has the Controls of each node of a reading, by its ID, which a clone keeps.
// Each operator's Refresh is for its own node alone.
type operators map[string]desk.Controls

// controls passes each call on to its node's operator.
type controls struct {
	desk.NoControls
	of operators
}

func (c controls) Refresh(ctx context.Context, n *desk.Node) error {
	for _, each := range n.Lineage() {
		// Nothing asks for the states of an ancestor, and a page has dozens.
		if _, isElement := c.of[each.ID].(*element); isElement && each != n && each != n.Parent {
			continue
		}
		err := c.of[each.ID].Refresh(ctx, each)
		if errors.Is(err, desk.ErrStale) {
			n.States |= desk.Defunct
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c controls) Name(ctx context.Context, n *desk.Node) (string, error) {
	return c.of[n.ID].Name(ctx, n)
}
func (c controls) Focus(ctx context.Context, n *desk.Node) error { return c.of[n.ID].Focus(ctx, n) }
func (c controls) SelectAll(ctx context.Context, n *desk.Node) error {
	return c.of[n.ID].SelectAll(ctx, n)
}

func (controls) HasSubmenu(_ context.Context, n *desk.Node) (bool, error) {
	return n.States.Has(desk.Expandable), nil
}

func (c controls) ScrollIntoView(ctx context.Context, n *desk.Node) error {
	return c.of[n.ID].ScrollIntoView(ctx, n)
}

func (c controls) Text(ctx context.Context, n *desk.Node, masked bool) (desk.Text, error) {
	return c.of[n.ID].Text(ctx, n, masked)
}

func (c controls) PrepareCaret(ctx context.Context, n *desk.Node, keep bool) func() error {
	return c.of[n.ID].PrepareCaret(ctx, n, keep)
}

func (c controls) Insert(ctx context.Context, n *desk.Node, text string) error {
	return c.of[n.ID].Insert(ctx, n, text)
}

func (c controls) SetText(ctx context.Context, n *desk.Node, text string) error {
	return c.of[n.ID].SetText(ctx, n, text)
}

func (c controls) Select(ctx context.Context, n *desk.Node, start, end int) error {
	return c.of[n.ID].Select(ctx, n, start, end)
}

func (c controls) Number(ctx context.Context, n *desk.Node) (float64, error) {
	return c.of[n.ID].Number(ctx, n)
}

func (c controls) Range(ctx context.Context, n *desk.Node) (least, most float64, err error) {
	return c.of[n.ID].Range(ctx, n)
}

func (c controls) SetNumber(ctx context.Context, n *desk.Node, v float64) error {
	return c.of[n.ID].SetNumber(ctx, n, v)
}

func (c controls) Options(ctx context.Context, n *desk.Node) ([]desk.Option, error) {
	return c.of[n.ID].Options(ctx, n)
}

func (c controls) Choose(ctx context.Context, n *desk.Node, o desk.Option) error {
	return c.of[n.ID].Choose(ctx, n, o)
}
