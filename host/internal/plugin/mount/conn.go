// Package mount connects to any MCP server, over stdio or HTTP, as a tool.Conn.
// Tools, arguments and results stay raw JSON, so nothing in them is lost on the way.
package mount

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	maxReply = 64 << 20
	// goodbye is how long Close lets a server end its work or its session.
	goodbye = 500 * time.Millisecond
	// asidePatience bounds a request that a call or a listing can do without.
	asidePatience = 5 * time.Second
)

var (
	errTooLarge = fmt.Errorf("the server's reply is larger than %d MiB; ask it for less at a time", maxReply>>20)
	errClosed   = errors.New("the connection to the server was closed")
	// errSessionGone means that the server turned a request away without running it.
	errSessionGone error = notRun{errors.New("the server does not know this session")}
)

// notRun is an error that came before the server took the request up.
type notRun struct{ error }

func (n notRun) Unwrap() error { return n.error }

// Is matches tool.ErrNotRun.
func (notRun) Is(target error) bool { return target == tool.ErrNotRun }

// Options are the optional parts of a connection.
type Options struct {
	Log hclog.Logger
	// Config is the config attribute of the server's block, a JSON object. Each call carries it.
	Config json.RawMessage
	// Stderr gets a stdio server's standard error, all of it before Done is closed for a crash.
	Stderr io.Writer
	// OnToolsChanged is called, one call at a time, when a list may have changed. It may call Tools and Offer.
	OnToolsChanged func()
	// Login, if set, signs the requests to an HTTP server that have no Authorization header.
	Login Login
	// Shared says that all sessions use this connection.
	Shared bool
	// First is the request for which a connection that is not shared is made, or nil if it is made only to be listed.
	// The server is told the capabilities of its client. Any other server is told of all.
	First *tool.Call
	// Watchers, if set, are the subscribers that earlier connections to the server had.
	Watchers *Watchers
}

// link carries JSON-RPC messages to one server.
type link interface {
	// request sends a request once and waits for its answer. If ctx ends first, stop must follow.
	request(ctx context.Context, req transport.JSONRPCRequest) (*transport.JSONRPCResponse, error)
	// stop tells the server to drop a request, and returns nil once it shows that it has heard.
	stop(ctx context.Context, id mcp.RequestId) error
	notify(ctx context.Context, n mcp.JSONRPCNotification) error
	// speak sets the protocol revision of what follows.
	speak(version string)
	close()
}

// Conn is a connection to a mounted server. It is safe for concurrent use.
type Conn struct {
	log     hclog.Logger
	config  json.RawMessage
	proc    process.Process // nil for an HTTP server
	life    context.Context // ends with the connection; its cause is Err
	end     context.CancelCauseFunc
	lastID  atomic.Int64
	changed chan struct{}

	declared mcpwire.Object // the capabilities that the server is told of
	first    *tool.Client   // for which it was made, if it is not shared
	audience audience
	watchers *Watchers

	// redial opens another session with an HTTP server. It is nil for stdio.
	redial func(context.Context) (*session, error)
	// dialing is held, as a lock that a context can give up on, around redial.
	dialing chan struct{}
	// hide takes secrets out of a server's own words before they go into an error.
	hide  func(string) string
	login Login
	token atomic.Pointer[string] // the login's latest

	mu        sync.Mutex
	session   *session // nil while there is none
	listeners map[int64]chan<- tool.Progress
	questions map[string]context.CancelFunc // by id, the server's requests that wait for a client
	mirrored  map[string]*mcp.Tool          // tools whose arguments go into headers too; nil until listed
	excluded  []string                      // why tools were left out of the last list
}

var _ tool.Conn = (*Conn)(nil)

func newConn(o Options) *Conn {
	c := &Conn{
		log: o.Log, config: o.Config, login: o.Login, changed: make(chan struct{}, 1), dialing: make(chan struct{}, 1),
		hide: func(s string) string { return s }, listeners: map[int64]chan<- tool.Progress{}, questions: map[string]context.CancelFunc{},
		declared: allCapabilities(), audience: audience{shared: o.Shared, running: map[*visit]struct{}{}}, watchers: cmp.Or(o.Watchers, new(Watchers)),
	}
	if !o.Shared && o.First != nil {
		c.first, c.audience.latest = o.First.Client, &visit{client: o.First.Client, owner: o.First.Origin.Owner}
		c.declared = cmp.Or(o.First.Client, new(tool.Client)).Capabilities
	}
	if c.log == nil {
		c.log = hclog.NewNullLogger()
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	// A server without sessions has one space of ids for all clients, and cancels by id.
	c.lastID.Store(rand.Int64N(1 << 30))
	if o.OnToolsChanged != nil {
		go func() {
			for {
				select {
				case <-c.changed:
					o.OnToolsChanged()
				case <-c.life.Done():
					return
				}
			}
		}()
	}
	return c
}

// Pid is the id of the server's process in its place, or 0 for an HTTP server.
func (c *Conn) Pid() int {
	if c.proc == nil {
		return 0
	}
	return c.proc.Pid()
}

// Exited reports whether the server's process has ended. Done follows once its output has been read.
func (c *Conn) Exited() bool { return c.proc != nil && process.Exited(c.proc) }

// Done implements tool.Conn. An HTTP server may always come back, so only Close ends its connection.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err says why the connection ended. It is nil until Done is closed.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close implements tool.Conn.
func (c *Conn) Close() error {
	c.end(errClosed)
	c.mu.Lock()
	s := c.session
	c.session = nil
	c.mu.Unlock()
	if s != nil {
		s.link.close()
	}
	return nil
}

func (c *Conn) nextID() mcp.RequestId { return mcp.NewRequestId(c.lastID.Add(1)) }

func (c *Conn) listsChanged() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// within returns ctx, ended also by the end of life, with life's cause.
func within(ctx, life context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(life, func() { cancel(context.Cause(life)) })
	return ctx, func() { stop(); cancel(nil) }
}

// use runs f on the current session. If the server has forgotten that session, as after
// a restart, f has had no effect, and runs once more on a new one.
func (c *Conn) use(ctx context.Context, f func(*session) error) error {
	for retried := false; ; retried = true {
		s, err := c.borrow(ctx)
		if err != nil {
			return notRun{err}
		}
		err = f(s)
		s.users.Done()
		if !errors.Is(err, errSessionGone) {
			return err
		}
		if c.retire(s); retried {
			return err
		}
	}
}

// borrow returns the session, which the caller gives back with users.Done.
func (c *Conn) borrow(ctx context.Context) (*session, error) {
	if s, err := c.current(nil); s != nil || err != nil {
		return s, err
	}
	ctx, cancel := within(ctx, c.life)
	defer cancel()
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s, err := c.current(nil); s != nil || err != nil {
		return s, err
	}
	fresh, err := c.redial(ctx)
	if err != nil {
		return nil, err
	}
	s, err := c.current(fresh)
	if err != nil {
		fresh.link.close()
		return nil, err
	}
	c.log.Info("connected to the server again")
	c.listsChanged()
	return s, nil
}

// current borrows the session if there is one, after making fresh the session if that is not nil.
func (c *Conn) current(fresh *session) (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.Err(); err != nil {
		return nil, err
	}
	if fresh != nil {
		c.session = fresh
	}
	if c.session != nil {
		c.session.users.Add(1)
	}
	return c.session, nil
}

// retire closes a session after its last user. Closing it at once would cut off
// requests that are about to learn that they can safely be sent again.
func (c *Conn) retire(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session == s {
		c.session = nil
		go func() {
			s.users.Wait()
			s.link.close()
		}()
	}
}
