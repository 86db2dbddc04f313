package x11

import (
	"fmt"
	"io"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// Extension makes the requests of an X extension, such as "XTEST" or "DAMAGE",
// usable on c. It replaces the Init of xgb's extension packages, which writes
// to process-wide tables that every connection reads without a lock. The
// extension's events arrive as RawEvent.
func (c *Conn) Extension(name string) (*xproto.QueryExtensionReply, error) {
	reply, err := xproto.QueryExtension(c.X, uint16(len(name)), name).Reply()
	if err != nil {
		return nil, c.Explain(err)
	}
	if !reply.Present {
		return nil, fmt.Errorf("the X server lacks the %s extension", name)
	}
	c.X.ExtLock.Lock()
	defer c.X.ExtLock.Unlock()
	c.X.Extensions[name] = reply.MajorOpcode
	return reply, nil
}

// RawEvent is an extension's event as it came over the wire.
type RawEvent []byte

// Code is the extension's FirstEvent plus the event's own number.
func (e RawEvent) Code() byte     { return e[0] & 0x7f }
func (e RawEvent) Bytes() []byte  { return e }
func (e RawEvent) String() string { return fmt.Sprintf("X event %d", e.Code()) }

type extensionError []byte

func (e extensionError) SequenceId() uint16 { return xgb.Get16(e[2:]) }
func (e extensionError) BadId() uint32      { return xgb.Get32(e[4:]) }
func (e extensionError) Error() string {
	return fmt.Sprintf("X error %d in request %d.%d", e[1], e[10], xgb.Get16(e[8:]))
}

var xgbPrepared sync.Once

// prepareXGB fills xgb's process-wide tables for every code that an extension
// may be given, before the first connection reads them.
func prepareXGB() {
	xgbPrepared.Do(func() {
		xgb.Logger.SetOutput(io.Discard)
		for code := 64; code < 128; code++ {
			xgb.NewEventFuncs[code] = func(b []byte) xgb.Event { return RawEvent(b) }
		}
		for code := 128; code < 256; code++ {
			xgb.NewErrorFuncs[code] = func(b []byte) xgb.Error { return extensionError(b) }
		}
	})
}
