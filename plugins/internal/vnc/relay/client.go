package relay

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"net/rpc"
	"strings"
	"sync/atomic"

	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

// A Client is a plugin's way to the relay. It connects at its first use. Its methods are described at the relay's end, in peer.go.
type Client struct {
	address, token string
	conn           atomic.Pointer[rpc.Client]
}

// NewClient takes the value of Variable.
func NewClient(variable string) *Client {
	address, token, _ := strings.Cut(variable, " ")
	return &Client{address: address, token: token}
}

// Close drops the connection, and with it the input lock.
func (c *Client) Close() {
	if conn := c.conn.Swap(nil); conn != nil {
		_ = conn.Close()
	}
}

func (c *Client) connect() (*rpc.Client, error) {
	for {
		if conn := c.conn.Load(); conn != nil {
			return conn, nil
		}
		raw, err := net.Dial("tcp", c.address)
		if err != nil {
			return nil, err
		}
		_, _ = io.WriteString(raw, c.token) // a failure shows in the first call
		if conn := rpc.NewClient(raw); !c.conn.CompareAndSwap(nil, conn) {
			_ = conn.Close()
		}
	}
}

// call stops waiting when ctx ends, but the relay goes on with the call.
func call[Out any](ctx context.Context, c *Client, method string, in any) (out Out, err error) {
	conn, err := c.connect()
	if err == nil {
		reply := new(Out)
		select {
		case done := <-conn.Go(service+"."+method, in, reply, make(chan *rpc.Call, 1)).Done:
			out, err = *reply, done.Error
		case <-ctx.Done():
			return out, context.Cause(ctx)
		}
	}
	if err != nil && !errors.As(err, new(rpc.ServerError)) {
		err = fmt.Errorf("the desktop's connection to its VNC server has ended: %w", err)
	}
	return out, err
}

func (c *Client) Size(ctx context.Context) (image.Point, error) {
	return call[image.Point](ctx, c, "Size", None{})
}

func (c *Client) Patch(ctx context.Context, version uint64) (rfb.Patch, error) {
	return call[rfb.Patch](ctx, c, "Patch", version)
}

func (c *Client) Sync(ctx context.Context) error {
	_, err := call[None](ctx, c, "Sync", None{})
	return err
}

func (c *Client) News(ctx context.Context, seen News) (News, error) {
	return call[News](ctx, c, "News", seen)
}

// Lock cannot be cancelled, since the lock would then be granted to nobody.
func (c *Client) Lock() (Grant, error) { return call[Grant](context.Background(), c, "Lock", None{}) }

func (c *Client) Unlock() { _, _ = call[None](context.Background(), c, "Unlock", None{}) }

// Send cannot be cancelled either, so that no events follow the lock's release.
func (c *Client) Send(in Input) error {
	_, err := call[None](context.Background(), c, "Send", in)
	return err
}

func (c *Client) Clipboard(ctx context.Context) (Clipboard, error) {
	return call[Clipboard](ctx, c, "Clipboard", None{})
}

func (c *Client) Text(ctx context.Context) (string, error) {
	return call[string](ctx, c, "Text", None{})
}

func (c *Client) Offer(ctx context.Context, text string) (Clipboard, error) {
	return call[Clipboard](ctx, c, "Offer", text)
}
