// Package settle has moved up one directory.
package settle

import (
	"context"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux"
	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/settle"
)

type (
	Watch   = settle.Watch
	Options = settle.Options
)

func Arm(ctx context.Context, screen *capture.Screen) (*Watch, error) {
	return settle.Arm(ctx, &desk.Backend{Screen: screen, Windows: linux.WindowsOf(screen.Display())})
}
