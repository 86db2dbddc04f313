//go:build unix

package socket

import (
	"context"
	"net"
)

// Listen listens at path. The caller keeps other users out of its directory.
func Listen(path string) (net.Listener, error) { return net.Listen("unix", path) }

// Dial connects to whoever listens at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}
