// Package inputlock keeps the input of concurrent callers on one display apart,
// within a process and between processes.
package inputlock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Between processes the lock is a passive grab of a chord that nobody can
// press. The server gives it to one client at a time and takes it back from
// one that dies, and asking costs one round trip.
const (
	lockKey       = 8
	lockModifiers = 0xff
	retryEvery    = 2 * time.Millisecond
)

// A Lock is the right to send input to a display.
type Lock struct {
	conn  *xgb.Conn
	root  xproto.Window
	local chan struct{}
}

// New returns the lock of a display. Make one for each connection.
func New(c *x11.Conn) *Lock {
	return &Lock{conn: c.X, root: c.Root, local: make(chan struct{}, 1)}
}

// Take waits for the lock, which is held until release is called.
func (l *Lock) Take(ctx context.Context) (release func(), err error) {
	select {
	case l.local <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := l.grab(ctx); err != nil {
		<-l.local
		return nil, err
	}
	return func() {
		xproto.UngrabKey(l.conn, lockKey, l.root, lockModifiers)
		<-l.local
	}, nil
}

func (l *Lock) grab(ctx context.Context) error {
	for ctx.Err() == nil {
		err := xproto.GrabKeyChecked(l.conn, false, l.root, lockModifiers, lockKey, xproto.GrabModeAsync, xproto.GrabModeAsync).Check()
		if !errors.As(err, new(xproto.AccessError)) {
			return err
		}
		select { // the server does not announce the end of a passive grab
		case <-time.After(retryEvery):
		case <-ctx.Done():
		}
	}
	return fmt.Errorf("wait for another program's input to end: %w", ctx.Err())
}
