package router_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/hosttools"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

// world is the real router, sessions, pool and catalog over desktops and plugins that are only
// goroutines, so that it runs on synctest's clock. The tests under e2e use real ones.
type world struct {
	*router.Router
	t        *testing.T
	config   *config.Config
	catalog  *catalog.Catalog
	sessions *session.Manager
	close    func()
	logged   bytes.Buffer // to be read when nothing runs

	mu        sync.Mutex
	desktops  []*fakeDesktop
	conns     []*fakeConn
	open      int // desktops that are starting or not yet closed
	openErr   error
	dialErr   error
	dials     int
	startTime time.Duration
	status    string        // what a start reports
	killTime  time.Duration // of an instance
}

func inWorld(t *testing.T, adjust func(*config.Config), test func(*testing.T, *world)) {
	t.Helper()
	fakeclock.Test(t, func(t *testing.T) {
		w := &world{t: t, config: config.Default(), startTime: 100 * time.Millisecond}
		w.config.Plugins = []config.Plugin{
			{Type: tool.Action, Name: "gui", Path: "gui", Scope: config.ScopeDesktop},
			{Type: tool.Action, Name: "shared", Path: "shared", Scope: config.ScopeHost, Prefix: "shared_"},
		}
		if adjust != nil {
			adjust(w.config)
		}
		log := hclog.New(&hclog.LoggerOptions{Output: &w.logged, Level: hclog.Warn})
		desktops, _ := pool.NewSet(w.config.Desktops, func(config.Desktop) (pool.Source, error) { return pool.Source{Provider: w}, nil }, log)
		lend := func(_ context.Context, job func(process.Place) error) error { return job(nil) } // so that the tests count only their own desktops
		w.catalog = catalog.Load(t.Context(), w.config.Plugins, w.config.Agents, plugin.Runtime{Log: log, Lend: lend, Dial: w.dial})
		w.sessions = session.NewManager(w.config.Sessions, w.config.Execution.Workers, desktops, store.New(config.Store{}), log)
		w.Router = router.New(w.catalog, w.sessions, w.config.Execution, log)
		hosttools.Register(w.Router, w.sessions)
		w.close = sync.OnceFunc(func() {
			w.Shutdown(context.Background(), w.config.Sessions.ShutdownGrace)
			w.sessions.Close()
			w.catalog.Close()
			desktops.Close()
		})
		defer func() {
			w.close()
			time.Sleep(time.Minute) // synctest fails the test if a goroutine is left after this
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.open != 0 {
				t.Errorf("%d desktops were never closed", w.open)
			}
			for _, c := range w.conns {
				if !c.closed {
					t.Errorf("instance %d was never closed", c.pid)
				}
			}
		}()
		test(t, w)
	})
}

// set changes the world under its lock.
func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

type fakeDesktop struct {
	process.Place
	world  *world
	id     int
	life   context.Context
	die    context.CancelCauseFunc
	closed bool
	user   string // the session that last called a tool here
}

func (w *world) Open(ctx context.Context, report func(string)) (desktop.Desktop, error) {
	w.mu.Lock()
	if w.open++; w.open > w.config.Desktops[0].Max {
		w.t.Errorf("%d desktops exist, and max is %d", w.open, w.config.Desktops[0].Max)
	}
	err, startTime, status := w.openErr, w.startTime, w.status
	w.mu.Unlock()
	if status != "" {
		report(status)
	}
	select {
	case <-time.After(startTime):
	case <-ctx.Done():
		err = ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.open--
		return nil, err
	}
	d := &fakeDesktop{world: w, id: len(w.desktops)}
	d.life, d.die = context.WithCancelCause(context.Background())
	w.desktops = append(w.desktops, d)
	return d, nil
}

func (d *fakeDesktop) Done() <-chan struct{} { return d.life.Done() }
func (d *fakeDesktop) Err() error            { return context.Cause(d.life) }

func (d *fakeDesktop) Close() error {
	d.die(errors.New("closed"))
	time.Sleep(20 * time.Millisecond)
	d.world.set(func() {
		if !d.closed {
			d.closed, d.world.open = true, d.world.open-1
		}
	})
	return nil
}

type fakeConn struct {
	world   *world
	pid     int
	more    []string // further names of its tool: the plugin's args
	desktop *fakeDesktop
	holder  *session.Session // of that desktop, when this was started
	life    context.Context
	die     context.CancelCauseFunc
	closed  bool
}

func (w *world) dial(_ context.Context, l plugin.Launch) (plugin.Conn, error) {
	holder := w.holder(l.Place)
	time.Sleep(10 * time.Millisecond)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dials++; w.dialErr != nil {
		return nil, w.dialErr
	}
	c, parent := &fakeConn{world: w, pid: len(w.conns) + 1, more: l.Config.Args, holder: holder}, context.Background()
	if d, ok := l.Place.(*fakeDesktop); ok {
		c.desktop, parent = d, d.life
	}
	c.life, c.die = context.WithCancelCause(parent)
	w.conns = append(w.conns, c)
	return c, nil
}

func (w *world) holder(place process.Place) *session.Session {
	if d, ok := place.(*fakeDesktop); ok {
		for _, s := range w.sessions.All() {
			if s.CurrentDesktop() == d {
				return s
			}
		}
	}
	return nil
}

func (c *fakeConn) Pid() int              { return c.pid }
func (c *fakeConn) Exited() bool          { return false }
func (c *fakeConn) Done() <-chan struct{} { return c.life.Done() }
func (c *fakeConn) Err() error            { return context.Cause(c.life) }

func (c *fakeConn) Close() error {
	var killTime time.Duration
	c.world.set(func() { killTime = c.world.killTime })
	time.Sleep(killTime)
	c.die(errors.New("killed"))
	c.world.set(func() { c.closed = true })
	return nil
}

func (c *fakeConn) Tools(context.Context) ([]json.RawMessage, error) {
	tools := []json.RawMessage{[]byte(`{"name":"work"}`)}
	for _, name := range c.more {
		tools = append(tools, fmt.Appendf(nil, `{"name":%q}`, name))
	}
	return tools, nil
}

// job is the arguments of the one fake tool.
type job struct {
	Takes    time.Duration
	Stubborn bool
	Crash    bool
	Image    int      // bytes
	Calls    []nested // made one after another, before the rest; the last one's result is returned
}

type nested struct {
	Tool string
	Job  job
}

// where is its result.
type where struct{ Desktop, Pid int }

func (c *fakeConn) Call(ctx context.Context, abandon <-chan struct{}, call tool.Call) (*tool.Result, error) {
	var j job
	if err := json.Unmarshal(call.Arguments, &j); err != nil {
		return nil, err
	}
	at := where{Desktop: -1, Pid: c.pid}
	if d, w := c.desktop, c.world; d != nil {
		at.Desktop = d.id
		w.set(func() { w.claim(c, call.Origin.Session) })
	}
	if j.Crash {
		c.die(errors.New("exit status 3"))
	}
	for i, n := range j.Calls {
		arguments, _ := json.Marshal(n.Job)
		if result := call.Nested(ctx, n.Tool, arguments); result.IsError || i == len(j.Calls)-1 {
			return result, nil
		}
	}
	cancelled := ctx.Done()
	if j.Stubborn {
		cancelled = nil
	}
	select {
	case <-time.After(j.Takes + time.Millisecond):
		result := tool.JSON(at)
		if j.Image > 0 {
			result.Content = append(result.Content, tool.Content{Image: &tool.Image{Data: make([]byte, j.Image)}})
		}
		return result, nil
	case <-cancelled:
		return nil, ctx.Err()
	case <-abandon:
		return nil, tool.ErrAbandoned
	case <-c.life.Done():
		return nil, errors.New("connection lost")
	}
}

// claim checks that a desktop serves one session: for ever, or with reuse until its instances are gone.
func (w *world) claim(c *fakeConn, session string) {
	d := c.desktop
	if c.life.Err() != nil || d.user == session {
		return
	}
	if d.user != "" && !w.config.Desktops[0].Reuse {
		w.t.Errorf("desktop %d served session %s and then %s", d.id, d.user, session)
	}
	for _, other := range w.conns {
		if d.user != "" && other.holder != c.holder && other.desktop == d && !other.closed {
			w.t.Errorf("desktop %d went to session %s with an instance of %s still in it", d.id, session, d.user)
		}
	}
	d.user = session
}

func (w *world) call(ctx context.Context, session, name string, args any) *tool.Result {
	raw, _ := json.Marshal(args)
	return w.Call(ctx, router.Caller{Owner: "me", Session: session}, router.Request{Name: name, Arguments: raw})
}

// start makes a call in the background, and lets it get as far as it can without time passing.
func (w *world) start(ctx context.Context, session, name string, args any) <-chan *tool.Result {
	done := make(chan *tool.Result, 1)
	go func() { done <- w.call(ctx, session, name, args) }()
	synctest.Wait()
	return done
}

func (w *world) begin(session string) *router.Work {
	w.t.Helper()
	work, err := w.Begin(w.t.Context(), router.Caller{Owner: "me", Session: session})
	if err != nil {
		w.t.Fatal(err)
	}
	return work
}

func (w *world) ok(session, name string, args any) where {
	w.t.Helper()
	return w.succeeded(w.call(w.t.Context(), session, name, args))
}

func (w *world) succeeded(r *tool.Result) (at where) {
	w.t.Helper()
	text, _ := r.Split()
	if r.IsError || json.Unmarshal([]byte(text), &at) != nil {
		w.t.Fatalf("the call failed: %s", text)
	}
	return at
}

func (w *world) fails(session, name string, args any, want string) {
	w.t.Helper()
	w.failed(w.call(w.t.Context(), session, name, args), want)
}

func (w *world) failed(r *tool.Result, want string) {
	w.t.Helper()
	if text, _ := r.Split(); !r.IsError || !strings.Contains(text, want) {
		w.t.Fatalf("got %q (error: %v), want an error with %q", text, r.IsError, want)
	}
}

// takes checks on the fake clock how long do takes.
func (w *world) takes(least, most time.Duration, do func()) {
	w.t.Helper()
	start := time.Now()
	do()
	if took := time.Since(start); took < least || took > most {
		w.t.Fatalf("it took %s, want %s to %s", took, least, most)
	}
}

func (w *world) has(name string) bool {
	return w.sessions.Find(session.ID{Owner: "me", Name: name}) != nil
}

func (w *world) running(pid int) (running bool) {
	w.set(func() { running = !w.conns[pid-1].closed })
	return running
}

// fill gives every desktop of the pool to a session s0, s1 and so on.
func (w *world) fill() {
	for i := range w.config.Desktops[0].Max {
		w.ok(fmt.Sprint("s", i), "work", nil)
	}
}

type args = map[string]any
