package main

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
)

// reload reads the configuration again, and puts in force all of it that can change while the host runs.
// It returns a line for each thing that it did, or that needs a restart.
func (h *host) reload(ctx context.Context) ([]string, error) {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	unchanged := func(err error) ([]string, error) { return nil, fmt.Errorf("%w\nnothing was changed", err) }
	next, err := config.Load(h.config.Path)
	if err != nil {
		return unchanged(err)
	}
	applyDesktops, err := h.sessions.Pools().Plan(next.Desktops)
	if err != nil {
		return unchanged(err)
	}
	applyServer, err := h.planServer(next.Server)
	if err != nil {
		return unchanged(err)
	}
	// A tool that the file adds together with its approval must not be there a moment before that.
	old := h.latest.Load()
	h.router.SetPolicy(old.Secrets, slices.Concat(old.Approvals, next.Approvals))
	report, err := h.catalog.Reload(ctx, next.Plugins, next.Agents)
	if err != nil {
		h.router.SetPolicy(old.Secrets, old.Approvals)
		return nil, err
	}
	h.latest.Store(next)
	h.router.SetPolicy(next.Secrets, next.Approvals)
	h.sessions.SetMax(next.Sessions.Max)
	report = slices.Concat(report, applyDesktops(), applyServer(), changes(old, next), needRestart(h.config, next))
	if len(report) == 0 {
		report = []string{"nothing has changed"}
	}
	return append(report, h.router.IdlePatterns()...), nil
}

// planServer puts a token's rights in force before its value.
func (h *host) planServer(server config.Server) (apply func() []string, err error) {
	applyGuard := func() []string { return nil }
	if guard := h.guard.Load(); guard != nil {
		if h.stdio {
			server = consoleServer(server.Tokens)
		}
		if applyGuard, err = guard.Plan(server); err != nil {
			return nil, err
		}
	}
	return func() []string { return slices.Concat(h.sessions.SetTokens(server.Tokens), applyGuard()) }, nil
}

type block struct {
	name      string
	old, next any
}

func changes(old, next *config.Config) []string {
	return differing("changed %s", block{"the secrets", old.Secrets, next.Secrets}, block{"the approvals", old.Approvals, next.Approvals},
		block{"sessions.max", old.Sessions.Max, next.Sessions.Max})
}

func needRestart(running, next *config.Config) []string {
	listener := func(s config.Server) any { return []any{s.Listen, s.Auth, s.Plaintext, s.TLS != nil} }
	times := next.Sessions
	times.Max = running.Sessions.Max
	report := differing("the change to the %s block needs a restart of the host: that of listen, auth, plaintext or tls", block{"server", listener(running.Server), listener(next.Server)})
	return append(report, differing("the change to the %s block needs a restart of the host", block{"sessions", running.Sessions, times},
		block{"execution", running.Execution, next.Execution}, block{"store", running.Store, next.Store},
		block{"model", running.Model, next.Model}, block{"ufo", running.UFO, next.UFO}, block{"record", running.Record, next.Record})...)
}

func differing(format string, blocks ...block) (report []string) {
	for _, b := range blocks {
		if !reflect.DeepEqual(b.old, b.next) {
			report = append(report, fmt.Sprintf(format, b.name))
		}
	}
	return report
}

func (h *host) reloadAndLog(ctx context.Context) ([]string, error) {
	report, err := h.reload(ctx)
	if err != nil {
		h.log.Error("reload failed; the old configuration stays in force", "error", err)
	}
	for _, line := range report {
		h.log.Info("reload: " + line)
	}
	return report, err
}
