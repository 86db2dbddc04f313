package tree

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// HitTest asks the outermost document, which knows what lies over the frames in it.
func (c *controls) HitTest(ctx context.Context, n *desk.Node, p image.Point) (*desk.Node, error) {
	page := n.Page()
	if page == nil {
		return nil, desk.ErrUnsupported
	}
	at, guesses := c.currentLayout().ToRaw(n, p), toolkit.Of(n).GuessesHits
	ask := c.objectAt
	if guesses {
		ask = c.awaitObjectAt
	}
	began := time.Now()
	path, err := ask(ctx, page.ID, at)
	if err == nil && guesses && path == page.ID {
		return c.hitOnText(ctx, n, at, began)
	}
	if frame := n.Closest(desk.RoleDocumentWeb); err == nil && frame != page && path == frame.ID {
		// The point does reach the frame. Inside one that has a process of its own, it may have been misplaced.
		path, err = c.deepestAt(ctx, path, at)
	}
	if err != nil {
		return nil, err
	}
	return c.relative(ctx, n, path)
}

func (c *controls) objectAt(ctx context.Context, page string, at image.Point) (string, error) {
	hit, err := get(ctx, c, page, atspi.At(at, atspi.OnScreen))
	if hit.Path == "" {
		return page, err
	}
	return hit.Path, err
}

// awaitObjectAt serves toolkit.Profile.GuessesHits. The browser answers at once, with the last object
// that it has found if that holds the point, or else with a guess, and then asks the page. So it is
// first made to find the document, which holds every point: any other answer after that is the page's own.
func (c *controls) awaitObjectAt(ctx context.Context, page string, at image.Point) (path string, err error) {
	const shortest, longest = 4 * time.Millisecond, time.Second
	outside := image.Pt(-1<<20, -1<<20)
	pause := shortest
	for ; path != page; pause *= 2 {
		if pause > longest {
			return page, nil // as a page that waits for its dialog takes no clicks
		}
		if _, err := c.objectAt(ctx, page, outside); err != nil {
			return "", err
		}
		if err := until.Sleep(ctx, pause); err != nil {
			return "", err
		}
		if path, err = c.objectAt(ctx, page, at); err != nil {
			return "", err
		}
	}
	_, err = until.True(ctx, 100*time.Millisecond+4*pause, func() (bool, error) {
		path, err = c.objectAt(ctx, page, at)
		return path != page, err
	})
	return path, err
}

// hitOnText serves a page that has answered with its document, or not at all. Then the point is on the text of
// some control, and the guess, which misses what lies outside its ancestors' boxes, counts only if it is one.
func (c *controls) hitOnText(ctx context.Context, n *desk.Node, at image.Point, asked time.Time) (*desk.Node, error) {
	path, err := c.guessOverText(ctx, n.Page(), at)
	if err != nil {
		return nil, err
	}
	if wasSlow := time.Since(asked) > 400*time.Millisecond; wasSlow && path != n.Page().ID { // it may have been silent only as it was busy
		if own, err := c.awaitObjectAt(ctx, n.Page().ID, at); err != nil {
			return nil, err
		} else if own != n.Page().ID {
			return c.relative(ctx, n, own)
		}
	}
	guess, err := c.relative(ctx, n, path)
	if err == nil && path != n.Page().ID && n.IsControl() && !n.Offscreen && !guess.IsControl() {
		return n, nil
	}
	return guess, err
}

// guessOverText tells a hit on the document, which an overlay that says nothing is, from no answer. The page
// gives none for the text on a tab or an option. So something else is found first: then the browser's
// guess stands unless the page corrects it.
func (c *controls) guessOverText(ctx context.Context, page *desk.Node, at image.Point) (string, error) {
	tries := 4
	for other := range page.All() {
		isLandmark := other.Is(desk.RoleStatic) || other.IsControl() || other.HoldsText
		if !isLandmark || other.Offscreen {
			continue
		}
		box, err := get(ctx, c, other.ID, atspi.Extents(atspi.OnScreen))
		if err != nil || box.Empty() || at.In(box) {
			continue
		}
		start := time.Now()
		found, err := c.awaitObjectAt(ctx, page.ID, image.Pt(box.Max.X-2, desk.Centre(box).Y))
		if err != nil {
			return "", err
		}
		if found != page.ID {
			var path string
			_, err = until.True(ctx, 30*time.Millisecond+2*time.Since(start), func() (bool, error) {
				path, err = c.objectAt(ctx, page.ID, at)
				return path == page.ID, err
			})
			return path, err
		}
		if tries--; tries == 0 {
			break
		}
	}
	return page.ID, nil
}

// deepestAt goes by boxes, and takes later children to lie over earlier ones.
func (c *controls) deepestAt(ctx context.Context, path string, at image.Point) (string, error) {
	for {
		var holding string
		err := c.batch(ctx, func(q *atspi.Batch) {
			atspi.Ask(q, path, atspi.Children(), func(children []atspi.Object) {
				for _, child := range children {
					atspi.Ask(q, child.Path, atspi.Extents(atspi.OnScreen), func(box image.Rectangle) {
						if at.In(box) {
							holding = child.Path
						}
					})
				}
			})
		})
		if err != nil || holding == "" {
			return path, err
		}
		path = holding
	}
}

func (c *controls) Labels(ctx context.Context, n *desk.Node) (labels []*desk.Node, err error) {
	objects, err := get(ctx, c, n.ID, atspi.Labels())
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		label, err := c.relative(ctx, n, o.Path)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// relative is a node for another object of n's page, with role, states and box. Its ancestors are n's
// where they have them in common. An object that has gone meanwhile is taken for the page.
func (c *controls) relative(ctx context.Context, n *desk.Node, path string) (*desk.Node, error) {
	const deepest = 200 // a faulty toolkit may have cycles
	lineage := n.Lineage()
	var own []*desk.Node
	for len(own) < deepest {
		if i := slices.IndexFunc(lineage, func(a *desk.Node) bool { return a.ID == path }); i >= 0 {
			found := lineage[i]
			for _, below := range slices.Backward(own) {
				below.Parent, below.Traits, found = found, &toolkit.Below(found).Traits, below
			}
			return found, c.Refresh(ctx, found)
		}
		above := &desk.Node{ID: path}
		own, path = append(own, above), ""
		err := c.batch(ctx, func(q *atspi.Batch) {
			atspi.Ask(q, above.ID, atspi.GetRole(), func(role desk.Role) { above.Role = role })
			atspi.Ask(q, above.ID, atspi.Parent(), func(parent atspi.Object) { path = parent.Path })
		})
		if err != nil || path == "" {
			return n.Page(), err
		}
	}
	return n.Page(), nil
}

// defaultActions are the names that browsers give to what a click does.
var defaultActions = []string{"click", "press", "check", "uncheck", "jump", "open", "switch", "select"}

func (c *controls) Activate(ctx context.Context, n *desk.Node) error {
	for _, action := range defaultActions {
		if err := c.runAction(ctx, n.ID, action); !errors.Is(err, desk.ErrUnsupported) {
			return err
		}
	}
	return desk.ErrUnsupported
}

func (c *controls) ScrollTo(ctx context.Context, n *desk.Node, corner image.Point) error {
	return c.tell(ctx, n.ID, atspi.ScrollToPoint(c.currentLayout().ToRaw(n, corner)))
}
