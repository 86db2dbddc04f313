package doctor

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/xvfb"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/snapshot"
	"github.com/deskhost/deskhost/host/internal/store"
)

const scriptTimeout = time.Minute

// checkPrograms looks for what a desktop on this machine needs. Other providers say it themselves.
func checkPrograms(r *report, cfg config.Desktop) (complete bool) {
	if cfg.Provider != "xvfb" {
		return true
	}
	complete = true
	for _, program := range xvfb.Programs(cfg) {
		path, err := program.Find()
		complete = r.check("package "+program.Package, path, err) && complete
	}
	return complete
}

// checkDesktop returns a desktop that works, or nil.
func checkDesktop(ctx context.Context, r *report, cfg config.Desktop, provider desktop.Provider) desktop.Desktop {
	statuses, opened := make(chan string), make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() {
		for last := ""; ; {
			select {
			case status := <-statuses:
				if status != last {
					r.line(waiting, "desktop", status)
				}
				last = status
			case <-opened:
				return
			}
		}
	})
	began := time.Now()
	d, err := provider.Open(ctx, func(status string) {
		select {
		case statuses <- status:
		case <-opened:
		}
	})
	took := time.Since(began)
	close(opened)
	printer.Wait()

	var bus string
	if err == nil {
		if isWindows(d) {
			_, err = output(ctx, d, process.Command{Source: process.Self, Args: []string{"version"}})
		} else {
			bus, err = script(ctx, d, `echo "$DBUS_SESSION_BUS_ADDRESS"`)
		}
		if err != nil {
			_ = d.Close()
			err = fmt.Errorf("it started, but cannot run a program: %w", err)
		}
	}
	if !r.check("desktop", fmt.Sprintf("%s started in %s and ran a program", cfg.Provider, took.Round(time.Millisecond)), err) {
		return nil
	}

	if bus == "" && !isWindows(d) {
		r.line(warned, "accessibility", "DBUS_SESSION_BUS_ADDRESS is not set, so elements may not be found by name; "+
			"start the host from a terminal of the desktop's own session")
	}
	if cfg.Provider == "xvfb" {
		if !cfg.Sandbox {
			r.line(warned, "sandbox", "sandbox = false gives an agent all the rights of this account")
		}
		if err := xvfb.Offline(cfg); err != nil {
			r.line(warned, "network", err.Error())
		}
	}
	return d
}

// script runs a line of shell in a place, and returns what it prints.
func script(ctx context.Context, d process.Place, text string, args ...string) (string, error) {
	return output(ctx, d, process.Command{Path: "/bin/sh", Args: append([]string{"-c", text, "sh"}, args...)})
}

func isWindows(d process.Place) bool { return d != nil && process.OS(d) == "windows" }

func output(ctx context.Context, d process.Place, cmd process.Command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	p, err := d.Start(ctx, cmd)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, p.Kill)()
	_ = p.Stderr().Close()
	var printed process.Tail
	_, _ = io.Copy(&printed, p.Stdout())
	return printed.String(), p.Err()
}

// checkSetup launches the block's setup, as a session's desktop would.
func checkSetup(ctx context.Context, r *report, block config.Desktop, d desktop.Desktop) {
	if block.Snapshot == "" && len(block.Setup) > 0 { // it may need the snapshot's files
		r.check("setup", "each command ran", snapshot.Preparation(nil, block)(ctx, d))
	}
}

func checkSnapshot(r *report, block config.Desktop, settings config.Store) {
	key, err := store.ParseKey(block.Snapshot)
	if err != nil {
		return
	}
	stored, err := store.New(settings.Located()).Open(key)
	if err == nil {
		stored.Close()
	}
	r.check("snapshot", block.Snapshot, err)
}
