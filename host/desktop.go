package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/desktop/serve"
	"github.com/deskhost/deskhost/host/internal/doctor"
	"github.com/deskhost/deskhost/plugins/state"
	"github.com/deskhost/deskhost/plugins/vnc"
)

func desktopCommand() *cobra.Command {
	return group("desktop", "Run the inside of a desktop", &cobra.Command{
		Use:   "serve",
		Short: "Bring a desktop up and offer it to a host on stdin and stdout",
		Args:  arguments(0, 0),
		RunE:  func(*cobra.Command, []string) error { return serve.Main() },
	},
		helper("send", 1, func(_ context.Context, args []string) error { return state.Send(os.Stdout, args[0]) }),
		helper("receive", 2, func(_ context.Context, args []string) error {
			return state.Receive(os.Stdin, os.Stdout, args[0], args[1])
		}),
		helper("save", 0, func(ctx context.Context, _ []string) error { return state.Save(ctx, os.Stdin, os.Stdout) }),
		helper("form", 0, func(context.Context, []string) error { return doctor.ShowForm(os.Stdout) }),
		helper("restore", 0, func(context.Context, []string) error { return state.Restore(os.Stdin) }),
		helper("open", 0, func(ctx context.Context, _ []string) error { return state.Open(ctx, os.Stdin, os.Stdout) }),
		helper("vnc", 0, func(ctx context.Context, _ []string) error { return vnc.Serve(ctx, os.Stdin, os.Stdout) }),
	)
}

// helper returns a command that the host runs inside a desktop, or for one.
func helper(name string, count int, run func(context.Context, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Hidden: true, Args: arguments(count, count),
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}
