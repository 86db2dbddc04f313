package router

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Running   Outcome = "running"
	Succeeded Outcome = "success"
	ToolError Outcome = "error"   // the tool ran and reported a failure
	Refused   Outcome = "refused" // unknown tool, bad arguments, a limit or a lost session
	Denied    Outcome = "denied"  // it needed approval, and got none
	TimedOut  Outcome = "timeout"
	Cancelled Outcome = "cancelled"
	Failed    Outcome = "failed" // no answer came
)

// UnknownTool stands for the tool of a call that named none.
const UnknownTool = "unknown"

// Event is the start or the end of a call. One that is refused at once has only an end.
type Event struct {
	Call    uint64 // the same at a call's start and at its end
	Parent  uint64 // the batch, task or plugin's call that made the call, or 0
	Nested  bool   // Parent is a call of a plugin, which made this one
	Session session.ID
	Caller  Caller // with its toolset filled in, once that is known

	Tool               string    // a key, one of the host's own names, or UnknownTool
	Type               tool.Type // empty unless the tool is a plugin's
	Traits             manifest.Tool
	OnDesktop          bool
	Batch, Sessionless bool // see HostTool
	// Arguments may hold passwords. Those of a refused call are as they were sent, so perhaps no object.
	Arguments json.RawMessage

	Started  time.Time
	Duration time.Duration
	Outcome  Outcome
	Result   *tool.Result // nil while running; not to be changed or kept
}

var lastCall atomic.Uint64

// Observe adds an observer, which must not block. It is called before the first call is served.
func (r *Router) Observe(observer func(Event)) { r.observers = append(r.observers, observer) }

func (r *Router) emit(e Event) {
	if e.Outcome != Running {
		r.audit(e)
	}
	for _, observer := range r.observers {
		observer(e)
	}
}

// parentKey finds, in a context, the id of the call within which further calls are made.
type parentKey struct{}

func parentOf(ctx context.Context) uint64 {
	id, _ := ctx.Value(parentKey{}).(uint64)
	return id
}

func (c *call) event(ctx context.Context, outcome Outcome) Event {
	e := Event{
		Call: lastCall.Add(1), Parent: parentOf(ctx), Nested: c.nesting.depth > 0, Session: c.caller.SessionID(), Caller: c.caller,
		// The name that the caller sent could be anything, and must not reach a log or a metric.
		Tool:   cmp.Or(c.name, UnknownTool),
		Traits: c.traits, OnDesktop: c.onDesktop(), Arguments: c.arguments, Started: time.Now(), Outcome: outcome,
	}
	if c.host != nil {
		e.Batch, e.Sessionless = c.host.Batch, c.host.Sessionless
	}
	if c.plugin != nil {
		e.Type, e.Caller.Agent, e.Caller.Process, e.Caller.Root = c.plugin.Config.Type, c.key.Agent, c.key.Process, c.key.Root
	}
	return e
}

// record announces a call. finish takes its result, and the error that stood in for an answer.
func (r *Router) record(ctx context.Context, c *call) (_ context.Context, finish func(*tool.Result, error)) {
	if c.purpose != forCaller {
		return ctx, func(*tool.Result, error) {}
	}
	e := c.event(ctx, Running)
	r.emit(e)
	return context.WithValue(ctx, parentKey{}, e.Call), func(result *tool.Result, err error) {
		e.Duration, e.Result = time.Since(e.Started), result
		switch {
		case errors.As(err, new(plugin.TimeoutError)):
			e.Outcome = TimedOut
		case errors.Is(err, context.Canceled):
			e.Outcome = Cancelled
		case errors.Is(err, errNotApproved):
			e.Outcome = Denied
		case c.refused || isRefusal(err):
			e.Outcome = Refused
		case err != nil:
			e.Outcome = Failed
		case result.IsError || c.failedPart:
			e.Outcome = ToolError
		default:
			e.Outcome = Succeeded
		}
		r.emit(e)
	}
}

func isRefusal(err error) bool {
	return errors.Is(err, session.ErrAtLimit) || errors.Is(err, ErrForbiddenDesktop) || errors.Is(err, ErrForbiddenAgent)
}

// refuse accounts for a call that never ran.
func (r *Router) refuse(ctx context.Context, c *call, err error) *tool.Result {
	result := tool.Failure(r.Scrubber().Error(err))
	if c.purpose == forCaller {
		e := c.event(ctx, Refused)
		e.Arguments, e.Result = c.request.Arguments, result
		if session.CheckName("", e.Session.Name) != nil {
			e.Session.Name = "(invalid)"
		}
		r.emit(e)
	}
	return result
}
