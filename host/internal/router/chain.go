package router

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/host/internal/toolset"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// purpose is why a call is made. It decides how its tool is found, and what it waits for.
type purpose int

const (
	// forCaller is a call of a tool that its caller has named. Only these are reported to observers.
	forCaller purpose = iota
	// forPicture is the host's own look at the screen. It takes no worker, so it works while the toolset is busy.
	forPicture
	// forPerson comes from the console. It takes no worker, and does not wait for a take-over.
	forPerson
	// forServer is a caller's request about a plugin's resources or prompts. It takes no worker, and for a shared plugin no session.
	forServer
)

// call is one call on its way through the chain.
type call struct {
	// What the way in knows.
	purpose  purpose
	caller   Caller
	request  Request
	only     tool.Type // limits the search for the tool, if it is set
	host     *hostTool // set if the tool is one of the host's own
	progress *reporter
	nesting  nesting
	// work holds the session and the toolset. A call that comes with neither work nor session gets its own.
	work *Work
	// session is given without work by a call that only looks in: it takes no desktop, and is no activity.
	session *session.Session

	// What authorize finds.
	key       toolset.Key
	toolKey   tool.Key       // without a type for a tool of the host's
	name      string         // the tool's key, or the name of the host's tool; empty if it is unknown
	plugin    *plugin.Plugin // nil for a tool of the host's
	tool      string         // the plugin's own name for the tool
	traits    manifest.Tool
	asTask    bool
	arguments json.RawMessage // converted and validated
	chosen    bool            // the caller named the session, in the arguments or the URL

	approved   bool
	place      process.Place
	stopped    <-chan struct{} // set if the plugin may still be at work on the cancelled call
	failedPart bool            // of a tool of the host's, whose result is no error
	refused    bool            // by a tool of the host's, for a limit or a right
	delegated  atomic.Bool     // a call that the plugin made may have changed something

	held []func() // what is let go of when the call ends, last to first
}

// newCall returns a caller's call of a plugin's tool, or of the host's if that is not nil.
func newCall(caller Caller, request Request, host *hostTool) *call {
	c := &call{caller: caller, request: request, host: host, progress: newReporter(request.Progress)}
	if host != nil {
		c.name, c.toolKey = host.Name, tool.Key{Name: host.Name}
	}
	return c
}

func (c *call) hold(release func()) { c.held = append(c.held, release) }

// release lets go of all but the first keep holds.
func (c *call) release(keep int) {
	for _, release := range slices.Backward(c.held[keep:]) {
		release()
	}
	c.held = c.held[:keep]
}

// run is the chain, and the only way to a tool: authorize, record, approve, place, send.
// A result is always returned. The error is set as well if the tool gave no answer.
func (r *Router) run(ctx context.Context, c *call) (*tool.Result, error) {
	defer c.release(0)
	defer c.progress.close()

	authorized, err := r.authorize(ctx, c)
	if err != nil {
		return r.refuse(ctx, c, err), err
	}
	ctx, finish := r.record(authorized, c)

	var result *tool.Result
	if err = r.approve(ctx, c); err == nil {
		result, err = r.deliver(ctx, c)
	}
	if err != nil {
		if c.work != nil {
			err = c.work.blame(err)
		}
		result = tool.Failure(err)
	}
	if c.purpose == forCaller && parentOf(authorized) == 0 {
		if note := r.sessions.TakeNote(c.caller.SessionID()); note != "" {
			result.Content = append(result.Content, tool.Content{Text: note})
		}
	}
	if c.traits.Paged {
		r.scrubPage(result)
	}
	if c.purpose != forPerson { // the console scrubs the one text of a frame
		r.scrub(result)
	}
	finish(result, err)
	return result, err
}

// deliver places and sends a call. One that only observes, and is cancelled by a take-over, runs again after the hand-back.
func (r *Router) deliver(ctx context.Context, c *call) (*tool.Result, error) {
	for before := len(c.held); ; c.release(before) {
		placed, err := r.place(ctx, c)
		if err != nil {
			return nil, err
		}
		result, err := r.send(placed, c)
		if !errors.Is(err, session.ErrTakenOver) || ctx.Err() != nil || c.mayHaveActed() {
			return result, err
		}
	}
}

// maxPictureTime bounds the host's own look at the screen.
const maxPictureTime = time.Minute

// send hands the call to the host's tool, or to the right instance of its plugin.
func (r *Router) send(ctx context.Context, c *call) (*tool.Result, error) {
	if c.host != nil {
		result, err := c.host.Run(ctx, HostCall{Caller: c.caller, Arguments: c.arguments, Progress: c.progress.report, router: r, call: c})
		if c.refused = isRefusal(err); err != nil {
			return tool.Failure(err), nil
		}
		return result, nil
	}

	slot, err := c.slot()
	if err != nil {
		return nil, err
	}
	if c.purpose != forPerson { // the console's calls wait for as long as the screen stands still
		timeout := r.timeout(c.plugin)
		if c.purpose == forPicture {
			timeout = min(timeout, maxPictureTime)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, plugin.TimeoutError{After: timeout})
		defer cancel()
	}
	meta, err := r.metaFor(c)
	if err != nil {
		return nil, err
	}
	nested := c.nestedCalls()
	defer nested.end()
	id := c.caller.SessionID()
	if c.session != nil {
		id = c.session.ID
	}
	return slot.Call(ctx, tool.Call{
		Method: c.request.Method, AsTask: c.asTask, Client: r.clientFor(c),
		Name: c.tool, Arguments: c.arguments, Meta: meta, Progress: r.scrubbed(c.progress.forPlugin()), Nested: nested.run,
		Lingers: func(stopped <-chan struct{}) { c.stopped = stopped },
		Origin:  tool.Origin{Owner: id.Owner, Session: id.Name, Agent: c.key.Agent, Process: c.key.Process, Root: c.key.Root},
	})
}

func (c *call) slot() (*plugin.Slot, error) {
	switch {
	case c.work != nil:
		return c.work.toolset.Slot(c.plugin, c.place)
	case c.session != nil:
		return c.session.Toolsets.Slot(c.plugin, c.place)
	}
	return c.plugin.Shared(), nil
}
