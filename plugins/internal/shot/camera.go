// Package shot takes screenshots: it encodes a screen to a size that MCP clients accept.
package shot

import (
	"context"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/strips"
)

// idleDelay is how long an unused Camera keeps its buffers. Making them again
// costs a few milliseconds; keeping them costs an idle desktop several MiB.
const idleDelay = 20 * time.Second

// A Camera takes pictures of one screen. It is safe for concurrent use; calls take turns.
type Camera struct {
	screen    desk.Screen
	stopAhead atomic.Pointer[context.CancelFunc]
	idle      *time.Timer

	busy    chan struct{} // held while encoder is in use
	encoder *strips.Encoder
}

// New returns a Camera that has not yet touched the screen.
func New(screen desk.Screen) *Camera {
	c := &Camera{screen: screen, busy: make(chan struct{}, 1)}
	c.idle = time.AfterFunc(idleDelay, func() {
		c.dropEncoder()
		debug.FreeOSMemory()
	})
	c.idle.Stop()
	return c
}

func (c *Camera) lock(ctx context.Context) error {
	select {
	case c.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *Camera) unlock() { <-c.busy }

// Release frees the buffers and caches, as happens by itself when c is idle. c remains usable.
func (c *Camera) Release() {
	c.idle.Stop()
	c.dropEncoder()
}

func (c *Camera) dropEncoder() {
	if stop := c.stopAhead.Load(); stop != nil {
		(*stop)()
	}
	c.busy <- struct{}{}
	defer c.unlock()
	c.encoder = nil
}
