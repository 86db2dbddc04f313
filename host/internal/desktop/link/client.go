package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/internal/version"
)

// ErrClosed is the Err of a desktop that ended by Close.
var ErrClosed = errors.New("the desktop was closed")

// closeGrace is how long a desktop gets to clear up after itself.
const closeGrace = 5 * time.Second

// Client is the host's end of a link. It is a desktop.Desktop.
type Client struct {
	wire     *wire
	mux      *yamux.Session
	control  *yamux.Stream
	os, arch string
	explain  func() string

	ending sync.Once
	done   chan struct{}
	err    error
}

// Connect brings up the desktop whose `host desktop serve` is at the far end of
// stream; ctx bounds the start alone. It owns stream, also when it fails. The
// stream's Close must first unblock Read and Write, and may then take its time
// to destroy whatever lies behind: Client.Close waits for it.
func Connect(ctx context.Context, stream io.ReadWriteCloser, opts Options) (*Client, error) {
	opts.Patience = cmp.Or(opts.Patience, defaultPatience)
	c := &Client{wire: newWire(stream), explain: opts.Explain, done: make(chan struct{})}
	var banner process.Tail
	stop := context.AfterFunc(ctx, func() { _ = c.wire.Close() })
	err := c.open(opts, &banner)
	if !stop() {
		err = fmt.Errorf("the desktop did not come up: %w%s", context.Cause(ctx), c.cause())
	}
	if err != nil {
		c.Fail(err)
		_ = c.Close()
		if text := Printable(banner.String()); text != "" && c.arch == "" {
			err = fmt.Errorf("%w; it printed: %s", err, text)
		}
		return nil, err
	}
	go func() {
		var last reply
		if err := receive(c.control, maxReply, &last); err != nil || last.Error == "" {
			c.Fail(c.lost())
			return
		}
		c.end(last.err())
	}()
	return c, nil
}

func (c *Client) open(opts Options, banner io.Writer) error {
	// A failed write shows as the end of the stream, after any last words.
	go func() { _ = greet(c.wire.stream, hostMark) }()
	far, err := awaitGreeting(c.wire.in, desktopMark, banner)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("the desktop ended before `host desktop serve` answered%s", c.cause())
	} else if err != nil {
		return fmt.Errorf("no answer from `host desktop serve`: %w%s", err, c.cause())
	}
	c.os, c.arch = cmp.Or(Printable(far.OS), "linux"), Printable(far.Arch)
	if far.Version != version.Number {
		return fmt.Errorf("the desktop runs version %s of Deskhost and this host %s; install the same version on both",
			Printable(far.Version), version.Number)
	}
	if opts.Greeted != nil {
		opts.Greeted()
	}

	if c.mux, err = yamux.Client(c.wire, muxConfig()); err != nil {
		return err
	}
	go func() {
		if c.wire.silent(opts.Patience/beats, beats, c.mux.CloseChan()) {
			c.Fail(fmt.Errorf("the link to the desktop was lost: nothing came over it for %s", opts.Patience))
		}
	}()
	// This refuses streams that the far end opens.
	if c.mux.GoAway() != nil {
		return c.lost()
	}
	if c.control, err = c.mux.OpenStream(); err != nil || send(c.control, request{Open: &opts}) != nil {
		return c.lost()
	}
	go beat(c.control, opts.Patience/beats)
	var ready reply
	if receive(c.control, maxReply, &ready) != nil {
		return c.lost()
	}
	if err := ready.err(); err != nil {
		err = fmt.Errorf("the desktop did not come up: %w", err)
		c.end(err)
		return err
	}
	return nil
}

func (c *Client) cause() string {
	if c.explain != nil {
		if text := Printable(c.explain()); text != "" {
			return ": " + text
		}
	}
	return ""
}

// lost is the error for a link that has ended without a word.
func (c *Client) lost() error {
	if err := c.Err(); err != nil {
		return err
	}
	return fmt.Errorf("the link to the desktop was lost%s", c.cause())
}

func (c *Client) end(err error) (first bool) {
	c.ending.Do(func() {
		c.err, first = err, true
		close(c.done)
	})
	return first
}

// Fail cuts the link, and makes err the desktop's Err, unless it has ended already.
func (c *Client) Fail(err error) {
	if c.end(err) {
		_ = c.wire.Close()
	}
}

// OS returns the desktop's system, as GOOS names it.
func (c *Client) OS() string { return c.os }

// Done implements desktop.Desktop.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err implements desktop.Desktop. It is nil while the desktop lives.
func (c *Client) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// Close implements desktop.Desktop.
func (c *Client) Close() error {
	c.end(ErrClosed)
	if c.control != nil {
		// The far end answers this by ending its processes, and then the stream.
		go func() { _ = c.control.Close() }()
		select {
		case <-c.mux.CloseChan():
		case <-time.After(closeGrace):
		}
	}
	_ = c.wire.Close()
	<-c.wire.closed
	if c.mux != nil {
		_ = c.mux.Close()
	}
	return nil
}

// Dial implements process.Place.
func (c *Client) Dial(ctx context.Context, socket string) (net.Conn, error) {
	s, _, err := c.ask(ctx, request{Dial: socket}, nil)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// ask opens a stream with req and waits for its reply, sending upload if that is asked for.
func (c *Client) ask(ctx context.Context, req request, upload io.Reader) (*conn, reply, error) {
	if err := cmp.Or(ctx.Err(), c.Err()); err != nil {
		return nil, reply{}, err
	}
	type outcome struct {
		conn  *conn
		reply reply
		err   error
	}
	// Opening and writing block on a stalled link, and take no context.
	result := make(chan outcome)
	go func() {
		var o outcome
		o.conn, o.reply, o.err = c.exchange(ctx, req, upload)
		select {
		case result <- o:
		case <-ctx.Done():
			if o.err == nil {
				_ = o.conn.Close()
			}
		}
	}()
	select {
	case o := <-result:
		return o.conn, o.reply, o.err
	case <-ctx.Done():
		return nil, reply{}, ctx.Err()
	}
}

func (c *Client) exchange(ctx context.Context, req request, upload io.Reader) (*conn, reply, error) {
	var r reply
	stream, err := c.mux.OpenStream()
	if err != nil {
		return nil, r, c.broken(err)
	}
	s := &conn{Stream: stream}
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	if err = send(s, req); err == nil {
		err = receive(s, maxReply, &r)
	}
	if err == nil && r.Upload && upload != nil {
		r = reply{}
		if _, err = io.Copy(s, upload); err == nil {
			err = receive(s, maxReply, &r)
		}
	}
	if err != nil {
		err = cmp.Or(ctx.Err(), c.broken(err))
	} else {
		err = r.err()
	}
	if err != nil {
		_ = s.Close()
		return nil, r, err
	}
	return s, r, nil
}

// broken explains the failure of a stream by that of the link, if the link has failed.
func (c *Client) broken(err error) error {
	if c.mux.IsClosed() {
		<-c.done
	}
	return cmp.Or(c.Err(), fmt.Errorf("talking to the desktop: %w", err))
}

// conn is a stream that closes as a socket does. yamux's own Close ends only the writing half.
type conn struct {
	*yamux.Stream
	closed atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Stream.Read(p)
	if err != nil && c.closed.Load() {
		err = net.ErrClosed
	}
	return n, err
}

func (c *conn) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	go func() {
		_ = c.Stream.Close()
		// The far end answers by closing too, once it has got rid of what it was writing.
		_ = c.SetReadDeadline(time.Now().Add(closeGrace))
		_, _ = io.Copy(io.Discard, c.Stream)
	}()
	return nil
}
