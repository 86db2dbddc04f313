package shot

import (
	"context"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// An agent takes a screenshot, acts, waits for the screen to settle, and takes the next. The
// encoding of that one can be done during the wait. This only fills the cache of strips, which
// the next screenshot checks against the screen as always, so it cannot make that stale.

const (
	// rest is how long the screen must be still to be worth encoding; an action waits longer.
	rest = 20 * time.Millisecond
	// aheadBudget bounds the encoding after one screenshot, since there may never be another.
	aheadBudget = 100 * time.Millisecond
)

// Anticipate expects another picture like r, if that is of the whole view. It returns at once.
func (c *Camera) Anticipate(r Request) {
	if r.Zoom || r.Area.Size() != r.View.Size {
		return
	}
	ctx, stop := context.WithTimeout(context.Background(), idleDelay)
	if previous := c.stopAhead.Swap(&stop); previous != nil {
		(*previous)()
	}
	go c.keepAhead(ctx, r)
}

func (c *Camera) keepAhead(ctx context.Context, r Request) {
	// The reply goes out first.
	if !pause(ctx) {
		return
	}
	drawing, err := c.screen.WatchDrawing()
	if err != nil {
		return
	}
	defer drawing.Close()
	// A new watch reports the whole screen at once.
	if !drawn(ctx, drawing) {
		return
	}
	drawing.Rearm()
	for spent := time.Duration(0); spent < aheadBudget && drawn(ctx, drawing) && awaitRest(ctx, drawing); {
		start := time.Now()
		if !c.encodeAhead(ctx, r) {
			return // the next screenshot meets the same fault, and reports it
		}
		spent += time.Since(start)
	}
}

func (c *Camera) encodeAhead(ctx context.Context, r Request) bool {
	if c.lock(ctx) != nil {
		return false
	}
	defer c.unlock()
	if c.encoder == nil {
		return false // released meanwhile
	}
	return c.screen.Grab(ctx, image.Rectangle{Max: r.View.Screen}, func(f pixels.Frame) error {
		return c.fit(ctx, &Shot{Size: r.View.Size}, f, r.Format, r.Quality)
	}) == nil
}

func drawn(ctx context.Context, drawing desk.Drawing) bool {
	select {
	case <-drawing.Drawn():
		return true
	case <-ctx.Done():
		return false
	}
}

func awaitRest(ctx context.Context, drawing desk.Drawing) bool {
	for drawing.Rearm(); pause(ctx); drawing.Rearm() {
		select {
		case <-drawing.Drawn():
		default:
			return true
		}
	}
	return false
}

func pause(ctx context.Context) bool {
	select {
	case <-time.After(rest):
		return true
	case <-ctx.Done():
		return false
	}
}
