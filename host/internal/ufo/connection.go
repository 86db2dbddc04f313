package ufo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/sync/errgroup"
)

// connection is one WebSocket to the server.
type connection struct {
	*Client
	socket *websocket.Conn
	device systemInfo
}

// connect serves one connection to its end, and returns for how long it was registered. The error is never nil.
func (c *Client) connect(ctx context.Context) (lasted time.Duration, err error) {
	handshake, cancel := context.WithTimeout(ctx, c.timing.handshake)
	defer cancel()
	conn, err := c.dial(handshake)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.socket.CloseNow() }()
	if err := conn.register(handshake); err != nil {
		return 0, fmt.Errorf("registering: %w", err)
	}
	c.log.Info("registered with UFO", "client_id", c.clientID)
	since := time.Now()
	defer c.outbox.rewind()

	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	watchdog := time.AfterFunc(c.timing.silence, func() { hangUp(fmt.Errorf("the server has been silent for %s", c.timing.silence)) })
	defer watchdog.Stop()
	heard := func() { watchdog.Reset(c.timing.silence) }

	written := make(chan *letter, 1)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return conn.listen(running, heard) })
	group.Go(func() error { return conn.send(running, written, heard) })
	group.Go(func() error { return conn.confirm(running, written, heard) })
	if err = group.Wait(); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return time.Since(since), err
}

func (c *Client) dial(ctx context.Context) (*connection, error) {
	var local string
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { local = got.Conn.LocalAddr().String() }})
	// A redirect would hand the token to another server, in the Referer header.
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	socket, response, err := websocket.Dial(ctx, c.url, &websocket.DialOptions{HTTPClient: direct})
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return nil, quoting.Err
	}
	switch {
	case err == nil:
		socket.SetReadLimit(-1) // readMessage has a limit that keeps the connection
		return &connection{Client: c, socket: socket, device: describeDevice(c.clientID, c.platform, local)}, nil
	case response == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return nil, err
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return nil, fmt.Errorf("the server refused with HTTP %d; ufo.token must be its API key, and ufo.url end in /ws", response.StatusCode)
	}
	return nil, fmt.Errorf("the server answered HTTP %d, and opened no WebSocket; check ufo.url", response.StatusCode)
}

func (c *connection) register(ctx context.Context) error {
	hello := c.message(typeRegister, statusOK)
	hello.Metadata = map[string]any{"platform": c.platform, "system_info": c.device, "registration_time": hello.Timestamp}
	if err := wsjson.Write(ctx, c.socket, hello); err != nil {
		return err
	}
	m, err := c.read(ctx, func() {})
	if err != nil {
		return err
	}
	if m.Type == typeError || m.Status == statusError {
		return fmt.Errorf("the server refused: %s", m.Error)
	}
	// The server lists a device before it confirms, so this may be work already.
	c.handle(m, c.device)
	return nil
}

// reporting calls heard at every read, so that a long message on a slow link is no silence.
type reporting struct {
	io.Reader
	heard func()
}

func (r reporting) Read(p []byte) (int, error) {
	r.heard()
	return r.Reader.Read(p)
}

func (c *connection) read(ctx context.Context, heard func()) (incoming, error) {
	_, r, err := c.socket.Reader(ctx)
	if err != nil {
		return incoming{}, err
	}
	return readMessage(reporting{r, heard})
}

func (c *connection) listen(ctx context.Context, heard func()) error {
	for {
		m, err := c.read(ctx, heard)
		if err != nil {
			return fmt.Errorf("the connection ended: %w", err)
		}
		c.handle(m, c.device)
	}
}

// send writes the outbox and the heartbeats, and leaves the newest letter that it wrote in written.
func (c *connection) send(ctx context.Context, written chan *letter, heard func()) error {
	beat := time.NewTicker(c.timing.heartbeat)
	defer beat.Stop()
	for closing := c.closing; ; {
		if l := c.outbox.next(); l != nil {
			if err := c.write(ctx, l.data, heard); err != nil {
				return err
			}
			select {
			case <-written:
			default:
			}
			written <- l
			c.outbox.notify()
		} else if closing == nil && c.outbox.len() == 0 {
			return errors.Join(net.ErrClosed, c.socket.Close(websocket.StatusGoingAway, "the host is shutting down"))
		}
		select {
		case <-c.outbox.changed:
		case <-closing:
			closing = nil
		case <-beat.C:
			if err := wsjson.Write(ctx, c.socket, c.message(typeHeartbeat, statusOK)); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fragment is the most that goes into one frame.
const fragment = 64 << 10

// write sends a long message in fragments, between which pings and pongs can pass. That the server takes them is a sign of life.
func (c *connection) write(ctx context.Context, data []byte, heard func()) error {
	if len(data) <= fragment {
		return c.socket.Write(ctx, websocket.MessageText, data)
	}
	w, err := c.socket.Writer(ctx, websocket.MessageText)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(data, fragment) {
		if _, err := w.Write(part); err != nil {
			return err
		}
		heard()
	}
	return w.Close()
}

// confirm pings after letters: the pong proves that the server has read them.
func (c *connection) confirm(ctx context.Context, written <-chan *letter, heard func()) error {
	for {
		select {
		case l := <-written:
			err := c.socket.Ping(ctx)
			for errors.Is(err, context.DeadlineExceeded) { // it was stuck behind a write to a busy server
				err = c.socket.Ping(ctx)
			}
			if err != nil {
				return err
			}
			heard()
			c.outbox.confirm(l)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
