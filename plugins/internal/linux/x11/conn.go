package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	probeDelay    = 500 * time.Millisecond
	replyDeadline = 5 * time.Second
)

var (
	// ErrUnresponsive means that the X server is there and does not answer.
	ErrUnresponsive = errors.New("the X server does not answer: the desktop is frozen or overloaded; try again, or end the session with cleanup_session")
	// ErrDisconnected means that the connection has ended.
	ErrDisconnected = errors.New("the connection to the X server was lost; try again, or end the session with cleanup_session")
)

// Conn is one connection to the X server, safe for concurrent use.
type Conn struct {
	// X takes raw requests. Do not read its events, close it, or call an
	// extension package's Init on it: see Subscribe, Close and Extension.
	X      *xgb.Conn
	Root   xproto.Window
	Setup  *xproto.SetupInfo
	Screen *xproto.ScreenInfo

	socket   *socket
	life     context.Context
	end      context.CancelCauseFunc
	fileTurn chan struct{} // held while a descriptor is on its way

	grabbedUnder atomic.Pointer[desk.Window]   // see noteGrab
	probe        func() (xproto.Window, error) // a window that is never mapped

	spareDamage sync.Pool // of *damage.Damage

	mu            sync.Mutex // guards the maps
	atoms         map[string]xproto.Atom
	subscriptions map[*Subscription]struct{}
}

// Dial connects to a display such as ":0", with a cookie from the Xauthority
// file at the path authority. Plugins use Display instead.
func Dial(display, authority string) (*Conn, error) {
	addr, err := parseAddress(display)
	if err != nil {
		return nil, err
	}
	prepareXGB()
	raw, err := addr.dial()
	if err != nil {
		return nil, fmt.Errorf("no X server on display %s: %w", display, err)
	}
	cookies, _ := os.ReadFile(authority) // without it the server's refusal says what is wrong
	sock := newSocket(raw, findCookie(cookies, addr))
	_ = raw.SetDeadline(time.Now().Add(replyDeadline))
	x, err := xgb.NewConnNet(sock)
	if err != nil {
		raw.Close()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, ErrUnresponsive
		}
		return nil, fmt.Errorf("display %s did not admit the plugin (check XAUTHORITY): %w", display, err)
	}
	_ = raw.SetDeadline(time.Time{})

	c := &Conn{
		X: x, Setup: xproto.Setup(x), socket: sock, fileTurn: make(chan struct{}, 1),
		atoms: map[string]xproto.Atom{}, subscriptions: map[*Subscription]struct{}{},
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.probe = sync.OnceValues(c.NewWindow)
	go c.pump()
	go c.watch()
	if addr.screen >= len(c.Setup.Roots) {
		c.Close()
		return nil, fmt.Errorf("display %s has no screen %d", display, addr.screen)
	}
	x.DefaultScreen = addr.screen
	c.Screen = &c.Setup.Roots[addr.screen]
	c.Root = c.Screen.Root
	xproto.ChangeWindowAttributes(x, c.Root, xproto.CwEventMask,
		[]uint32{xproto.EventMaskStructureNotify | xproto.EventMaskSubstructureNotify | xproto.EventMaskPropertyChange})
	return c, nil
}

// Close ends the connection. Requests that wait for a reply fail at once.
func (c *Conn) Close() { c.fail(ErrDisconnected) }

// fail closes the socket and not xgb's Conn, whose Close waits for the server.
func (c *Conn) fail(cause error) {
	c.end(cause)
	c.socket.Close()
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err is nil while the connection lives, and afterwards says why it ended.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Explain turns the bare io.EOF with which a raw request fails on a dead
// connection into the reason. Other errors, and nil, pass through.
func (c *Conn) Explain(err error) error {
	if errors.Is(err, io.EOF) {
		c.fail(ErrDisconnected)
		return c.Err()
	}
	return err
}

// Sync returns once the server has carried out every request sent so far.
func (c *Conn) Sync() error {
	_, err := xproto.GetInputFocus(c.X).Reply()
	return c.Explain(err)
}

// watch gives every request a deadline, raw ones included: soon after any
// write it sends a probe, and ends the connection if that goes unanswered.
// An idle connection is not probed.
func (c *Conn) watch() {
	var probed uint64
	for {
		select {
		case <-c.socket.wrote:
		case <-c.Done():
			return
		}
		if c.socket.writes.Load() == probed {
			continue // the probe's own write
		}
		select {
		case <-time.After(probeDelay):
		case <-c.Done():
			return
		}
		probed = c.socket.writes.Load() + 1
		deadline := time.AfterFunc(replyDeadline, func() { c.fail(ErrUnresponsive) })
		_ = c.Sync() // a failure ends the connection, which the next round sees
		deadline.Stop()
	}
}

// WithFile passes f to the server for the request that send makes, such as
// MIT-SHM's AttachFd. It fails with errors.ErrUnsupported over TCP.
func (c *Conn) WithFile(f *os.File, send func() error) error {
	if !canPassFiles(c.socket.Conn) {
		return errors.ErrUnsupported
	}
	c.fileTurn <- struct{}{}
	defer func() { <-c.fileTurn }()
	// The server queues descriptors, so f may ride on an earlier request of
	// another goroutine.
	c.socket.file.Store(f)
	defer c.socket.file.Store(nil)
	return c.Explain(send())
}

// NewWindow makes an unmapped window that reports changes of its properties:
// an address for selections and for answers from other clients.
func (c *Conn) NewWindow() (xproto.Window, error) {
	id, err := xproto.NewWindowId(c.X)
	if err != nil {
		return 0, c.Explain(err)
	}
	xproto.CreateWindow(c.X, 0, id, c.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	return id, nil
}
