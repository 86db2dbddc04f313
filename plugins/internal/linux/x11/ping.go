package x11

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// ErrNoPing means that a window, such as xterm's, does not answer pings.
var ErrNoPing = errors.New("the window does not support _NET_WM_PING")

// Ping returns once the window's application has read every event sent to it
// so far. It waits as long as ctx does, and fails with ErrNoPing, or with
// ErrWindowGone if the window closes first.
func (c *Conn) Ping(ctx context.Context, id desk.WindowID) error {
	protocols, ping := c.Atom("WM_PROTOCOLS"), uint32(c.Atom("_NET_WM_PING"))
	token := rand.Uint32() // every client of the root window sees every answer
	isAnswer := func(e xgb.Event) bool {
		m, ok := e.(xproto.ClientMessageEvent)
		return ok && m.Type == protocols && m.Data.Data32[0] == ping && m.Data.Data32[1] == token
	}
	events := c.Subscribe(func(e xgb.Event) bool {
		_, destroyed := e.(xproto.DestroyNotifyEvent)
		return destroyed || isAnswer(e)
	})
	defer events.Close()
	if !c.has(c.property(xproto.Window(id), "WM_PROTOCOLS").words(), "_NET_WM_PING") {
		if _, err := c.Window(id); err != nil {
			return err
		}
		return ErrNoPing
	}
	c.tellClient(id, "_NET_WM_PING", token, uint32(id))
	for {
		event, err := events.Next(ctx)
		if err != nil || isAnswer(event) {
			return err
		}
		// What was destroyed may be the window's frame, whose id we do not know.
		if _, err := c.Window(id); err != nil {
			return err
		}
	}
}

// AwaitGone returns nil once a window has closed.
func (c *Conn) AwaitGone(ctx context.Context, id desk.WindowID) error {
	destroyed := c.Subscribe(func(e xgb.Event) bool {
		_, ok := e.(xproto.DestroyNotifyEvent)
		return ok
	})
	defer destroyed.Close()
	for {
		if _, err := c.Window(id); errors.Is(err, desk.ErrWindowGone) {
			return nil
		}
		if _, err := destroyed.Next(ctx); err != nil {
			return err
		}
	}
}
