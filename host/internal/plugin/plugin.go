// Package plugin supervises declared tool servers: it starts their instances,
// lists their tools, restarts them after a crash and drains them on removal.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// Runtime is what plugins need from the host.
type Runtime struct {
	Log hclog.Logger
	// Local is where plugins without a desktop run.
	Local process.Place
	// Lend does a job on a desktop that no session has.
	Lend func(ctx context.Context, job func(process.Place) error) error
	// Dial connects to one instance. Nil means by the plugin's declaration.
	Dial Dialer
}

// Plugin is one declaration with all its instances. A changed declaration is a new Plugin.
type Plugin struct {
	Config config.Plugin

	runtime   Runtime
	transport transport
	log       hclog.Logger
	secrets   *secret.Scrubber
	onChange  func()
	listing   chan struct{} // held from a request for the tools until they are stored, so the latest list wins
	calls     drain.Gate
	shared    *Slot // of a plugin with one instance for the whole host, else nil

	life    context.Context // ends with Close
	end     context.CancelFunc
	workers sync.WaitGroup // launches, instances and listings

	mu        sync.Mutex // guards the rest; never held while taking a slot's lock
	tools     []Tool
	offer     tool.Offer
	warnings  []string
	listed    bool
	stale     bool // the shared instance has announced a change since its last listing began
	following bool // a worker is seeing to that
	instances map[*instance]struct{}
	restarts  int
	lastError string
	failing   bool // the last instance crashed or did not start, or the remote server gave no answer
}

// New returns a plugin that has not been started. onChange is called whenever its tools change.
func New(declared config.Plugin, runtime Runtime, onChange func()) *Plugin {
	p := &Plugin{
		Config:    declared,
		runtime:   runtime,
		transport: transportOf(declared),
		log:       runtime.Log.Named(declared.Name),
		secrets:   secret.New(secret.InEnv(declared.Env)...),
		onChange:  onChange,
		listing:   make(chan struct{}, 1),
		instances: map[*instance]struct{}{},
	}
	if runtime.Dial != nil {
		p.transport.dial = runtime.Dial
	}
	p.life, p.end = context.WithCancel(context.Background())
	if declared.Scope == config.ScopeHost && !declared.Reset {
		p.shared = p.NewSlot(runtime.Local)
	}
	return p
}

// Shared returns the slot that all sessions use, or nil if each needs its own.
func (p *Plugin) Shared() *Slot { return p.shared }

// Local returns the place of this plugin's instances when they need no desktop.
func (p *Plugin) Local() process.Place { return p.runtime.Local }

// Enter accepts a call: from now until leave, removal waits for it. It fails once removal has begun.
func (p *Plugin) Enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	return p.calls.Enter(ctx)
}

// Close lets accepted calls run until patience ends, cancels the rest with reason, and
// returns when every instance is gone. A second call with less patience hurries the first.
func (p *Plugin) Close(patience context.Context, reason error) {
	p.calls.Drain(patience, reason)
	p.mu.Lock()
	p.end() // under the lock, so that spawn sees it before the wait below
	p.mu.Unlock()
	p.workers.Wait()
}

// Closed reports whether the plugin's instances have been told to end.
func (p *Plugin) Closed() bool { return p.life.Err() != nil }

// spawn runs work that Close waits for. It reports false once the plugin is closed.
func (p *Plugin) spawn(work func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Closed() {
		return false
	}
	p.workers.Go(work)
	return true
}

// Succeeds marks p as the restarted form of old.
func (p *Plugin) Succeeds(old *Plugin) {
	before := old.Status()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.restarts += before.Restarts + 1
	p.lastError = before.LastError
}

// fail records a crash or a failed start.
func (p *Plugin) fail(err error) {
	p.mu.Lock()
	repeated := p.failing && p.lastError == err.Error()
	p.failing, p.lastError = true, err.Error()
	text := p.lastError
	if p.listed {
		text = unquoted(err) + "; see `host admin plugin list`"
	}
	p.mu.Unlock()
	if !repeated {
		p.log.Error("plugin failed", "error", text)
	}
}

// reached records that a remote server answers.
func (p *Plugin) reached() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failing = false
}

// Status is what an operator sees of a plugin.
type Status struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Source    string   `json:"source"`
	Scope     string   `json:"scope"`
	State     string   `json:"state"` // starting, ready, running, crashed, failed or draining
	Pids      []int    `json:"pids"`  // in the place where each instance runs
	Tools     []string `json:"tools"`
	Restarts  int      `json:"restarts"`
	LastError string   `json:"last_error"`
	Warnings  []string `json:"warnings"`
}

// Status describes the plugin now.
func (p *Plugin) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := Status{
		Name: p.Config.Name, Type: string(p.Config.Type), Source: p.transport.source, Scope: string(p.Config.Scope),
		Pids: []int{}, Tools: []string{}, Restarts: p.restarts, LastError: p.lastError,
		Warnings: append([]string{}, p.warnings...),
	}
	for in := range maps.Keys(p.instances) {
		if pid := in.conn.Pid(); pid != 0 {
			s.Pids = append(s.Pids, pid)
		}
	}
	slices.Sort(s.Pids)
	for _, t := range p.tools {
		s.Tools = append(s.Tools, t.Key.String())
	}
	switch {
	case p.failing && (!p.listed || p.transport.remote):
		s.State = "failed"
	case !p.listed:
		s.State = "starting"
	case len(p.instances) > 0:
		s.State = "running"
	case p.failing:
		s.State = "crashed"
	default:
		s.State = "ready"
	}
	return s
}

// TimeoutError is the cause with which a call is cancelled when its time is up.
type TimeoutError struct{ After time.Duration }

func (e TimeoutError) Error() string {
	return fmt.Sprintf("the call timed out after %s and was cancelled; it may have been done in part, "+
		"so check before you repeat it (the limit is the plugin's timeout, or execution.timeout)", e.After)
}

// ErrLost marks a call that got no answer because its instance was lost.
var ErrLost = errors.New("whether the call took effect is unknown, and it was not repeated; the next call starts the plugin afresh")
