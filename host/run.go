package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/session"
)

func runCommand() *cobra.Command {
	var stdio bool
	var agent, level, format string
	cmd := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Serve MCP: streamable HTTP at /mcp, or stdio",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := openLog(level, format)
			if err != nil {
				return err
			}
			if err := session.CheckName("the root in --agent", pick(agent).Root); err != nil {
				return err
			}
			cfg, err := config.Load(args[0])
			if err == nil {
				err = run(cfg, log, socketOf(cmd), stdio, pick(agent))
			}
			return log.close(err)
		},
	}
	cmd.Flags().BoolVar(&stdio, "stdio", false, "serve one client on stdin and stdout")
	cmd.Flags().StringVar(&agent, "agent", "", "serve only this agent, as `NAME[/ROOT]`")
	cmd.Flags().StringVar(&level, "log-level", "info", "trace, debug, info, warn or error")
	cmd.Flags().StringVar(&format, "log-format", "text", "text, or json for one object a line")
	return cmd
}

// pick reads AGENT[/ROOT].
func pick(text string) admin.Toolset {
	agent, root, _ := strings.Cut(text, "/")
	return admin.Toolset{Agent: agent, Root: root}
}

func run(cfg *config.Config, log *hostLog, socket string, stdio bool, picked admin.Toolset) error {
	ctx, beginShutdown := context.WithCancel(context.Background())
	defer beginShutdown()
	hangups := watchSignals(log, beginShutdown)
	go limitGarbage(ctx)

	h := &host{config: cfg, log: log}
	defer h.close()
	if err := h.open(ctx, socket, stdio, picked); err != nil {
		return err
	}

	served := make(chan error, 1)
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	if stdio {
		caller := picked.Caller()
		go func() {
			defer beginShutdown() // also if it gives up before it has read anything
			served <- h.gateway.ServeStdio(connected, os.Stdin, os.Stdout, caller, beginShutdown)
		}()
	}

	var err error
	for ctx.Err() == nil && err == nil {
		select {
		case <-ctx.Done():
		case err = <-h.failed:
		case <-hangups:
			go func() { _, _ = h.reloadAndLog(ctx) }()
		}
	}
	log.Info("shutting down", "grace", cfg.Sessions.ShutdownGrace.String())
	h.router.Shutdown(context.Background(), cfg.Sessions.ShutdownGrace)
	if stdio {
		disconnect()
		if stdioErr := <-served; !errors.Is(stdioErr, context.Canceled) {
			err = errors.Join(err, stdioErr)
		}
	}
	return err
}

// watchSignals begins the shutdown at the first SIGINT or SIGTERM, and exits at the second:
// plugins and desktops are built to end with the host, however it ends.
func watchSignals(log *hostLog, beginShutdown func()) (hangups <-chan os.Signal) {
	stops, hups := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	signal.Notify(hups, syscall.SIGHUP)
	// A client that closes our stdout must not kill us. Ignoring the signal would pass that on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-stops
		beginShutdown()
		<-stops
		log.Warn("second signal: ending now")
		log.queue.Flush()
		os.Exit(1)
	}()
	return hups
}
