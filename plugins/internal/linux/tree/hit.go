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

// HitTest has a browser say what is at p. It answers with a guess and works out the truth in the
// background, so only a later answer counts.
func (c *controls) HitTest(ctx context.Context, n *desk.Node, p image.Point) (hits bool, other string, err error) {
	const earliest, latest = 12 * time.Millisecond, 400 * time.Millisecond
	if !toolkit.Of(n).HitTests {
		return false, "", desk.ErrUnsupported
	}
	own, err := c.standIns(ctx, n)
	if err != nil {
		return false, "", err
	}
	lineage := n.Lineage()
	outermost := lineage[slices.IndexFunc(lineage, func(a *desk.Node) bool { return a.Is(desk.RoleDocumentWeb) })]
	question := atspi.At(c.currentLayout().ToRaw(n, p), atspi.OnScreen)
	start := time.Now()
	hits, err = until.True(ctx, latest, func() (bool, error) {
		tooEarly := time.Since(start) < earliest
		hit, err := get(ctx, c, outermost.ID, question)
		if err != nil || tooEarly {
			return false, err
		}
		if other = hit.Path; other == "" || slices.Contains(own, other) {
			return true, nil
		}
		above, err := ancestry(ctx, c.app, other, atspi.Patient)
		if errors.Is(err, atspi.ErrRefused) {
			return false, nil
		}
		return slices.ContainsFunc(own, func(path string) bool { return above[path] != "" }), err
	})
	return hits, other, err
}

// standIns lists the objects on which a click is as good as one on n.
func (c *controls) standIns(ctx context.Context, n *desk.Node) ([]string, error) {
	labels, err := get(ctx, c, n.ID, atspi.Labels())
	paths := []string{n.ID}
	for _, label := range labels {
		paths = append(paths, label.Path) // a styled check box lies under its label
	}
	if !n.IsControl() && !n.IsField() {
		paths = append(paths, n.Parent.ID) // text is hit as the element that holds it
	}
	return paths, err
}
