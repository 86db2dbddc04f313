package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/console"
	"github.com/deskhost/deskhost/host/internal/gateway"
	"github.com/deskhost/deskhost/host/internal/hosttools"
	"github.com/deskhost/deskhost/host/internal/metrics"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/version"
)

// host is the parts of a running host.
type host struct {
	config *config.Config // as it was at the start
	log    *hostLog
	stdio  bool

	reloading sync.Mutex
	latest    atomic.Pointer[config.Config] // as of the last reload
	guard     atomic.Pointer[access.Guard]  // on stdio, nil until the console is asked for

	catalog  *catalog.Catalog
	sessions *session.Manager
	router   *router.Router
	recorder *record.Recorder // nil without a record block
	gateway  *gateway.Gateway
	admin    *admin.Server
	console  *console.Console
	metrics  *metrics.Metrics

	failed  chan error // a listener broke
	closers []func()
}

// onClose adds a step to close, which runs them last to first.
func (h *host) onClose(step func()) { h.closers = append(h.closers, step) }

func (h *host) close() {
	for _, step := range slices.Backward(h.closers) {
		step()
	}
}

// open binds the sockets before it starts any process, so that a taken address fails at once.
func (h *host) open(ctx context.Context, socket string, stdio bool, picked admin.Toolset) (err error) {
	h.failed, h.stdio = make(chan error, 1), stdio
	h.latest.Store(h.config)
	info := admin.Info{Version: version.Number, ConfigPath: h.config.Path}
	adminListener, err := admin.Listen(socket)
	if err != nil {
		return err
	}
	h.onClose(func() { _ = adminListener.Close() })

	var guard *access.Guard
	var listener net.Listener
	var baseURL string
	if !stdio {
		if guard, err = access.New(h.config.Server); err != nil {
			return err
		}
		if listener, baseURL, err = guard.Listen(); err != nil {
			return err
		}
		h.onClose(func() { _ = listener.Close() })
		info.URL = baseURL + "/mcp"
		h.guard.Store(guard)
	}

	if err := h.openCore(ctx); err != nil {
		return err
	}
	if err := h.router.Check(router.Caller{Agent: picked.Agent}); err != nil {
		return fmt.Errorf("--agent: %w", err)
	}
	if err := h.openTasks(); err != nil {
		return err
	}
	h.admin = &admin.Server{Info: info, Config: h.config, Catalog: h.catalog, Sessions: h.sessions, Router: h.router, Recorder: h.recorder}
	h.admin.Token, h.admin.Reload = h.token, h.reloadAndLog
	h.admin.Tokens = func() []config.Token { return h.latest.Load().Server.Tokens }
	for _, warning := range h.router.IdlePatterns() {
		h.log.Warn(warning)
	}
	h.gateway = gateway.New(h.router, guard, h.log)
	h.openConsole()
	if stdio {
		h.admin.ConsoleLink = h.consoleOnDemand()
	} else {
		h.admin.ConsoleLink = func() (string, error) { return h.console.Link(baseURL), nil }
		h.router.Confine(picked.Agent, picked.Root)
	}

	h.serve(adminListener, h.admin.Handler())
	if stdio {
		h.log.Info("serving MCP on stdio", "admin", adminListener.Addr().String())
	} else {
		mux := h.pages(guard)
		mux.Handle("/mcp", h.gateway)
		mux.Handle("/mcp/", h.gateway)
		h.serve(listener, mux)
		h.log.Info("serving MCP", "url", info.URL, "admin", adminListener.Addr().String())
		h.log.Info("serving the console", "url", baseURL+"/console", "sign_in", program()+" console")
		h.log.Info("connect an agent with: " + program() + " client-config claude-code")
	}
	h.onClose(h.gateway.Close)
	return h.openUFO()
}

// openCore starts the desktops, the plugins and what routes calls to them.
func (h *host) openCore(ctx context.Context) error {
	stored := store.New(h.config.Store.Located())
	h.onClose(stored.Close)
	desktops, err := openPools(h.config.Desktops, stored, h.log)
	if err != nil {
		return err
	}
	h.onClose(desktops.Close)

	runtime := plugin.Runtime{Log: h.log.Named("plugin"), Local: process.Local{Env: plugin.Environment()}, Lend: desktops.Lend}
	h.catalog = catalog.Load(ctx, h.config.Plugins, h.config.Agents, runtime)
	h.onClose(h.catalog.Close)
	for _, status := range h.catalog.Statuses() {
		h.log.Info("plugin", "name", status.Name, "state", status.State, "tools", strings.Join(status.Tools, " "))
	}

	h.sessions = session.NewManager(h.config.Sessions, h.config.Execution.Workers, desktops, stored, h.log)
	h.router = router.New(h.catalog, h.sessions, h.config.Execution, h.log)
	h.sessions.SetTokens(h.config.Server.Tokens)
	h.router.SetPolicy(h.config.Secrets, h.config.Approvals)
	h.log.hide(h.router.Scrubber)
	hosttools.Register(h.router, h.sessions)
	h.onClose(h.openRecorder()) // closed after the sessions, whose ends it records
	h.onClose(h.sessions.Close)
	return nil
}

// lastReplies is how long the answers to finished calls get to reach their clients at shutdown.
const lastReplies = 2 * time.Second

func (h *host) serve(listener net.Listener, handler http.Handler) {
	h.onClose(h.startServer(listener, handler))
}

func (h *host) startServer(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10,
		ConnContext:       access.ConnContext,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          h.log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Debug}),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			select {
			case h.failed <- err:
			default:
			}
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), lastReplies)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}

// token returns one that the MCP endpoint accepts, or nothing if it needs none.
func (h *host) token() string {
	if h.stdio {
		return ""
	}
	return h.guard.Load().FirstToken()
}

// program is how the user started this program, to print commands that work when pasted.
func program() string { return os.Args[0] }
