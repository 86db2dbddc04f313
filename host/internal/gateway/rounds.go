package gateway

// From 2026-07-28 on, a server asks by ending the request with input_required, and the client sends it again with the
// answers. The call itself goes on meanwhile, so it is approved and run once, whichever revision its server speaks.

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// inputPatience is how long a call waits for a stateless client to come back.
const inputPatience = 10 * time.Minute

// rounds is the state of one call over its requests.
type rounds struct {
	subject string
	current atomic.Pointer[round] // nil between requests
	pending *question             // belongs to the request that holds the call
}

// round is the request that a call's messages go to.
type round struct {
	out      *outbox
	progress func(tool.Progress)
	level    string
}

func subjectOf(m *message) string {
	return strings.Join([]string{string(m.method), m.params.Text("name"), m.params.Text("uri")}, "\x00")
}

// tell passes on only the log messages that were asked for: anything else belongs on a subscription.
func (r *rounds) tell(method mcp.MCPMethod, params mcpwire.Object) {
	if now := r.current.Load(); now != nil && now.level != "" && method == "notifications/message" && !isBelow(now.level, method, params) {
		now.out.offer(notification(method, params))
	}
}

func (r *rounds) report(p tool.Progress) {
	if now := r.current.Load(); now != nil && now.progress != nil {
		now.progress(p)
	}
}

func (g *Gateway) callStateless(ctx context.Context, caller router.Caller, m *message, request router.Request, out *outbox) *reply {
	now := &round{out: out, progress: request.Progress, level: m.meta.Text(mcp.MetaKeyLogLevel)}
	if state := m.params.Get("requestState"); !mcpwire.Absent(state) {
		d := g.shelf.take(caller.Owner, mcpwire.Text(state), func(d *detached) bool { return d.rounds != nil && d.rounds.subject == subjectOf(m) })
		if d == nil {
			return refuse(m.id, mcp.INVALID_PARAMS, "the requestState is not of this request, was used before, or has expired; the call may have been done in part")
		}
		d.rounds.current.Store(now)
		return g.playRound(ctx, caller.Owner, m, d)
	}

	r := &rounds{subject: subjectOf(m)}
	r.current.Store(now)
	caller.Client = &tool.Client{Identity: r, Connected: ctx, LogLevel: now.level, Tell: r.tell}
	if m.method != mcp.MethodCompletionComplete { // which may not end with input_required
		caller.Client.Capabilities = lent(m.meta.Child(mcp.MetaKeyClientCapabilities))
	}
	if caller.Client.Capabilities == nil {
		defer r.current.Store(nil)
		return g.render(m, m.version, g.router.Call(ctx, caller, request))
	}
	d, running := newDetached(context.WithoutCancel(ctx))
	d.rounds, caller.Client.Connected = r, running
	caller.Client.Ask = func(ctx context.Context, questions mcpwire.Object) (mcpwire.Object, error) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(g.closed, func() { cancel(errClosing) })()
		return d.ask(ctx, questions)
	}
	if request.Progress != nil {
		request.Progress = r.report
	}
	go func() { d.finish(g.router.Call(running, caller, request)) }()
	return g.playRound(ctx, caller.Owner, m, d)
}

// playRound gives a call the request's answers, and waits for its result or for its next questions.
func (g *Gateway) playRound(ctx context.Context, owner string, m *message, d *detached) *reply {
	r, given := d.rounds, m.params.Child("inputResponses")
	for {
		if r.pending == nil {
			select {
			case r.pending = <-d.questions:
			case <-ctx.Done():
				d.cancel(context.Cause(ctx))
				<-d.done
			case <-d.done:
			}
		}
		if d.isDone() {
			r.current.Store(nil)
			return g.render(m, m.version, d.result)
		}
		open := r.pending.take(given)
		if given = nil; len(open) == 0 {
			r.pending.settled <- nil
			r.pending = nil
			continue
		}
		r.current.Store(nil)
		state, err := g.shelf.put(owner, d, len(m.raw), inputPatience)
		if err != nil {
			d.cancel(err)
			return refuse(m.id, mcp.INTERNAL_ERROR, "%v", errors.Join(errors.New("the call asked for input and was cancelled"), err))
		}
		return g.result(m, mcpwire.Object{
			{Name: "resultType", Value: mcpwire.Encode(mcp.ResultTypeInputRequired)},
			{Name: "inputRequests", Value: mcpwire.OneLine(open.Raw())},
			{Name: "requestState", Value: mcpwire.Encode(state)},
		})
	}
}

// take keeps those of a client's responses that answer the question, and returns what is still open.
func (q *question) take(given mcpwire.Object) (open mcpwire.Object) {
	select {
	case <-q.withdrawn:
		return nil
	default:
	}
	for _, asked := range q.asked {
		if answer := given.Get(asked.Name); mcpwire.IsObject(answer) {
			q.answers.Set(asked.Name, mcpwire.OneLine(answer))
		} else if q.answers.Get(asked.Name) == nil {
			open = append(open, asked)
		}
	}
	return open
}
