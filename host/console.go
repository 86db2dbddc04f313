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
	h.metrics = metrics.New(h.sessions, h.catalog, h.droppedLines)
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
		mu.Lock()
		defer mu.Unlock()
		if closed {
			return "", errors.New("the host is shutting down")
		}
		if stop == nil {
			server := config.Server{Listen: "127.0.0.1:0", Auth: true, Tokens: h.config.Server.Tokens}
			guard, err := access.New(server)
			if err != nil {
				return "", err
			}
			listener, url, err := access.Listen(server)
			if err != nil {
				return "", err
			}
			baseURL, stop = url, h.startServer(listener, h.pages(guard))
			h.log.Info("serving the console", "url", baseURL+"/console")
		}
		return h.console.Link(baseURL), nil
	}
}
