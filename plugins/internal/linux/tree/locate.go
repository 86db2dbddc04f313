package tree

import (
	"context"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// Locate looks at the screen only where the boxes leave much of n in doubt.
func (c *controls) Locate(ctx context.Context, n *desk.Node) (image.Rectangle, error) {
	locate, layout := toolkit.Of(n).Locate, c.currentLayout()
	if locate == nil {
		return image.Rectangle{}, desk.ErrUnsupported
	}
	proved, shown := locate(layout, n, nil), n.Box.Intersect(n.Clip)
	if 2*proved.Dx() >= shown.Dx() && 2*proved.Dy() >= shown.Dy() {
		return proved, nil
	}
	err := c.withPicture(ctx, func(picture *pixels.Frame) { proved = locate(layout, n, picture) })
	return proved, err
}

func (c *controls) withPicture(ctx context.Context, use func(*pixels.Frame)) error {
	view, err := c.screen.View()
	if err != nil {
		return err
	}
	return c.screen.Grab(ctx, image.Rectangle{Max: view.Screen}, func(picture pixels.Frame) error {
		use(&picture)
		return nil
	})
}
