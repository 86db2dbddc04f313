package main

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/scaffold"
	"github.com/deskhost/deskhost/plugins"
)

func pluginCommand() *cobra.Command {
	var language string
	create := &cobra.Command{
		Use:   "new NAME",
		Short: "Create a working plugin project, with a test",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return scaffold.New(args[0], filepath.Base(args[0]), language, cmd.OutOrStdout())
		},
	}
	create.Flags().StringVar(&language, "language", "go", "go, or python or typescript on the official MCP SDK")
	return group("plugin", "Write plugins", create, &cobra.Command{
		Use:    "serve NAME",
		Short:  "Run a bundled plugin; this is how the host starts one",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE:   func(_ *cobra.Command, args []string) error { return servePlugin(args[0]) },
	})
}

func servePlugin(name string) error {
	p := plugins.Find(name)
	if p.New == nil {
		return fmt.Errorf("there is no bundled plugin %q", name)
	}
	if p.Threads > 0 {
		runtime.GOMAXPROCS(p.Threads)
	}
	p.New().Serve()
	return nil
}
