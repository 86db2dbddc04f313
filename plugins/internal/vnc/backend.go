// Package vnc is the desk.Backend of a screen that a VNC server shares. It has pixels, a keyboard, a pointer
// and a clipboard, all through the desktop's relay, and knows nothing of windows or applications.
package vnc

import (
	"os"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

// FromEnvironment returns the backend of this process's desktop, or nil if that is not a VNC desktop.
func FromEnvironment() *desk.Backend {
	if variable := os.Getenv(relay.Variable); variable != "" {
		return New(variable)
	}
	return nil
}

// New returns the backend of the relay that a value of relay.Variable names.
func New(variable string) *desk.Backend {
	client := relay.NewClient(variable)
	news := &follower{relay: client, watches: map[*watch]bool{}}
	screen := newScreen(client, news)
	in := &input{relay: client, news: news, turn: make(chan struct{}, 1)}
	b := &desk.Backend{
		Screen: screen, Input: in, Windows: windows{client},
		Close: func() {
			screen.release()
			client.Close()
		},
	}
	b.Clipboard = &clipboard{relay: client, input: in, backend: b}
	return b
}
