package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
)

// inView reports whether enough of the element shows to hit it: its middle, or a good part of one
// that is larger than its viewport.
func (e *Element) inView() bool {
	n := e.item.node
	shown := n.box.Intersect(n.clip)
	const enough = 24
	return !n.offscreen && !shown.Empty() && shown.Dy() >= min(n.box.Dy()*2/3, enough) && shown.Dx() >= min(n.box.Dx()*2/3, enough)
}

// scrollIntoView uses the toolkit's own way, or else the scroll bars. It never turns the wheel,
// which changes the value of a spin button or combo box that passes under the pointer.
func (e *Element) scrollIntoView(ctx context.Context) error {
	if e.inView() {
		return nil
	}
	n := e.item.node
	var err error
	switch {
	case n.isSheetCell():
		err = e.goToCell(ctx)
	case n.web:
		err = e.tell(ctx, n.path, atspi.ScrollIntoView())
	default:
		err = e.moveScrollBars(ctx)
	}
	if err != nil && !errors.Is(err, ErrUnsupported) {
		return err
	}
	// Scrolling may be animated: wait until the element has come to rest.
	var last image.Rectangle
	var since time.Time
	ok, err := poll(ctx, effectTimeout, func() (bool, error) {
		err := e.refresh(ctx)
		if n.box != last || !e.inView() {
			last, since = n.box, time.Now()
		}
		return e.inView() && time.Since(since) > 50*time.Millisecond, err
	})
	if ok || err != nil {
		return err
	}
	return fmt.Errorf("%s could not be scrolled into view; use scroll", e)
}

type scrollBar struct {
	path            string
	vertical        bool
	value, min, max float64
}

// moveScrollBars works from the innermost viewport outwards.
func (e *Element) moveScrollBars(ctx context.Context) error {
	n := e.item.node
	for _, viewport := range slices.Backward(n.parent.lineage()) {
		if e.inView() {
			break
		}
		if !viewport.is(atspi.RoleScrollPane) && (e.Toolkit != Qt || viewport.parent == nil) {
			continue
		}
		bars, err := e.scrollBarsOf(ctx, viewport)
		if err != nil {
			return err
		}
		for _, bar := range bars {
			if err := e.moveScrollBar(ctx, viewport, bar); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Element) scrollBarsOf(ctx context.Context, viewport *node) (bars []*scrollBar, err error) {
	lineage := e.item.node.lineage()
	err = e.with(ctx, func(q *atspi.Batch) error {
		var look func(path string, depth int)
		read := func(path string, bar *scrollBar) {
			bar.path = path
			atspi.Ask(q, path, atspi.Number(), func(v float64) { bar.value = v })
			atspi.Ask(q, path, atspi.Minimum(), func(v float64) { bar.min = v })
			atspi.Ask(q, path, atspi.Maximum(), func(v float64) { bar.max = v })
		}
		found := func(path string) {
			bar := &scrollBar{}
			bars = append(bars, bar)
			atspi.Ask(q, path, atspi.GetStates(), func(s atspi.States) { bar.vertical = bar.vertical || s.Has(atspi.Vertical) })
			atspi.Ask(q, path, atspi.Extents(e.Toolkit.space()), func(r image.Rectangle) { bar.vertical = bar.vertical || r.Dy() > r.Dx() })
			if e.Toolkit == GTK4 { // the value is its child's
				atspi.Ask(q, path, atspi.Child(0), func(o atspi.Object) { read(o.Path, bar) })
			} else {
				read(path, bar)
			}
		}
		look = func(path string, depth int) {
			atspi.Ask(q, path, atspi.Children(), func(children []atspi.Object) {
				for _, child := range children {
					atspi.Ask(q, child.Path, atspi.GetRole(), func(role atspi.Role) {
						content := slices.ContainsFunc(lineage, func(a *node) bool { return a.path == child.Path })
						if role == atspi.RoleScrollBar {
							found(child.Path)
						} else if e.Toolkit == Qt && role == atspi.RoleFiller && depth == 0 && !content {
							look(child.Path, 1) // Qt wraps each in a box
						}
					})
				}
			})
		}
		if viewport.grid == nil {
			look(viewport.path, 0)
		}
		return q.Wait()
	})
	bars = slices.DeleteFunc(bars, func(bar *scrollBar) bool { return bar.max <= bar.min })
	if len(bars) == 2 && bars[1].vertical {
		slices.Reverse(bars)
	}
	return bars, err
}

func (e *Element) moveScrollBar(ctx context.Context, viewport *node, bar *scrollBar) error {
	n := e.item.node
	along := func(p image.Point) float64 {
		if bar.vertical {
			return float64(p.Y)
		}
		return float64(p.X)
	}
	set := func(v float64) error {
		if err := e.tell(ctx, bar.path, atspi.SetNumber(max(bar.min, min(v, bar.max)))); err != nil {
			return err
		}
		return e.refresh(ctx)
	}
	if !n.box.Empty() {
		if at := along(centre(n.box)); at > along(viewport.box.Min) && at < along(viewport.box.Max) && e.inView() {
			return nil
		}
		return set(bar.value + along(centre(n.box).Sub(centre(viewport.box)))/float64(e.tree.scale))
	}
	// GTK 3 does not say where a widget that is out of view is: guess from its row, then try each page.
	page := max(along(viewport.box.Size())/float64(e.tree.scale), 20)
	var tries []float64
	if cell := n.closest(atspi.RoleTableCell); cell != nil && bar.vertical {
		for cell.place == nil && cell.parent != nil {
			cell = cell.parent
		}
		if cell.place != nil {
			tries = append(tries, bar.max*float64(cell.place.Y)/float64(max(1, cell.parent.grid.rows-1)))
		}
	}
	for v := bar.min; v < bar.max+page/2; v += page / 2 {
		tries = append(tries, v)
	}
	for _, v := range tries {
		if err := set(v); err != nil || e.inView() {
			return err
		}
	}
	return set(bar.value)
}
