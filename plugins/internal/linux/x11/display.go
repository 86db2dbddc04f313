// Package x11 is the bundled plugins' link to the X server: a connection that
// cannot hang, the view's coordinate space, and the windows on the screen.
//
// Every point and rectangle here is in screen pixels; View converts.
package x11

import (
	"os"
	"sync/atomic"
)

// Display connects to $DISPLAY on first use, and again after the connection
// is lost. The zero value is ready to use.
type Display struct {
	conn atomic.Pointer[Conn]
}

// Conn returns a live connection. Whatever a caller makes on it (windows,
// selections, shared memory) ends with it, so compare the pointer with the
// last one before using such things again.
func (d *Display) Conn() (*Conn, error) {
	for {
		old := d.conn.Load()
		if old != nil && old.Err() == nil {
			return old, nil
		}
		c, err := Dial(os.Getenv("DISPLAY"), authorityFile())
		if err != nil {
			return nil, err
		}
		if d.conn.CompareAndSwap(old, c) {
			return c, nil
		}
		c.Close() // a concurrent caller connected first
	}
}

// Close ends the connection, if there is one. The next Conn makes another.
func (d *Display) Close() {
	if c := d.conn.Swap(nil); c != nil {
		c.Close()
	}
}
