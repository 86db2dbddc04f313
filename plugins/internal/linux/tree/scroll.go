package tree

import (
	"context"
	"image"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// ScrollIntoView uses the toolkit's own way, or else the scroll bars, from the innermost viewport outwards.
func (c *controls) ScrollIntoView(ctx context.Context, n *desk.Node) error {
	if toolkit.Of(n).ScrollsItself {
		return c.tell(ctx, n.ID, atspi.ScrollIntoView())
	}
	for viewport := n.Parent; viewport != nil && !n.InView(); viewport = viewport.Parent {
		if !c.mayScroll(viewport) {
			continue
		}
		bars, err := c.scrollBarsOf(ctx, viewport, n)
		if err != nil {
			return err
		}
		for _, bar := range bars {
			if err := c.moveScrollBar(ctx, bar, viewport, n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *controls) mayScroll(n *desk.Node) bool {
	if n.Grid != nil {
		return false // its children are not to be listed
	}
	return n.Is(desk.RoleScrollPane) || c.profile.BareScrollAreas && n.Parent != nil
}

type scrollBar struct {
	path            string
	vertical        bool
	value, min, max float64
}

// along is the part of p that the bar moves.
func (b *scrollBar) along(p image.Point) float64 {
	if b.vertical {
		return float64(p.Y)
	}
	return float64(p.X)
}

// scrollBarsOf lists the bars that can move, the vertical one first.
func (c *controls) scrollBarsOf(ctx context.Context, viewport, content *desk.Node) (bars []*scrollBar, err error) {
	holdsContent := func(path string) bool {
		return slices.ContainsFunc(content.Lineage(), func(a *desk.Node) bool { return a.ID == path })
	}
	err = c.batch(ctx, func(q *atspi.Batch) {
		var look func(path string, inBoxes bool)
		look = func(path string, inBoxes bool) {
			atspi.Ask(q, path, atspi.Children(), func(children []atspi.Object) {
				for _, child := range children {
					atspi.Ask(q, child.Path, atspi.GetRole(), func(role desk.Role) {
						if role == desk.RoleScrollBar {
							bars = append(bars, c.askScrollBar(q, child.Path))
						} else if inBoxes && role == desk.RoleFiller && !holdsContent(child.Path) {
							look(child.Path, false)
						}
					})
				}
			})
		}
		look(viewport.ID, c.profile.BareScrollAreas)
	})
	bars = slices.DeleteFunc(bars, func(bar *scrollBar) bool { return bar.max <= bar.min })
	if len(bars) == 2 && bars[1].vertical {
		slices.Reverse(bars)
	}
	return bars, err
}

// askScrollBar returns a bar that the batch's answers fill in.
func (c *controls) askScrollBar(q *atspi.Batch, path string) *scrollBar {
	bar := &scrollBar{}
	atspi.Ask(q, path, atspi.GetStates(), func(s desk.States) { bar.vertical = bar.vertical || s.Has(desk.Vertical) })
	atspi.Ask(q, path, atspi.Extents(spaceOf(c.profile)), func(r image.Rectangle) { bar.vertical = bar.vertical || r.Dy() > r.Dx() })
	askValues := func(o atspi.Object) {
		bar.path = o.Path
		atspi.Ask(q, o.Path, atspi.Number(), func(v float64) { bar.value = v })
		atspi.Ask(q, o.Path, atspi.Minimum(), func(v float64) { bar.min = v })
		atspi.Ask(q, o.Path, atspi.Maximum(), func(v float64) { bar.max = v })
	}
	if c.profile.BarValueInChild {
		atspi.Ask(q, path, atspi.Child(0), askValues)
	} else {
		askValues(atspi.Object{Path: path})
	}
	return bar
}

func (c *controls) moveScrollBar(ctx context.Context, bar *scrollBar, viewport, n *desk.Node) error {
	set := func(v float64) error {
		if err := c.tell(ctx, bar.path, atspi.SetNumber(max(bar.min, min(v, bar.max)))); err != nil {
			return err
		}
		return c.Refresh(ctx, n)
	}
	if !n.Box.Empty() {
		at := bar.along(desk.Centre(n.Box))
		inside := bar.along(viewport.Box.Min) < at && at < bar.along(viewport.Box.Max)
		if inside && n.InView() {
			return nil
		}
		return set(bar.value + (at-bar.along(desk.Centre(viewport.Box)))/c.scale)
	}
	// The toolkit does not say where a widget that is out of view is.
	for _, v := range bar.guesses(n, max(bar.along(viewport.Box.Size())/c.scale, 20)) {
		if err := set(v); err != nil || n.InView() {
			return err
		}
	}
	return set(bar.value)
}

// guesses lists values at which n may show: one from its row, and then every half page.
func (b *scrollBar) guesses(n *desk.Node, page float64) (values []float64) {
	cell := n.Closest(desk.RoleTableCell)
	for cell != nil && cell.Place == nil {
		cell = cell.Parent
	}
	if cell != nil && b.vertical {
		values = append(values, b.max*float64(cell.Place.Y)/float64(max(1, cell.Parent.Grid.Rows-1)))
	}
	for v := b.min; v < b.max+page/2; v += page / 2 {
		values = append(values, v)
	}
	return values
}
