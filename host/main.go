// Command host gives every computer-use agent its own desktop behind one MCP endpoint.
// This package holds the commands and the wiring; the work is done under internal.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/desktop/serve"
	"github.com/deskhost/deskhost/host/internal/role"
	"github.com/deskhost/deskhost/internal/version"
)

func main() {
	if err := play(role.Current()); err != nil {
		if !errors.Is(err, errLogged) {
			fmt.Fprintln(os.Stderr, "error:", err)
		}
		os.Exit(1)
	}
}

func play(r role.Role) error {
	switch r {
	case role.Plugin:
		return servePlugin(os.Args[3])
	case role.Desktop:
		return serve.Main()
	}
	return newRoot().Execute()
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           commandName(),
		Short:         "Deskhost gives every agent its own desktop behind one MCP endpoint",
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().String("socket", "", "the admin socket's `path` (default: $"+admin.SocketEnv+", else found by itself)")
	root.AddCommand(
		runCommand(), validateCommand(), initCommand(), doctorCommand(), importCommand(), loginCommand(),
		toolsCommand(), callCommand(), clientConfigCommand(), consoleCommand(), adminCommand(),
		recordingCommand(), replayCommand(),
		snapshotCommand(), cpCommand(), pluginCommand(), desktopCommand(),
		&cobra.Command{
			Use: "version", Short: "Print the version", Args: arguments(0, 0),
			Run: func(cmd *cobra.Command, _ []string) {
				fmt.Fprintf(cmd.OutOrStdout(), "deskhost %s %s/%s\n", version.Number, runtime.GOOS, runtime.GOARCH)
			},
		},
	)
	return root
}

// commandName is the name in help and in completions. The Debian package installs
// the command as deskhost, since host is also a DNS utility.
func commandName() string {
	if filepath.Base(os.Args[0]) == "deskhost" {
		return "deskhost"
	}
	return "host"
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
}

// arguments accepts from least to most arguments, and shows the usage line otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, errors.New("an argument is missing"))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// group returns a command that only holds others. Unlike cobra's own, it fails on a misspelt one.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, SuggestionsMinimumDistance: 2, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		if meant := cmd.SuggestionsFor(args[0]); len(meant) > 0 {
			return fmt.Errorf("unknown command %q; did you mean %q?", args[0], meant[0])
		}
		return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
	}}
	cmd.AddCommand(members...)
	return cmd
}

func socketOf(cmd *cobra.Command) string { return cmd.Flag("socket").Value.String() }

// ask carries an operation out on the running host.
func ask[In, Out any](cmd *cobra.Command, op admin.Op[In, Out], in In) (out Out, err error) {
	client, err := admin.Find(socketOf(cmd))
	if err != nil {
		return out, err
	}
	return op.Do(cmd.Context(), client, in)
}
