// Package admin is the operator's way into a running host: JSON over a Unix socket or a named pipe
// that only the host's user can reach. It is never an MCP tool, since adding a plugin runs code.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/deskhost/deskhost/internal/socket"
)

// SocketEnv names the socket for both ends, where no flag does.
const SocketEnv = "DESKHOST_SOCKET"

// directories lists where hosts put their sockets, the best place first. There are several because
// a host that an MCP client starts often lacks the variables that the operator's shell has.
func directories() []string {
	name := fmt.Sprintf("deskhost-%d", os.Getuid())
	var found []string
	for _, parent := range []string{os.Getenv("XDG_RUNTIME_DIR"), os.TempDir(), "/tmp"} {
		info, err := os.Stat(parent)
		if dir := filepath.Join(parent, name); err == nil && info.IsDir() && len(dir)+len("/4194304.sock") <= maxSocketPath {
			found = append(found, dir)
		}
	}
	return found
}

// Listen opens the admin socket at path, or if that is empty where Find will look.
func Listen(path string) (net.Listener, error) {
	if path = cmp.Or(path, os.Getenv(SocketEnv)); path == "" {
		var faults error
		for _, dir := range directories() {
			if err := cmp.Or(os.MkdirAll(dir, 0o700), checkPrivate(dir)); err != nil {
				faults = errors.Join(faults, err)
				continue
			}
			live(dir) // clears away what killed hosts left
			return Listen(filepath.Join(dir, fmt.Sprintf("%d.sock", os.Getpid())))
		}
		return nil, errors.Join(errors.New("there is no private directory for the admin socket; pass --socket"), faults)
	}
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("the socket's path has %d bytes, and the system allows %d; pass a shorter --socket", len(path), maxSocketPath)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if answers(path) {
		return nil, fmt.Errorf("another host is running on %s; pass a different --socket", path)
	}
	listener, err := socket.Listen(path)
	if err != nil {
		return nil, fmt.Errorf("opening the admin socket: %w", err)
	}
	return publish(listener, path)
}

// answers reports whether a host listens on path. It removes a socket on which nobody does.
func answers(path string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	conn, err := socket.Dial(ctx, path)
	if err == nil {
		_ = conn.Close()
		return true
	}
	if info, statErr := os.Lstat(path); statErr == nil && info.Mode()&fs.ModeSocket != 0 && errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
	return false
}

func live(dir string) (sockets []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasSuffix(path, ".sock") && answers(path) {
			sockets = append(sockets, path)
		}
	}
	return sockets
}

// ErrNoHost reports that no host is running.
var ErrNoHost = errors.New("no host is running")

// Find returns a client for the host at path, or if that is empty for the only one that is running.
func Find(path string) (*Client, error) {
	if path = cmp.Or(path, os.Getenv(SocketEnv)); path != "" {
		if !answers(path) {
			return nil, fmt.Errorf("%w on %s; start one with `host run CONFIG`", ErrNoHost, path)
		}
		return newClient(path), nil
	}
	for _, dir := range directories() {
		if checkPrivate(dir) != nil {
			continue
		}
		switch sockets := live(dir); len(sockets) {
		case 0:
		case 1:
			return newClient(sockets[0]), nil
		default:
			return nil, fmt.Errorf("several hosts are running; pick one with --socket or %s:\n  %s", SocketEnv, strings.Join(sockets, "\n  "))
		}
	}
	return nil, fmt.Errorf("%w; start one with `host run CONFIG`, or pass its --socket", ErrNoHost)
}
