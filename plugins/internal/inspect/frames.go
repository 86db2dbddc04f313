package inspect

import (
	"context"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// searchFrames looks in the frames that a browser builds only once they have been in view, by scrolling to each.
func (r *Reader) searchFrames(ctx context.Context, t *ui.Tree, target ui.Target) (found []*ui.Item, err error) {
	const buildTime, mostFrames = 3 * time.Second, 5
	frames := t.UnbuiltFrames()
	for _, frame := range frames[:min(len(frames), mostFrames)] {
		if err := t.Controls.ScrollIntoView(ctx, frame); err != nil {
			continue
		}
		_, err = until.True(ctx, buildTime, func() (bool, error) {
			now, err := r.ReadNow(ctx, t.Window.ID, desk.ReadOptions{Offscreen: true, NoCells: true})
			if err != nil {
				return false, err
			}
			found = ui.Find([]*ui.Tree{now}, target.Name, target.Role)
			return len(found) > 0, nil
		})
		if len(found) > 0 || err != nil {
			break
		}
	}
	return found, err
}
