package relay

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"net"
	"net/rpc"
	"slices"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

const (
	service = "Relay"
	// tokenWait is how long a connection may take to show its token.
	tokenWait = 5 * time.Second
	// newsWait bounds a wait for news. While someone watches, the link is checked that often.
	newsWait = 5 * time.Second
)

var (
	errUnlocked   = errors.New("input needs the input lock")
	errLostButton = errors.New("the link to the VNC server broke while a mouse button was down, so a drag may have ended early, " +
		"and some servers now miss clicks; take a screenshot, and check what the next click does")
)

// A peer is one plugin's connection. Its exported methods are the calls of Client.
type peer struct {
	relay *relay
	life  context.Context
	// locked is the link at the time when it took the input lock, and nil while it has none. An action's
	// events all go over that link, so no part of one arrives after a break.
	locked atomic.Pointer[link]
}

func (r *relay) accept(ctx context.Context, listener net.Listener, token string) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(firstPause) // out of descriptors, until some connection has timed out
			continue
		}
		go r.servePeer(ctx, conn, token)
	}
}

// hangUpWatch ends a peer's calls when its connection ends.
type hangUpWatch struct {
	net.Conn
	hungUp func()
}

func (w hangUpWatch) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if err != nil {
		w.hungUp()
	}
	return n, err
}

func (r *relay) servePeer(ctx context.Context, conn net.Conn, token string) {
	defer conn.Close()
	shown := make([]byte, len(token))
	_ = conn.SetReadDeadline(time.Now().Add(tokenWait))
	if _, err := io.ReadFull(conn, shown); err != nil || subtle.ConstantTimeCompare(shown, []byte(token)) != 1 {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	life, hungUp := context.WithCancel(ctx)
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	p, server := &peer{relay: r, life: life}, rpc.NewServer()
	if server.RegisterName(service, p) == nil {
		server.ServeConn(hangUpWatch{conn, hungUp})
	}
	hungUp()
	_ = p.Unlock(None{}, nil)
	r.tidy(ctx)
}

// None stands for no argument or no result.
type None struct{}

// Size returns the screen's size.
func (p *peer) Size(_ None, size *image.Point) error {
	_, err := p.relay.current(p.life)
	*size = p.relay.picture.Size()
	return err
}

// Patch returns what has changed since a version of the picture.
func (p *peer) Patch(version uint64, patch *rfb.Patch) error {
	_, err := p.relay.current(p.life)
	if err == nil {
		*patch = p.relay.picture.Since(version)
	}
	return err
}

// Sync returns once the server has read all that was sent.
func (p *peer) Sync(None, *None) error {
	_, err := p.relay.onLink(p.life, (*rfb.Conn).Sync)
	return err
}

// News is how far a plugin has followed the desktop.
type News struct {
	Version, ClickCount uint64
	Clicks              []desk.Click // the new ones
	Watching            bool         // the plugin wants the picture kept current
}

// News waits a while for more than the plugin has seen.
func (p *peer) News(seen News, now *News) error {
	if seen.Watching {
		go func() { _ = p.relay.latest().Refresh(p.life) }() // a broken link shows at the next look
	}
	for timeout := time.After(newsWait); ; {
		var drawn, clicked <-chan struct{}
		now.Version, drawn = p.relay.picture.Version()
		now.Clicks, now.ClickCount, clicked = p.relay.clicks.Since(seen.ClickCount)
		if now.Version != seen.Version || now.ClickCount != seen.ClickCount {
			return nil
		}
		select {
		case <-drawn:
		case <-clicked:
		case <-timeout:
			return nil
		case <-p.life.Done():
			return p.life.Err()
		}
	}
}

// Grant is what the holder of the input lock needs to know.
type Grant struct {
	Devices  Devices
	Extended bool // the clipboard is
	AllKeys  bool
}

// Lock waits for the input lock.
func (p *peer) Lock(_ None, grant *Grant) error {
	r := p.relay
	if err := r.takeLock(p.life); err != nil {
		return err
	}
	l, err := r.current(p.life)
	if err == nil {
		r.releaseLeftovers(l)
	}
	if err == nil && r.devices.lostButton {
		r.devices.lostButton, err = false, errLostButton
	}
	if err != nil {
		<-r.lock
		return fmt.Errorf("nothing was done: %w", err)
	}
	r.devices.forgetRare()
	*grant = Grant{Devices: r.devices.Devices, Extended: l.Clipboard().Extended, AllKeys: r.AllKeys}
	grant.Devices.Held, grant.Devices.Rare = slices.Clone(r.devices.Held), maps.Clone(r.devices.Rare)
	p.locked.Store(l)
	return nil
}

// Unlock gives the input lock up.
func (p *peer) Unlock(None, *None) error {
	if p.locked.Swap(nil) == nil {
		return errUnlocked
	}
	<-p.relay.lock
	return nil
}

// Input is some events.
type Input struct {
	Events  []rfb.Event
	Confirm bool // wait until the server has read them
}

// Send sends input, once. A plugin makes one such call at a time.
func (p *peer) Send(in Input, _ *None) error {
	l, r := p.locked.Load(), p.relay
	if l == nil {
		return errUnlocked
	}
	clickedAt, err := r.devices.ClickedAt, l.Err()
	if err == nil {
		r.devices.sender, r.devices.link, r.devices.sentAt = p, l, time.Now()
		for _, e := range in.Events {
			r.logClicks(e.At, r.devices.Note(e))
		}
		err = l.Send(in.Events...)
	}
	if err == nil && in.Confirm {
		err = l.Sync(p.life)
	}
	if !r.devices.ClickedAt.Equal(clickedAt) {
		r.devices.ClickedAt = time.Now() // on a slow link the click has only now arrived
	}
	if err != nil {
		return fmt.Errorf("the link to the VNC server broke (%w), so it is not known how much of this action arrived; "+
			"it will not be repeated, so take a screenshot before you go on", err)
	}
	return nil
}

func (r *relay) logClicks(at image.Point, pressed byte) {
	for b := desk.Left; b <= desk.Back; b++ {
		if pressed&(1<<(b-1)) != 0 {
			r.clicks.Add(desk.Click{At: at, Button: b})
		}
	}
}

// Clipboard is the state of the server's clipboard.
type Clipboard struct {
	rfb.Clipboard
	Link int
}

// Clipboard returns the clipboard's state.
func (p *peer) Clipboard(_ None, state *Clipboard) error {
	l, err := p.relay.current(p.life)
	if err == nil {
		*state = Clipboard{l.Clipboard(), l.number}
	}
	return err
}

// Text returns the clipboard's text.
func (p *peer) Text(_ None, text *string) error {
	l, err := p.relay.onLink(p.life, (*rfb.Conn).Sync)
	if err == nil {
		*text, err = l.Text(p.life)
	}
	return err
}

// Offer puts text on the clipboard, and returns the state that it is then in.
func (p *peer) Offer(text string, state *Clipboard) error {
	l, err := p.relay.current(p.life)
	if err == nil {
		err = l.Offer(p.life, text)
		*state = Clipboard{l.Clipboard(), l.number}
	}
	return err
}
