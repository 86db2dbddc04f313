package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/login"
)

func loginCommand() *cobra.Command {
	var configPath string
	var logout bool
	o := login.Options{ClientSecret: os.Getenv("DESKHOST_CLIENT_SECRET")}
	cmd := &cobra.Command{
		Use:   "login PLUGIN",
		Short: "Sign in to a mounted server with OAuth",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			running, _ := ask(cmd, admin.GetInfo, admin.None{}) // there need be none
			p, err := remotePlugin(cmp.Or(configPath, running.ConfigPath, "config.hcl"), args[0])
			if err != nil {
				return err
			}
			saved, err := login.For(p.URL)
			if err != nil {
				return err
			}
			if logout {
				return say(cmd, saved.Forget(), "Deleted the login of %s.", p.Name)
			}
			o.Headers, o.Pasted = p.Headers, cmd.InOrStdin()
			o.Show = func(link string) {
				fmt.Fprintf(cmd.OutOrStdout(), "Open this in a browser:\n\n%s\n\nIf that runs on another machine, paste the address at which it ends here.\n", link)
			}
			if err := saved.SignIn(cmd.Context(), o); err != nil {
				return err
			}
			statuses, _ := ask(cmd, admin.ListPlugins, admin.None{})
			for _, s := range statuses {
				if s.Name == p.Name && s.State == "failed" { // it would try again by itself, within a minute
					if _, err := ask(cmd, admin.RestartPlugin, p.Name); err != nil {
						return fmt.Errorf("signed in, but the running host could not start the plugin: %w", err)
					}
				}
			}
			return say(cmd, nil, "Signed in to %s.", p.Name)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&configPath, "config", "", "the `file` that declares the plugin (default: the running host's, or config.hcl)")
	flags.StringVar(&o.ClientID, "client-id", "", "the `id` of a client registered beforehand; its secret is read from DESKHOST_CLIENT_SECRET")
	flags.StringArrayVar(&o.Scopes, "scope", nil, "a further `scope` to ask for")
	flags.IntVar(&o.Port, "port", 0, "the `port` in http://127.0.0.1:PORT/callback, to which the browser returns (default: any)")
	flags.BoolVar(&logout, "logout", false, "delete the saved login")
	return cmd
}

func remotePlugin(path, name string) (config.Plugin, error) {
	cfg, err := config.Load(path)
	if err != nil {
		return config.Plugin{}, err
	}
	remote := slices.DeleteFunc(cfg.Plugins, func(p config.Plugin) bool { return p.URL == "" })
	var names []string
	for _, p := range remote {
		if names = append(names, p.Name); p.Name != name {
			continue
		}
		for header := range p.Headers {
			if http.CanonicalHeaderKey(header) == "Authorization" {
				return p, errors.New("the plugin has an Authorization header, which is sent in place of a login; take it out first")
			}
		}
		return p, nil
	}
	return config.Plugin{}, fmt.Errorf("%s has no plugin %q with a url; those with one are: %s. --config names another file", path, name, cmp.Or(strings.Join(names, ", "), "none"))
}
