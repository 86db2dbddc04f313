package sdk

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/hashicorp/go-plugin"

	"github.com/deskhost/deskhost/internal/socket"
	"github.com/deskhost/deskhost/sdk/wire"
)

// servePipe serves a host that offers a named pipe. go-plugin's own Serve knows only loopback here.
func (p *Plugin) servePipe() (served bool, err error) {
	if os.Getenv(socket.PipesEnv) == "" {
		return false, nil
	}
	path := filepath.Join(os.Getenv(plugin.EnvUnixSocketDir), "plugin")
	listener, err := socket.Listen(path)
	if err != nil {
		return true, err
	}
	silent, _ := io.Pipe() // the host reads the real streams
	server := &plugin.GRPCServer{
		Plugins: wire.PluginSet(&service{plugin: p, connected: forgetHost}),
		Server:  wire.NewServer,
		Stdout:  silent, Stderr: silent,
		DoneCh: make(chan struct{}),
	}
	if err := server.Init(); err != nil {
		return true, err
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the host decides when a plugin ends
	fmt.Printf("%d|%d|unix|%s|%s|\n", plugin.CoreProtocolVersion, wire.Version, path, plugin.ProtocolGRPC)
	failed := make(chan error)
	go server.Serve(watchedListener{listener, failed})
	select {
	case <-server.DoneCh:
		return true, nil
	case err := <-failed:
		return true, err
	}
}

// watchedListener keeps a failure from go-plugin's server, which has no logger to tell it to.
type watchedListener struct {
	net.Listener
	failed chan<- error
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil && !errors.Is(err, net.ErrClosed) {
		l.failed <- fmt.Errorf("listening for the host: %w", err)
		select {}
	}
	return conn, err
}
