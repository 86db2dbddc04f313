package xvfb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/desktop/serve"
	"github.com/deskhost/deskhost/host/internal/process"
)

// startTimeout is for a machine that is badly overloaded, or has yet to index its fonts.
const startTimeout = 90 * time.Second

// patience only has to catch a frozen desktop, since the death of one ends its pipe at once.
const patience = 15 * time.Second

type provider struct {
	cfg config.Desktop
	log hclog.Logger

	executable  func() (*os.File, error)
	boundsTemp  func() bool
	warnOffline sync.Once
}

// New returns a provider that starts this executable as `desktop serve` for each desktop.
func New(cfg config.Desktop, log hclog.Logger) desktop.Provider {
	p := &provider{cfg: cfg, log: log, executable: sync.OnceValues(openExecutable)}
	p.boundsTemp = sync.OnceValue(p.probeSizeOption)
	return p
}

func (p *provider) Open(ctx context.Context, _ func(string)) (desktop.Desktop, error) {
	if err := serve.Require(Programs(p.cfg)...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it was not ready after %s", startTimeout))
	defer cancel()
	return openLimited(p.cfg.Limits, func(confine func(*exec.Cmd)) (desktop.Desktop, error) { return p.open(ctx, confine) })
}

func (p *provider) open(ctx context.Context, confine func(*exec.Cmd)) (desktop.Desktop, error) {
	opts := link.Options{Screen: p.cfg.Screen, View: p.cfg.View, Direct: true, Patience: patience}
	if p.cfg.Sandbox {
		return p.openSandboxed(ctx, opts, confine)
	}

	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{name, "desktop", "serve"}, Env: inherit("PATH", "TMPDIR", "TZ"), Dir: "/"}
	confine(cmd)
	server, err := process.Spawn(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting the desktop: %w", err)
	}
	client, err := link.Launch(ctx, "`host desktop serve`", server, opts)
	if err != nil {
		return nil, err
	}
	return unsandboxed{client}, nil
}

// inherit picks variables from the host's environment. The result is never nil, which would mean all.
func inherit(names ...string) []string {
	env := []string{}
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
