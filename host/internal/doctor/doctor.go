// Package doctor checks that this machine can run a configuration, and says how to mend what it cannot.
package doctor

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
)

// Run prints a line for each check of cfg, and fails if any check did.
// It starts one real desktop from each block's provider, and closes it again. hostURL is where a
// running host serves, if one does: that it holds the listen address is no fault.
func Run(ctx context.Context, cfg *config.Config, providers []desktop.Provider, hostURL string, out io.Writer) error {
	r := &report{out: out}
	for i, block := range cfg.Desktops {
		plugins := cfg.Plugins
		if i > 0 { // the others have been checked
			plugins = slices.DeleteFunc(slices.Clone(plugins), func(p config.Plugin) bool { return p.Scope != config.ScopeDesktop })
		}
		if len(cfg.Desktops) > 1 {
			fmt.Fprintf(out, "Desktop %q:\n", block.Name)
		}
		checkBlock(ctx, r, block, providers[i], plugins)
		checkSnapshot(r, block, cfg.Store)
	}
	checkListen(r, cfg.Server, hostURL)

	if err := ctx.Err(); err != nil {
		return err
	}
	if r.failures > 0 {
		return fmt.Errorf("%d of %d checks failed", r.failures, r.checks)
	}
	_, err := fmt.Fprintln(out, "\nThis machine is ready.")
	return err
}

func checkBlock(ctx context.Context, r *report, block config.Desktop, provider desktop.Provider, plugins []config.Plugin) {
	if block.Provider == "vnc" {
		checkVNC(ctx, r, block, plugins)
		return
	}
	var d desktop.Desktop
	if !checkPrograms(r, block) {
		r.line(skipped, "desktop", "it cannot start without those programs")
	} else if d = checkDesktop(ctx, r, block, provider); d != nil {
		defer d.Close()
		checkSetup(ctx, r, block, d)
		if isWindows(d) {
			checkForm(ctx, r, d)
		}
	}
	for _, p := range plugins {
		checkPlugin(ctx, r, p, d)
	}
}

func checkListen(r *report, server config.Server, hostURL string) {
	var listener net.Listener
	guard, err := access.New(server)
	if err == nil {
		listener, _, err = guard.Listen()
	}
	_, port, _ := net.SplitHostPort(server.Listen)
	if running, _ := url.Parse(hostURL); running != nil && running.Port() == port && access.IsInUse(err) {
		r.check("listen", "the running host serves "+hostURL, nil)
		return
	}
	if err == nil {
		err = listener.Close()
	}
	r.check("listen", server.Listen+" is free", err)
}

type verdict string

const (
	passed  verdict = "ok"
	warned  verdict = "warn"
	failed  verdict = "FAIL"
	skipped verdict = "skip"
	waiting verdict = "..."
)

type report struct {
	out              io.Writer
	checks, failures int
}

func (r *report) line(v verdict, subject, text string) {
	_, _ = fmt.Fprintf(r.out, "%-4s  %s: %s\n", v, subject, strings.ReplaceAll(text, "\n", "\n      "))
}

// check records an outcome, which is success when err is nil.
func (r *report) check(subject, success string, err error) bool {
	r.checks++
	if err != nil {
		r.failures++
		r.line(failed, subject, err.Error())
		return false
	}
	r.line(passed, subject, success)
	return true
}

// advise is check for what a desktop is of use without.
func (r *report) advise(subject, success, otherwise string, err error) {
	if err != nil {
		r.line(warned, subject, otherwise+": "+err.Error())
		return
	}
	r.check(subject, success, nil)
}
