// Package relay shares one connection to a VNC server among the plugins of a desktop. It runs as a process of
// its own, which alone has the password and reads what the server sends. It holds the input lock, knows what
// is held down, and joins a broken link again. Plugins reach it on loopback, with a token.
package relay

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

// Variable is set, in a plugin of a VNC desktop, to the relay's address and token.
const Variable = "DESKHOST_VNC"

const (
	// linkWait is how long a call waits for a broken link to be joined again.
	linkWait = 10 * time.Second
	// The pause between two tries doubles from firstPause to longestPause.
	firstPause, longestPause = 100 * time.Millisecond, 3 * time.Second
)

// Settings are those of one desktop.
type Settings struct {
	rfb.Settings
	// AllKeys says that the server types every character that it is sent as a key.
	AllKeys bool
	// RejoinTimeout is how long a broken link is tried again.
	RejoinTimeout time.Duration
}

type relay struct {
	Settings
	picture rfb.Picture
	clicks  desk.ClickLog

	lock    chan struct{} // the input lock
	devices devices       // guarded by it

	mu      sync.Mutex // guards the rest
	link    *link      // the latest, which may be broken
	failure error      // of the last try to join it again
}

// A link is a connection, and the way to the next one.
type link struct {
	*rfb.Conn
	number   int
	replaced chan struct{}
}

// Serve reads Settings as JSON from in, and logs in. It then writes a line with the value of Variable to out, and later a line
// for the log at each change of the link. It returns at the end of in, or with an error when the server is lost for good.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	r := &relay{lock: make(chan struct{}, 1)}
	if json.NewDecoder(in).Decode(&r.Settings) != nil {
		return errors.New("the settings are not readable; only the host starts this command")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	conn, err := rfb.Dial(ctx, r.Settings.Settings, &r.picture)
	if err != nil {
		return err
	}
	r.link = &link{Conn: conn, replaced: make(chan struct{})}
	defer func() { r.latest().Close() }()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	token := rand.Text()
	go r.accept(ctx, listener, token)
	fmt.Fprintln(out, listener.Addr(), token)
	return r.keepLinked(ctx, out)
}

func (r *relay) latest() *link {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.link
}

func (r *relay) keepLinked(ctx context.Context, log io.Writer) error {
	for {
		old := r.latest()
		select {
		case <-ctx.Done():
			r.releaseAtEnd()
			return nil
		case <-old.Done():
		}
		fmt.Fprintln(log, "the link broke:", old.Err())
		conn, err := r.rejoin(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("the link broke (%w), and could not be joined again: %w", old.Err(), err)
		}
		r.mu.Lock()
		r.link, r.failure = &link{Conn: conn, number: old.number + 1, replaced: make(chan struct{})}, nil
		r.mu.Unlock()
		close(old.replaced)
		go r.tidy(ctx)
		fmt.Fprintln(log, "the link is joined again")
	}
}

// rejoin gives up at once on a refused login: more tries could lock the account.
func (r *relay) rejoin(ctx context.Context) (*rfb.Conn, error) {
	deadline := time.Now().Add(r.RejoinTimeout)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		conn, err := rfb.Dial(ctx, r.Settings.Settings, &r.picture)
		if err == nil || errors.Is(err, rfb.ErrLogin) || time.Now().After(deadline) {
			return conn, err
		}
		r.mu.Lock()
		r.failure = err
		r.mu.Unlock()
	}
}

// onLink calls ask, which must be harmless to repeat, until it succeeds on a link. It waits a while for a broken one.
func (r *relay) onLink(ctx context.Context, ask func(*rfb.Conn, context.Context) error) (*link, error) {
	var timeout <-chan time.Time
	for {
		l := r.latest()
		if l.Err() == nil {
			if err := ask(l.Conn, ctx); err == nil || l.Err() == nil {
				return l, err
			}
		}
		if timeout == nil {
			timeout = time.After(linkWait)
		}
		select {
		case <-l.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout:
			r.mu.Lock()
			defer r.mu.Unlock()
			why := r.failure
			if why == nil {
				why = l.Err()
			}
			return nil, fmt.Errorf("the link to the VNC server is down (%w); it is being joined again, so try later", why)
		}
	}
}

// current returns a link whose picture is up to date.
func (r *relay) current(ctx context.Context) (*link, error) {
	return r.onLink(ctx, (*rfb.Conn).Refresh)
}
