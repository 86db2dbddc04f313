package router

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/host/internal/toolset"
)

// Router connects callers to the catalog's tools, within their sessions.
type Router struct {
	catalog   *catalog.Catalog
	sessions  *session.Manager
	execution config.Execution
	log       hclog.Logger

	policy atomic.Pointer[policy]
	inbox  inbox.Inbox

	admitted drain.Gate
	stopping context.Context
	stop     context.CancelFunc

	// Set up before the first call.
	hostTools     []*hostTool
	hostNames     map[string]*hostTool
	observers     []func(Event)
	noteObservers []func(Note)
	beforeCleanup []func(context.Context, session.ID)
	confined      toolset.Key
}

// New returns a router. The host's own tools are added with Register.
func New(plugins *catalog.Catalog, sessions *session.Manager, execution config.Execution, log hclog.Logger) *Router {
	r := &Router{catalog: plugins, sessions: sessions, execution: execution, log: log, hostNames: map[string]*hostTool{}}
	r.policy.Store(new(policy))
	r.stopping, r.stop = context.WithCancel(context.Background())
	return r
}

// Confine serves only one agent, and makes root its default. It is called before the first call is served.
func (r *Router) Confine(agent, root string) { r.confined = toolset.Key{Agent: agent, Root: root} }

// allowedAgents returns those that the caller's token and its way in both allow now, or nil for all.
func (r *Router) allowedAgents(c Caller) []string {
	allowed := r.sessions.Token(c.Owner).Agents
	switch {
	case c.Agents == nil:
		return allowed
	case allowed == nil:
		return c.Agents
	}
	return slices.DeleteFunc(slices.Clone(allowed), func(a string) bool { return !slices.Contains(c.Agents, a) })
}

// AgentsOf returns the agents that the caller may use, in the order of the file.
func (r *Router) AgentsOf(c Caller) []string {
	agents := r.catalog.Snapshot().Agents()
	if only := r.confined.Agent; only != "" && slices.Contains(agents, only) {
		agents = []string{only}
	} else if only != "" {
		agents = nil
	}
	if allowed := r.allowedAgents(c); allowed != nil {
		agents = slices.DeleteFunc(slices.Clone(agents), func(a string) bool { return !slices.Contains(allowed, a) })
	}
	return agents
}

// key fills in the caller's toolset, and checks that it may use it.
func (r *Router) key(c Caller) (toolset.Key, error) {
	agents := r.AgentsOf(c)
	key := toolset.Key{Agent: c.Agent, Process: cmp.Or(c.Process, config.DefaultName), Root: cmp.Or(c.Root, r.confined.Root, config.DefaultName)}
	if key.Agent == "" && len(agents) > 0 {
		key.Agent = agents[0]
	}
	if err := r.checkAgent(c, key.Agent); err != nil && key.Agent != "" {
		return key, err
	}
	if !slices.Contains(agents, key.Agent) {
		return key, fmt.Errorf("%w %.60q; the agents are: %s", ErrUnknownAgent, key.Agent, cmp.Or(strings.Join(agents, ", "), "none for this caller"))
	}
	return key, cmp.Or(session.CheckName("process_name", key.Process), session.CheckName("root_name", key.Root))
}

func (r *Router) checkAgent(c Caller, agent string) error {
	if allowed := r.allowedAgents(c); allowed != nil && !slices.Contains(allowed, agent) {
		return fmt.Errorf("%w %.60q: this caller may use only: %s", ErrForbiddenAgent, agent, cmp.Or(strings.Join(allowed, ", "), "none"))
	}
	return nil
}

// table returns the tools that a toolset has now.
func (r *Router) table(key toolset.Key) (*catalog.Table, error) {
	if t, _ := r.catalog.Snapshot().Table(key.Agent, key.Root); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%w %q: a reload has removed it", ErrUnknownAgent, key.Agent)
}

func (r *Router) tableOf(c Caller) (*catalog.Table, error) {
	key, err := r.key(c)
	if err != nil {
		return nil, err
	}
	return r.table(key)
}

// noteFallback logs that the caller's root is unknown, if it is.
func (r *Router) noteFallback(c Caller) {
	key, err := r.key(c)
	if _, exact := r.catalog.Snapshot().Table(key.Agent, key.Root); err == nil && !exact {
		r.log.Warn("unknown root, falling back to default", "agent", key.Agent, "root", key.Root)
	}
}

// Check says whether the caller has a toolset, and whether it may have its desktop.
func (r *Router) Check(c Caller) error {
	if _, err := r.key(c); err != nil || c.Desktop == "" {
		return err
	}
	_, err := r.sessions.PoolOf(c.Owner, c.Desktop)
	return err
}

// PoolSize returns how many desktops the caller's sessions can have at once.
func (r *Router) PoolSize(c Caller) int {
	p, err := r.sessions.PoolOf(c.Owner, c.Desktop)
	if err != nil {
		return 1 // the call that wants one will say what is wrong
	}
	most := p.Block().Max
	return min(most, cmp.Or(r.sessions.Token(c.Owner).MaxDesktops, most))
}

// Listing returns the MCP tool objects that the caller sees.
func (r *Router) Listing(c Caller) ([]json.RawMessage, error) {
	t, err := r.tableOf(c)
	if err != nil {
		return nil, err
	}
	r.noteFallback(c)
	listing := slices.Clone(t.Rendered)
	for _, own := range r.hostTools {
		if own.isListed(c) {
			listing = append(listing, own.rendered)
		}
	}
	return listing, nil
}

// OnChange calls notify, which must not block, whenever a listing may have changed.
func (r *Router) OnChange(notify func()) (stop func()) { return r.catalog.OnChange(notify) }

// Call serves one request. Every failure is an error result.
func (r *Router) Call(ctx context.Context, c Caller, req Request) *tool.Result {
	if req.Method != "" {
		return r.relay(ctx, c, req)
	}
	result, _ := r.run(ctx, newCall(c, req, r.hostNames[req.Name]))
	return result
}

// Release ends the session that was made for a transport session, now that this has closed.
func (r *Router) Release(c Caller) {
	if c.Implicit {
		gone, cancel := context.WithCancel(context.Background())
		cancel() // nobody waits for the outcome
		r.sessions.Cleanup(gone, c.SessionID(), "because its client disconnected")
	}
}

// SessionID names the caller's session.
func (c Caller) SessionID() session.ID {
	return session.ID{Owner: c.Owner, Name: cmp.Or(c.Session, config.DefaultName)}
}

// Use describes the caller's session to its manager.
func (c Caller) Use() session.Use {
	return session.Use{Named: !c.Implicit && c.SessionID().Name != config.DefaultName, Desktop: c.Desktop}
}

// Stopping is closed when shutdown begins. Long work should then wind up.
func (r *Router) Stopping() <-chan struct{} { return r.stopping.Done() }

// Shutdown admits nothing new, and gives running work until the grace is over or ctx ends.
func (r *Router) Shutdown(ctx context.Context, grace time.Duration) {
	r.admitted.Close(session.ErrShuttingDown)
	r.stop()
	patience, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	r.admitted.Drain(patience, fmt.Errorf("%w and cancelled this call; it may have been done in part", session.ErrShuttingDown))
}
