package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/clientconfig"
	"github.com/deskhost/deskhost/host/internal/config"
)

func toolsCommand() *cobra.Command {
	var agent string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List a running host's tools",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			tools, err := ask(cmd, admin.ListTools, pick(agent))
			if err != nil || asJSON {
				return printJSON(cmd, tools, err)
			}
			rows := [][]string{{"TOOL", "LISTED AS", "PLUGIN", "DESCRIPTION"}}
			for _, t := range tools {
				sentence, _, _ := strings.Cut(t.Description, ". ")
				rows = append(rows, []string{t.Key, t.ListedName, t.Namespace, fmt.Sprintf("%.80s", sentence)})
			}
			return printTable(cmd, rows)
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "", "list the tools of this `NAME[/ROOT]`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the schemas")
	return cmd
}

func clientConfigCommand() *cobra.Command {
	var configPath, token string
	var stdio bool
	cmd := &cobra.Command{
		Use:       "client-config CLIENT",
		Short:     "Print the snippet that connects a client: " + strings.Join(clientconfig.Clients(), ", "),
		Long:      "Print the snippet that connects a client to the running host. With --stdio, or if no host\nis running, the snippet has the client start a host of its own.",
		Args:      arguments(1, 1),
		ValidArgs: clientconfig.Clients(),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := ask(cmd, admin.GetInfo, admin.None{})
			if err != nil && !errors.Is(err, admin.ErrNoHost) {
				return err
			}
			o := clientconfig.Options{URL: info.URL, Token: info.Token, ConfigPath: info.ConfigPath}
			if stdio {
				o.URL, o.Token = "", ""
			} else if o.Token, err = chooseToken(cmd, token, o.Token); err != nil {
				return err
			}
			if o.Executable, err = os.Executable(); err != nil {
				return err
			}
			if cmd.Flags().Changed("config") || o.ConfigPath == "" {
				if o.ConfigPath, err = filepath.Abs(configPath); err != nil {
					return err
				}
			}
			o.Variables, _ = config.Variables(o.ConfigPath) // a faulty file is reported below
			if err := clientconfig.Write(cmd.OutOrStdout(), args[0], o); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), clientconfig.Hint(args[0], o))
			if info.ConfigPath == "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "No host is running, so with this snippet the client starts its own.")
				if _, err := config.Load(o.ConfigPath); err != nil {
					fmt.Fprintf(cmd.ErrOrStderr(), "warning: %v\nWrite one with `%s init`, or pass --config.\n", err, program())
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&configPath, "config", "config.hcl", "the configuration `file` of a host that the client starts")
	cmd.Flags().StringVar(&token, "token", "", "the `name` of the token to put in the snippet (default: the first)")
	cmd.Flags().BoolVar(&stdio, "stdio", false, "have the client start a host of its own")
	return cmd
}

// chooseToken returns the value of the running host's token with that name, or without a name the usual one.
func chooseToken(cmd *cobra.Command, name, usual string) (string, error) {
	tokens, err := ask(cmd, admin.ListTokens, admin.None{})
	if name == "" {
		if len(tokens) > 1 && usual != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "This holds the token %q; --token NAME picks another.\n", tokens[0].Name)
		}
		return usual, nil
	}
	for _, t := range tokens {
		if t.Name == name {
			return t.Value, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("the running host has no token %q", name))
}

func consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs a browser in to the console",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			link, err := ask(cmd, admin.ConsoleLink, admin.None{})
			return say(cmd, err, "%s", link)
		},
	}
}
