package rfb

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// silenceLimit is how long a server may say nothing while an answer is due, or take nothing that is sent.
	silenceLimit = 15 * time.Second
	// answerLimit is how long it may say other things.
	answerLimit = time.Minute
	// trustTime is how long after an update the picture counts as current without asking.
	trustTime = 2 * time.Second
	// interestTime is how long updates are asked for after the last look at the picture.
	interestTime = 30 * time.Second
)

// The messages of a client.
const (
	setPixelFormat byte = 0
	setEncodings   byte = 2
	updateRequest  byte = 3
	keyEvent       byte = 4
	pointerEvent   byte = 5
	clientCutText  byte = 6
)

// A Conn is one connection to a server. It is safe for concurrent use, and is not used again once it is Done.
type Conn struct {
	conn    net.Conn
	picture *Picture
	apple   bool
	life    context.Context
	end     context.CancelCauseFunc
	shown   chan struct{} // closed by the first picture
	reads   atomic.Uint64 // counts what has come from the server

	mu        sync.Mutex // guards the rest
	size      image.Point
	probes    []*probe
	probed    int
	lookedAt  time.Time
	updatedAt time.Time
	paused    bool // no request for an update is outstanding
	board     board
}

// A probe is a request for one pixel. A server must answer it, and does so after all that was sent before it.
// The protocol's own fences would do the same, but few servers have them, and wayvnc 0.9 stops reading at one.
type probe struct {
	at       image.Point
	answered chan struct{}
}

func newConn(conn net.Conn, picture *Picture) *Conn {
	c := &Conn{conn: conn, picture: picture, shown: make(chan struct{}), lookedAt: time.Now()}
	c.board.changed = make(chan struct{})
	c.life, c.end = context.WithCancelCause(context.Background())
	context.AfterFunc(c.life, func() { _ = conn.Close() })
	return c
}

// Done is closed when the connection has ended, and Err then says why.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err is nil until the connection has ended.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close ends the connection.
func (c *Conn) Close() { c.end(errors.New("the connection was closed")) }

// write sends whole messages, which those of other goroutines do not cut into. A failure ends the connection.
func (c *Conn) write(messages []byte) {
	_ = c.conn.SetWriteDeadline(time.Now().Add(silenceLimit))
	if _, err := c.conn.Write(messages); err != nil {
		c.end(err)
	}
}

type counter struct {
	io.Reader
	reads *atomic.Uint64
}

func (c counter) Read(p []byte) (int, error) {
	defer c.reads.Add(1)
	return c.Reader.Read(p)
}

// run reads from the server until the connection ends.
func (c *Conn) run(in io.Reader) {
	d := &decoder{reader: newReader(counter{in, &c.reads}), mostPixels: maxPixels}
	c.serve(d)
	c.end(explain(d.err))
}

func (c *Conn) serve(d *decoder) {
	const (
		shared                                      = 1 // other viewers stay connected
		update, colourMap, bell, serverCutText byte = 0, 1, 2, 3
	)
	c.write([]byte{shared})
	size := d.point()
	d.skip(16) // its pixel format
	d.text()   // its name
	if d.resize(size); d.err != nil {
		return
	}
	c.write(slices.Concat(pack(setPixelFormat, [3]byte{}, pixelFormat), pack(setEncodings, byte(0), uint16(len(encodings)), encodings),
		request(d.bounds(), false)))
	for d.err == nil {
		switch kind := d.u8(); {
		case d.err != nil:
		case kind == update:
			c.readUpdate(d)
		case kind == colourMap:
			d.skip(3)
			d.skip(6 * d.u16())
		case kind == bell:
		case kind == serverCutText:
			c.readClipboard(d.reader)
		default:
			d.fail("a message of type %d", kind)
		}
	}
}

func request(area image.Rectangle, incremental bool) []byte {
	return pack(updateRequest, incremental, uint16(area.Min.X), uint16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()))
}

func (c *Conn) readUpdate(d *decoder) {
	c.mu.Lock()
	due := slices.Clone(c.probes) // one that is sent from now on is not answered by this update
	c.mu.Unlock()
	var answered []*probe
	resized := d.readUpdate(func(area image.Rectangle) {
		due = slices.DeleteFunc(due, func(p *probe) bool {
			covered := p.at.In(area) || !p.at.In(d.bounds())
			if covered {
				answered = append(answered, p)
			}
			return covered
		})
	})
	if d.err != nil {
		return
	}
	if !d.blank {
		c.picture.publish(d.frame, d.dirty)
		clear(d.dirty)
	}

	c.mu.Lock()
	c.size, c.updatedAt = d.frame.Size, time.Now()
	c.probes = slices.DeleteFunc(c.probes, func(p *probe) bool { return slices.Contains(answered, p) })
	c.paused = !resized && !d.blank && len(c.probes) == 0 && time.Since(c.lookedAt) > interestTime
	paused := c.paused
	c.mu.Unlock()
	if !paused {
		c.write(request(d.bounds(), !resized))
	}
	for _, p := range answered {
		close(p.answered)
	}
	select {
	case <-c.shown:
	default:
		if !d.blank {
			close(c.shown)
		}
	}
}

// Sync returns once the server has read all that was sent, and has sent what it had drawn by then.
// A server that does not answer loses the connection.
func (c *Conn) Sync(ctx context.Context) error {
	c.mu.Lock()
	c.probed++
	// Each has a pixel of its own, so that the answer to one is not taken for that to the next.
	p := &probe{at: image.Pt(c.probed%64*2%c.size.X, 0), answered: make(chan struct{})}
	var messages []byte
	if c.paused {
		messages = request(image.Rectangle{Max: c.size}, true)
		c.updatedAt = time.Time{}
	}
	c.probes, c.paused, c.lookedAt = append(c.probes, p), false, time.Now()
	c.mu.Unlock()
	c.write(append(messages, request(image.Rectangle{Min: p.at, Max: p.at.Add(image.Pt(1, 1))}, false)...))

	for start := time.Now(); ; {
		reads := c.reads.Load()
		select {
		case <-p.answered:
			return nil
		case <-c.Done():
			return c.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(silenceLimit):
		}
		if waited := time.Since(start); c.reads.Load() == reads || waited >= answerLimit {
			c.end(fmt.Errorf("the server has not answered for %s", waited.Round(time.Second)))
		}
	}
}

// Refresh makes sure that the picture is current. It asks the server only if that has been quiet.
func (c *Conn) Refresh(ctx context.Context) error {
	c.mu.Lock()
	c.lookedAt = time.Now()
	current := !c.paused && time.Since(c.updatedAt) < trustTime
	c.mu.Unlock()
	if current {
		return c.Err()
	}
	return c.Sync(ctx)
}

// An Event is a key that goes down or up, or else the pointer's new state.
type Event struct {
	Key  uint32 // a keysym
	Down bool

	At      image.Point
	Buttons byte // a bit for each, as X11 numbers them from 1
}

// Send sends events. Sync tells that they have arrived.
func (c *Conn) Send(events ...Event) error {
	const altL, altR, altToMeta = 0xffe9, 0xffea, 2
	var messages []byte
	for _, e := range events {
		if c.apple && (e.Key == altL || e.Key == altR) {
			e.Key -= altToMeta // macOS takes Alt for Command, and Meta for Option
		}
		if e.Key != 0 {
			messages = append(messages, pack(keyEvent, e.Down, uint16(0), e.Key)...)
		} else {
			messages = append(messages, pack(pointerEvent, e.Buttons, uint16(e.At.X), uint16(e.At.Y))...)
		}
	}
	if c.Err() == nil && messages != nil {
		c.write(messages)
	}
	return c.Err()
}
