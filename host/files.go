package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/examples"
	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/agent"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/config/importer"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/doctor"
)

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate CONFIG",
		Short: "Check a configuration, and report all its faults",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(args[0])
			if err != nil {
				return err
			}
			var desktops []string
			for _, block := range cfg.Desktops {
				desktops = append(desktops, fmt.Sprintf("desktop %q", block.Provider))
				if len(cfg.Desktops) > 1 {
					desktops[len(desktops)-1] += " named " + block.Name
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %s, %s, %s\n", args[0],
				count(len(cfg.Plugins), "plugin"), count(max(len(cfg.Agents), 1), "agent"), strings.Join(desktops, ", "))
			return nil
		},
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a starting configuration (config.hcl)",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "config.hcl")[0]
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists already, and was left as it is; name another file", path)
			} else if err != nil {
				return err
			}
			_, err = file.WriteString(examples.Starting())
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %[2]s. Next:\n  %[1]s doctor %[2]s\n  %[1]s run %[2]s\n", program(), path)
			return nil
		},
	}
}

func doctorCommand() *cobra.Command {
	var onlyModel bool
	cmd := &cobra.Command{
		Use:   "doctor [CONFIG]",
		Short: "Check that this machine can run desktops, and say how to mend what is missing",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			cfg := config.Native()
			if len(args) > 0 {
				if cfg, err = config.Load(args[0]); err != nil {
					return err
				}
			}
			if onlyModel {
				said, err := agent.Probe(cmd.Context(), cfg)
				return say(cmd, err, "ok    model: %s", said)
			}
			providers := make([]desktop.Provider, len(cfg.Desktops))
			for i, block := range cfg.Desktops {
				if providers[i], err = newProvider(block, hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, DisableTime: true})); err != nil {
					return err
				}
			}
			patience, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
			defer cancel()
			var running admin.Info
			if client, err := admin.Find(socketOf(cmd)); err == nil {
				running, _ = admin.GetInfo.Do(patience, client, admin.None{})
			}
			return doctor.Run(cmd.Context(), cfg, providers, running.URL, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&onlyModel, "model", false, "check the configuration's model instead, with a real request")
	return cmd
}

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Print an mcpServers JSON file, Codex's config.toml or a UFO mcp.yaml as HCL",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			hcl, warnings, err := importer.Convert(args[0])
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
			}
			_, err = cmd.OutOrStdout().Write(hcl)
			return err
		},
	}
}
