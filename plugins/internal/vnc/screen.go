package vnc

import (
	"context"
	"image"
	"runtime/debug"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

// idleDelay is how long an unused screen keeps its copy of the picture.
const idleDelay = 20 * time.Second

// screen is desk.Screen. It keeps a copy of the relay's picture, and fetches the rows that have changed.
type screen struct {
	relay *relay.Client
	news  *follower
	idle  *time.Timer

	busy    chan struct{} // held while the fields below are in use
	frame   pixels.Frame
	version uint64
}

func newScreen(client *relay.Client, news *follower) *screen {
	s := &screen{relay: client, news: news, busy: make(chan struct{}, 1)}
	s.idle = time.AfterFunc(idleDelay, func() {
		s.release()
		debug.FreeOSMemory()
	})
	s.idle.Stop()
	return s
}

func (s *screen) release() {
	s.busy <- struct{}{}
	s.frame, s.version = pixels.Frame{}, 0
	<-s.busy
}

func (s *screen) View() (desk.View, error) {
	size, err := s.relay.Size(context.Background())
	if err != nil {
		return desk.View{}, err
	}
	return desk.ViewOf(size)
}

func (s *screen) Grab(ctx context.Context, area image.Rectangle, use func(pixels.Frame) error) error {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer s.idle.Reset(idleDelay)
	patch, err := s.relay.Patch(ctx, s.version)
	if err != nil {
		return err
	}
	s.frame, s.version = patch.Apply(s.frame), patch.Version
	if !area.In(image.Rectangle{Max: s.frame.Size}) {
		return desk.ErrResized
	}
	return use(s.frame.Crop(area))
}

func (s *screen) WatchDrawing() (desk.Drawing, error) { return s.news.watch(), nil }
