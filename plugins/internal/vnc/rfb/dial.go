package rfb

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

const (
	connectLimit = 10 * time.Second
	// startLimit covers the login and the first picture.
	startLimit = 45 * time.Second
	// placeholderTime is how long a screen of one colour is doubted. wayvnc sends one until it has captured the real screen.
	placeholderTime = time.Second
)

// Dial logs in, and returns once picture holds the screen. The connection keeps it up to date.
func Dial(ctx context.Context, s Settings, picture *Picture) (*Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, errors.New("the server did not show its screen in "+startLimit.String()))
	defer cancel()
	l, err := logIn(ctx, s, false)
	if errors.Is(err, errNoSubtype) {
		l, err = logIn(ctx, s, true)
	}
	if err != nil {
		return nil, err
	}
	c := newConn(l.conn, picture)
	c.apple = l.apple
	go c.run(l.in)
	if err := c.awaitScreen(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func logIn(ctx context.Context, s Settings, skipVeNCrypt bool) (*login, error) {
	conn, err := (&net.Dialer{Timeout: connectLimit}).DialContext(ctx, "tcp", s.Address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	l := &login{Settings: s, reader: newReader(conn), conn: conn, skipVeNCrypt: skipVeNCrypt}
	l.loopback = conn.RemoteAddr().(*net.TCPAddr).IP.IsLoopback()
	if err = l.run(); err == nil {
		return l, nil
	}
	_ = conn.Close()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, explain(err)
}

func explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the server closed the connection")
	}
	return err
}

func (c *Conn) awaitScreen(ctx context.Context) error {
	select {
	case <-c.shown:
	case <-c.Done():
		return c.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if _, changed := c.picture.Version(); c.picture.isPlain() {
		select {
		case <-changed:
		case <-time.After(placeholderTime):
		}
	}
	return c.Sync(ctx)
}
