package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/session"
)

func adminCommand() *cobra.Command {
	return group("admin", "Change a running host",
		group("plugin", "Add, remove, restart and list plugins", pluginAddCommand(), pluginRemoveCommand(), pluginRestartCommand(), pluginListCommand()),
		group("session", "List and end sessions", sessionListCommand(), sessionCloseCommand()),
		approvalCommand(), questionCommand(),
		&cobra.Command{
			Use:   "reload",
			Short: "Read the configuration again, and put its changes in force",
			Args:  arguments(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				report, err := ask(cmd, admin.Reload, admin.None{})
				return say(cmd, err, "%s", strings.Join(report, "\n"))
			},
		},
		&cobra.Command{
			Use:   "reset",
			Short: "Drop the cached toolsets of every session",
			Args:  arguments(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				dropped, err := ask(cmd, admin.Reset, admin.None{})
				return say(cmd, err, "dropped %s", count(dropped, "toolset"))
			},
		},
	)
}

func sessionListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sessions of every token",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			sessions, err := ask(cmd, admin.ListSessions, admin.None{})
			if err != nil || asJSON {
				return printJSON(cmd, sessions, err)
			}
			since := func(seconds float64) string {
				return time.Since(time.UnixMilli(int64(seconds * 1000))).Round(time.Second).String()
			}
			rows := [][]string{{"ID", "OWNER", "AGE", "IDLE", "TASKS", "DESKTOP", "TOOLSETS"}}
			for _, s := range sessions {
				rows = append(rows, []string{
					s.ID, s.Owner, since(s.CreatedAt), since(s.LastActivity),
					strconv.Itoa(s.ActiveTasks), fmt.Sprint(s.HasDesktop), strings.Join(s.Toolsets, " "),
				})
			}
			return printTable(cmd, rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func sessionCloseCommand() *cobra.Command {
	var owner string
	cmd := &cobra.Command{
		Use:   "close ID",
		Short: "End a session now, whatever is running",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := ask(cmd, admin.CloseSession, session.ID{Owner: owner, Name: args[0]})
			return say(cmd, err, "ended session %s", args[0])
		},
	}
	cmd.Flags().StringVar(&owner, "owner", "", "the token's `name`, if several have a session with this id")
	return cmd
}
