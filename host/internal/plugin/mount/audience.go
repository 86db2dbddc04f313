package mount

import (
	"context"
	"errors"
	"sync"

	"github.com/deskhost/deskhost/host/internal/tool"
)

var errWhose = errors.New(`the host cannot tell which client this is for, since all share this server; scope = "session" in its plugin block gives each its own`)

// visit is one request under way. Its client is nil if it came by another way than MCP.
type visit struct{ client *tool.Client }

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
	several bool // clients have used the server
}

func (a *audience) enter(ctx context.Context, client *tool.Client) (_ context.Context, leave func()) {
	v := &visit{client}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.several = a.several || a.latest != nil && a.latest.identity() != v.identity()
	a.running[v], a.latest = struct{}{}, v
	return context.WithValue(ctx, visitKey{}, v), func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.running, v)
	}
}

// meant returns the client that caused a message. cause is nil if the message does not say.
// It is then the only client with a request under way, or between requests the only one that the server can mean.
func (a *audience) meant(cause *visit) (*tool.Client, error) {
	if cause != nil {
		return cause.client, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for v := range a.running {
		if cause != nil && cause.identity() != v.identity() {
			if !a.shared {
				return nil, errors.New("the host cannot tell which client this is for, since several have calls running in this session")
			}
			return nil, errWhose
		}
		cause = v
	}
	switch {
	case cause != nil:
		return cause.client, nil
	case a.shared && (a.several || a.latest == nil):
		return nil, errWhose
	case a.latest == nil:
		return nil, nil
	}
	return a.latest.client, nil
}
