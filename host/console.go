package main

import (
	"errors"
	"net/http"
	"sync"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/console"
	"github.com/deskhost/deskhost/host/internal/metrics"
)

// openConsole starts to follow the calls, for the console and the metrics.
func (h *host) openConsole() {
	h.console = console.New(h.router, h.sessions, h.catalog, h.recorder, program(), h.log.Named("console"))
	h.metrics = metrics.New(h.sessions, h.catalog, h.log.queue.Dropped)
	h.router.Observe(h.console.Observe)
	h.router.Observe(h.metrics.Observe)
	h.onClose(h.console.Close)
}

// pages returns all that is served over HTTP but MCP.
func (h *host) pages(guard *access.Guard) *http.ServeMux {
	mux, pages := http.NewServeMux(), h.console.Handler(guard)
	mux.Handle("/console", pages)
	mux.Handle("/console/", pages)
	mux.Handle("GET /{$}", http.RedirectHandler("/console", http.StatusFound))
	mux.Handle("GET /metrics", guard.SameSite(guard.Require(h.metrics)))
	mux.Handle("GET /healthz", metrics.Health(h.router.Stopping())) // a probe may use any name for the host
	return mux
}

// consoleServer is the server block of a host on stdio.
func consoleServer(tokens []config.Token) config.Server {
	return config.Server{Listen: "127.0.0.1:0", Auth: true, Tokens: tokens}
}

// consoleOnDemand returns what answers `host console` for a host on stdio, which listens only from then on.
func (h *host) consoleOnDemand() func() (string, error) {
	var mu sync.Mutex
	var baseURL string
	var stop func()
	closed := false
	h.onClose(func() {
		mu.Lock()
		defer mu.Unlock()
		if closed = true; stop != nil {
			stop()
		}
	})
	return func() (string, error) {
		h.reloading.Lock() // so that no change of the tokens is missed
		defer h.reloading.Unlock()
		mu.Lock()
		defer mu.Unlock()
		if closed {
			return "", errors.New("the host is shutting down")
		}
		if stop == nil {
			guard, err := access.New(consoleServer(h.latest.Load().Server.Tokens))
			if err != nil {
				return "", err
			}
			listener, url, err := guard.Listen()
			if err != nil {
				return "", err
			}
			h.guard.Store(guard)
			baseURL, stop = url, h.startServer(listener, h.pages(guard))
			h.log.Info("serving the console", "url", baseURL+"/console")
		}
		return h.console.Link(baseURL), nil
	}
}
