package capture

import (
	"context"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/shot"
)

// Screenshot has moved to package shot.
func (s *Screen) Screenshot(ctx context.Context) (shot.Shot, error) {
	return shot.New(s).Screenshot(ctx)
}

// Display is the screen's display.
func (s *Screen) Display() *x11.Display { return s.display }
