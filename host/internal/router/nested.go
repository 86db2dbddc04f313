package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

// maxNestedRunning bounds the calls that run at once below one of a client's, at all depths together.
// They take no workers: they would wait for the one that their parent holds.
const maxNestedRunning = 256

var errParentOver = fmt.Errorf("the call that made this one has ended: %w", context.Canceled)

// nesting places a call among those that plugins make. The zero value is a client's call.
type nesting struct {
	depth   int
	running *atomic.Int32 // shared by all the calls below a client's
}

// nestedCalls runs the calls that a plugin makes while it serves parent.
type nestedCalls struct {
	parent *call
	below  nesting
	gate   drain.Gate
}

func (c *call) nestedCalls() *nestedCalls {
	n := &nestedCalls{parent: c, below: nesting{c.nesting.depth + 1, c.nesting.running}}
	if n.below.running == nil {
		n.below.running = new(atomic.Int32)
	}
	return n
}

// end cancels the calls and waits for them, so that none outlasts its parent's hold on the session.
func (n *nestedCalls) end() { <-n.gate.Cancel(errParentOver) }

// run sends one through the chain, in the parent's session and toolset. ctx descends from the parent's.
func (n *nestedCalls) run(ctx context.Context, name string, arguments json.RawMessage) *tool.Result {
	w := n.parent.work
	if w == nil {
		return tool.Failure(errors.New("the host itself made this call, so there is no caller to run other tools for"))
	}
	ctx, leave, err := n.gate.Enter(ctx)
	if err != nil {
		return tool.Failure(err)
	}
	defer leave()

	request := Request{Name: name, Arguments: arguments}
	if n.parent.progress.forPlugin() != nil {
		// Its numbers would run against the parent's, so only the message is kept.
		request.Progress = func(p tool.Progress) { n.parent.progress.waiting(p.Message) }
	}
	own := w.hostTool(Command{Name: name})
	c := newCall(w.caller, request, own)
	c.work, c.nesting = w, n.below

	defer n.below.running.Add(-1)
	switch running := n.below.running.Add(1); {
	case n.below.depth > wire.MaxDepth:
		err = fmt.Errorf("tools have called each other %d deep, which is the limit; %s may be calling itself without end", wire.MaxDepth, n.parent.name)
	case running > maxNestedRunning:
		err = fmt.Errorf("one call has %d others running for it, which is the limit", maxNestedRunning)
	case own != nil && !own.InBatch:
		err = fmt.Errorf("a plugin cannot call %s; only a client can", own.Name)
	}
	if err != nil {
		return w.router.refuse(ctx, c, err)
	}
	result, _ := w.router.run(ctx, c)
	if c.mayHaveActed() {
		n.parent.delegated.Store(true)
	}
	return result
}

// mayHaveActed reports whether the call was an action, has made one or was approved, so that it must not be repeated.
func (c *call) mayHaveActed() bool {
	return c.plugin != nil && c.plugin.Config.Type != tool.DataCollection || c.delegated.Load() || c.approved
}
