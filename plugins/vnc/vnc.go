// Package vnc is the host's way to the relay, the process that holds a desktop's connection to its VNC server.
package vnc

import (
	"context"
	"io"

	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

// Variable names the relay in the environment of a desktop's plugins.
const Variable = relay.Variable

// Settings are what the relay reads first.
type Settings = relay.Settings

// Serve is the relay; see relay.Serve.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error { return relay.Serve(ctx, in, out) }
