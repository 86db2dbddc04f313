// Package dbuswire makes many D-Bus method calls quickly, and does nothing else.
//
// Reading a window's tree is thousands of tiny calls. A general client spends a system call, a
// goroutine switch and reflection on each, and blocks in write when its peer is stopped. Here calls
// go out in one write, replies are decoded in place, and every wait is bounded. BenchmarkCalls
// compares the two.
package dbuswire

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// window bounds the calls in flight, so that a write fits the socket's buffer while the peer
	// is itself blocked on writing replies.
	window = 256
	// tick is how often a silent peer makes a wait look at its context and its Patience.
	tick       = 50 * time.Millisecond
	maxMessage = 128 << 20 // the protocol's own limit
)

// ErrSilent means that the peer outlasted the caller's Patience.
var ErrSilent = errors.New("no answer")

// Patience says whether to go on waiting for a peer that has been silent for so long.
type Patience func(silent time.Duration) bool

// Error is a peer's refusal of one call. The connection stays usable.
type Error struct{ Name, Text string }

func (e *Error) Error() string { return e.Name + ": " + e.Text }

// Call is one method call. Destination is empty on a connection without a bus.
type Call struct {
	Destination, Path, Interface, Member string
	Args                                 Args
}

// Reply receives a call's result or its *Error. The reader is valid until it returns.
type Reply func(*Reader, error)

type queued struct {
	call  Call
	reply Reply
}

// Conn is a connection for one goroutine at a time. After Wait fails it can only be closed.
type Conn struct {
	// GUID names the server's present life.
	GUID string

	sock    net.Conn
	serial  uint32
	queue   []queued
	pending map[uint32]Reply
	out     []byte
	in      []byte // received and not yet consumed
	store   []byte // backs in
}

// Dial connects and authenticates to the first Unix socket in a D-Bus address.
func Dial(ctx context.Context, address string, patience Patience) (*Conn, error) {
	path, err := socketPath(address)
	if err != nil {
		return nil, err
	}
	sock, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	c := &Conn{sock: sock, pending: map[uint32]Reply{}}
	if err := c.authenticate(ctx, patience); err != nil {
		sock.Close()
		return nil, err
	}
	return c, nil
}

func socketPath(address string) (string, error) {
	for one := range strings.SplitSeq(address, ";") {
		options, ok := strings.CutPrefix(one, "unix:")
		if !ok {
			continue
		}
		for option := range strings.SplitSeq(options, ",") {
			switch key, value, _ := strings.Cut(option, "="); key {
			case "path":
				return url.PathUnescape(value)
			case "abstract":
				return url.PathUnescape("@" + value)
			}
		}
	}
	return "", fmt.Errorf("D-Bus address %q names no Unix socket", address)
}

func (c *Conn) authenticate(ctx context.Context, patience Patience) error {
	uid := hex.EncodeToString([]byte(strconv.Itoa(os.Getuid())))
	if err := c.write(ctx, patience, []byte("\x00AUTH EXTERNAL "+uid+"\r\n")); err != nil {
		return err
	}
	for !bytes.HasSuffix(c.in, []byte("\r\n")) {
		if err := c.read(ctx, patience); err != nil {
			return err
		}
	}
	answer := strings.TrimSpace(string(c.in))
	guid, ok := strings.CutPrefix(answer, "OK ")
	if !ok {
		return fmt.Errorf("D-Bus server refused this user: %s", answer)
	}
	c.GUID, c.in = guid, nil
	return c.write(ctx, patience, []byte("BEGIN\r\n"))
}

// Close drops the connection and whatever is queued on it.
func (c *Conn) Close() error { return c.sock.Close() }

// Idle reports whether every call has had its reply.
func (c *Conn) Idle() bool { return len(c.queue) == 0 && len(c.pending) == 0 }

// Send queues a call for Wait.
func (c *Conn) Send(call Call, reply Reply) {
	c.queue = append(c.queue, queued{call, reply})
}

// Wait makes the queued calls and runs their replies, which may Send more, until none is left.
func (c *Conn) Wait(ctx context.Context, patience Patience) error {
	for !c.Idle() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.flush(ctx, patience); err != nil {
			return err
		}
		if err := c.read(ctx, patience); err != nil {
			return err
		}
		if err := c.dispatch(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) flush(ctx context.Context, patience Patience) error {
	// A peer that still has plenty to do gets the next calls later, in a larger write.
	if len(c.pending) > window/4 {
		return nil
	}
	n := min(len(c.queue), window-len(c.pending))
	c.out = c.out[:0]
	for _, q := range c.queue[:n] {
		c.serial = max(c.serial+1, 1)
		c.pending[c.serial] = q.reply
		c.out = appendCall(c.out, c.serial, q.call)
	}
	c.queue = slices.Delete(c.queue, 0, n)
	return c.write(ctx, patience, c.out)
}

func (c *Conn) write(ctx context.Context, patience Patience, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	return c.retry(ctx, patience, func() error {
		n, err := c.sock.Write(data)
		data = data[n:]
		return err
	})
}

func (c *Conn) read(ctx context.Context, patience Patience) error {
	if len(c.in) == cap(c.in) || len(c.in) == 0 {
		if size := max(2*len(c.in), 64<<10); len(c.store) < size {
			c.store = make([]byte, size)
		}
		c.in = c.store[:copy(c.store, c.in)]
	}
	return c.retry(ctx, patience, func() error {
		n, err := c.sock.Read(c.in[len(c.in):cap(c.in)])
		c.in = c.in[:len(c.in)+n]
		return err
	})
}

// retry counts silence in ticks and not by the clock: when the whole machine stalls, the peer has
// had no more chance to run than we have.
func (c *Conn) retry(ctx context.Context, patience Patience, transfer func() error) error {
	for silent := tick; ; silent += tick {
		if err := c.sock.SetDeadline(time.Now().Add(tick)); err != nil {
			return err
		}
		if err := transfer(); !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !patience(silent) {
			return ErrSilent
		}
	}
}

func (c *Conn) dispatch() error {
	for {
		m, size, err := parse(c.in)
		if err != nil || size == 0 {
			return err
		}
		c.in = c.in[size:]
		reply, ok := c.pending[m.replyTo]
		if !ok {
			continue // a signal
		}
		delete(c.pending, m.replyTo)
		if m.errorName != "" {
			reply(nil, &Error{Name: m.errorName, Text: m.body.String()})
		} else {
			reply(&m.body, nil)
		}
	}
}
