package mount

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

var errWhose = errors.New(`the host cannot tell which client this is for, since all share this server; scope = "session" in its plugin block gives each its own`)

// visit is one request under way.
type visit struct {
	client *tool.Client // nil if it came by another way than MCP
	owner  string
	over   func() error // not nil once its caller has stopped waiting
	task   string       // the id of the server's task for it; guarded by the audience's lock
}

type visitKey struct{}

func (v *visit) identity() any {
	if v.client == nil {
		return nil
	}
	return v.client.Identity
}

// audience works out whom a server means. Only over streamable HTTP does a message say which request caused it.
type audience struct {
	shared bool // by the sessions

	mu      sync.Mutex
	running map[*visit]struct{}
	latest  *visit
	// Whether more than one of these has used the server.
	clients, owners bool
}

func (a *audience) enter(ctx context.Context, call tool.Call) (_ context.Context, leave func()) {
	v := &visit{client: call.Client, owner: call.Origin.Owner, over: ctx.Err}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.latest != nil {
		a.clients = a.clients || a.latest.identity() != v.identity()
		a.owners = a.owners || a.latest.owner != v.owner
	}
	a.running[v], a.latest = struct{}{}, v
	return context.WithValue(ctx, visitKey{}, v), func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.running, v)
	}
}

// nameTask notes the task that the server has made of the request of ctx.
func (a *audience) nameTask(ctx context.Context, id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ctx.Value(visitKey{}).(*visit).task = id
}

// meant returns the client that caused a message with these params. cause is nil unless its stream says.
// Without that or a task, it is the only client with a request under way, or between requests the only one that the server
// can mean. That is a guess, since a server may speak long after a call, and is not made between tokens.
func (a *audience) meant(cause *visit, params mcpwire.Object) (*tool.Client, error) {
	if cause != nil {
		return cause.client, nil
	}
	task := params.Child("_meta").Child(mcp.RelatedTaskMetaKey).Text("taskId")
	a.mu.Lock()
	defer a.mu.Unlock()
	several := false
	for v := range a.running {
		if task != "" && v.task == task {
			return v.client, nil
		}
		several = several || cause != nil && cause.identity() != v.identity()
		if cause == nil || cause.over() != nil {
			cause = v
		}
	}
	switch {
	case a.shared && (several || a.owners || cause == nil && (a.clients || a.latest == nil)):
		return nil, errWhose
	case several:
		return nil, errors.New("the host cannot tell which client this is for, since several have calls running in this session")
	}
	return cmp.Or(cause, a.latest, new(visit)).client, nil
}
