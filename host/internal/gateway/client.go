package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
)

var errCancelled = errors.New("the client cancelled the call")

// client holds the running requests of one stdio connection or one transport session.
// A cancellation is looked up here and nowhere else, so it cannot reach another client's call.
type client struct {
	// mute leaves a cancelled request unanswered, as MCP asks. HTTP owes each POST a response.
	mute bool

	// connected ends when the client can no longer answer.
	connected context.Context
	standing  atomic.Pointer[outbox] // the stream that it keeps open, if any
	tasks     sync.WaitGroup

	lastID    atomic.Int64
	asked     sync.Map // by id, where the responses to the host's requests go
	followers sync.Map // of its roots

	mu           sync.Mutex
	running      map[*message]context.CancelCauseFunc
	revision     string
	capabilities mcpwire.Object
	level        string
}

// spoken returns the revision of its initialize, or nothing if there was none.
func (c *client) spoken() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revision
}

func (c *client) begin(ctx context.Context, m *message) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*message]context.CancelCauseFunc{}
	}
	c.running[m] = cancel
	return ctx, func() {
		cancel(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, m)
	}
}

func (c *client) cancel(rawID json.RawMessage) {
	var id mcp.RequestId
	if !mcpwire.IsID(rawID) || json.Unmarshal(rawID, &id) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for m, cancel := range c.running {
		var other mcp.RequestId
		if json.Unmarshal(m.id, &other) == nil && other.String() == id.String() {
			cancel(errCancelled)
		}
	}
}

// accept acts on a packet's notifications and makes its requests cancellable, at once, so that
// the next packet finds them. The caller must call run, which serves the requests and returns
// their answer, or nil if none is due.
func (g *Gateway) accept(ctx context.Context, c *client, caller router.Caller, p packet, out *outbox) (run func() *reply) {
	var requests []func() *reply
	for _, m := range p.messages {
		switch {
		case m.isRequest():
			ctx, end := c.begin(ctx, m)
			requests = append(requests, func() *reply {
				defer end()
				r := g.answer(ctx, c, caller, m, out)
				if c.mute && errors.Is(context.Cause(ctx), errCancelled) {
					return nil
				}
				return r
			})
		case m.method == mcp.MethodNotificationCancelled:
			c.cancel(m.params.Get("requestId"))
		case m.method == mcp.MethodNotificationRootsListChanged:
			c.rootsChanged()
		case m.method == "":
			c.answered(m)
		}
	}
	if !p.batch && len(requests) == 1 {
		return requests[0]
	}
	return func() *reply { return runBatch(requests) }
}

func runBatch(requests []func() *reply) *reply {
	replies := make([]*reply, len(requests))
	var wg sync.WaitGroup
	for i, run := range requests {
		wg.Go(func() { replies[i] = run() })
	}
	wg.Wait()

	all, separator := new(reply), "["
	for _, r := range replies {
		if r != nil {
			all.AddString(separator)
			all.AddFrame(&r.Frame)
			separator = ","
		}
	}
	if all.Size() == 0 {
		return nil
	}
	all.AddString("]")
	return all
}
