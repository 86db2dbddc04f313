// Package native is the host's side of an sdk plugin: it starts the program in
// any place through go-plugin, and calls its tools. The program is not trusted.
package native

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/sdk/wire"
)

// Options are the optional parts of a start.
type Options struct {
	Config string              // a JSON object
	Log    hclog.Logger        // gets the plugin's log and whatever it prints
	Stderr io.Writer           // gets a copy of its stderr, complete by the time that Done is closed
	Hide   func(string) string // takes secrets out of a line before it is logged
}

// Start starts a plugin, configures it and reads its tools; ctx bounds that alone.
// After an error nothing is left running.
func Start(ctx context.Context, place process.Place, cmd process.Command, o Options) (*Conn, error) {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	}
	if o.Hide == nil {
		o.Hide = func(line string) string { return line }
	}
	c := &Conn{child: newChild(place, cmd, o)}
	c.settings = &plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake(),
		Plugins:          wire.PluginSet(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc:       c.child.runnerFunc(ctx),
		SkipHostEnv:      true,
		StartTimeout:     24 * time.Hour, // ctx is the limit
		Logger:           hclog.NewNullLogger(),
		// On Windows a plugin of an older sdk listens on loopback, which other users can reach.
		AutoMTLS: runtime.GOOS == "windows",
		GRPCDialOptions: append(wire.DialOptions(),
			grpc.WithContextDialer(c.dial),
			grpc.WithStreamInterceptor(refuseBroker),
			grpc.WithDefaultCallOptions(grpc.ForceCodecV2(newBoundedCodec())),
		),
	}
	c.client = plugin.NewClient(c.settings)

	stop := context.AfterFunc(ctx, func() { c.child.end(errClosed) })
	err := c.connect(ctx, o.Config)
	if !stop() && err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, c.failStart(ctx, err)
	}
	go func() {
		<-c.child.done
		c.release()
	}()
	return c, nil
}

func (c *Conn) connect(ctx context.Context, config string) error {
	if _, err := c.client.Start(); err != nil {
		return err
	}
	if shake := c.child.handshake(); shake.network == "unix" && !shake.hasCertificate {
		c.settings.TLSConfig = nil // a pipe is private without it
	}
	protocol, err := c.client.Client()
	if err != nil {
		return err
	}
	c.conn = protocol.(*plugin.GRPCClient).Conn
	c.service = wire.NewPluginClient(c.conn)
	reply, err := c.service.Describe(ctx, &wire.DescribeRequest{Config: []byte(config)})
	if err != nil {
		return err
	}
	for i, raw := range reply.GetTools() {
		definition, ok := compactObject(raw)
		if !ok {
			return fmt.Errorf("tool %d of the plugin is not a JSON object", i+1)
		}
		c.tools = append(c.tools, json.RawMessage(definition))
	}
	return nil
}

const notAPlugin = "if it is an ordinary MCP server and not built with the Deskhost sdk, declare it with command = [...] instead of path"

// failStart ends the process, and turns err into the reason that a person needs.
func (c *Conn) failStart(ctx context.Context, err error) error {
	child := c.child
	if child.proc == nil {
		c.release()
		return err
	}
	if lost(err) || child.handshake() == nil {
		child.endSoon(errClosed) // its exit status is the better reason
	}
	late := ctx.Err()
	if late == nil && status.Code(err) == codes.DeadlineExceeded {
		late = context.DeadlineExceeded // the plugin's clock struck first
	}
	child.end(errClosed)
	c.release()

	switch shake := child.handshake(); {
	case shake == nil && late != nil:
		err = fmt.Errorf("the program did not introduce itself as a plugin in time (%w); %s", late, notAPlugin)
	case shake == nil:
		err = fmt.Errorf("the program ended (%s) before it introduced itself as a plugin; %s", exitStatus(child.err), notAPlugin)
	case shake.refusal != nil:
		err = shake.refusal
	case late != nil:
		err = fmt.Errorf("the plugin did not list its tools in time: %w", late)
	case status.Code(err) == codes.InvalidArgument:
		return fmt.Errorf("the plugin refused its config: %s", message(err))
	case lost(err) && !errors.Is(child.err, errClosed) && !errors.Is(child.err, errHungUp):
		err = fmt.Errorf("the plugin ended (%s) before it listed its tools", exitStatus(child.err))
	default:
		err = fmt.Errorf("the plugin did not list its tools: %s", message(err))
	}
	if said := child.lastWords.String(); said != "" {
		err = fmt.Errorf("%w; its output ended:\n%s", err, said)
	}
	return err
}

// dial makes the one connection. A plugin that drops it is ended, so that it is restarted rather than left listed and deaf.
func (c *Conn) dial(ctx context.Context, _ string) (conn net.Conn, err error) {
	if shake := c.child.handshake(); shake.network == "unix" {
		conn, err = c.child.place.Dial(ctx, shake.address)
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, shake.network, shake.address)
	}
	hungUp := sync.OnceFunc(func() { go c.child.endSoon(errHungUp) })
	if err != nil {
		hungUp()
		return nil, err
	}
	return watchedConn{conn, hungUp}, nil
}

type watchedConn struct {
	net.Conn
	onClose func()
}

func (w watchedConn) Close() error {
	w.onClose()
	return w.Conn.Close()
}

// refuseBroker shuts go-plugin's side door, through which a plugin could make the host keep state without bound.
func refuseBroker(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	if strings.HasPrefix(method, "/plugin.GRPCBroker/") {
		return nil, status.Error(codes.Unimplemented, "the broker is not used")
	}
	return open(ctx, desc, conn, method, options...)
}
