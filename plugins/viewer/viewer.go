// Package viewer is the bundled plugin behind the console: it sends what has changed on
// the screen, and relays a person's mouse and keyboard. No agent is offered its tools.
package viewer

import (
	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/sdk"
)

// New returns the plugin. It connects to the display at its first call.
func New() *sdk.Plugin {
	b := backend.New()
	p := sdk.New("viewer", version.Number)
	sdk.Tool(p, "frame", "Wait until the screen differs from what the caller has seen, and return the difference.",
		(&framer{desktop: b}).frame, sdk.ReadOnly(), sdk.Range("width", 16, 4096))
	sdk.Tool(p, "input", "Relay a person's mouse and keyboard events, in order.", newRelay(b).input)
	return p
}
