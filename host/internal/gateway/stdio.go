package gateway

// mcp-go's stdio server runs calls on a few workers, so slow ones block the rest; it reads lines
// of any length; and it writes progress from a second queue, so that results overtake it.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	// headStart delays onEOF while calls run. A script's last request comes together with the end
	// of its input, and must reach the router before a shutdown turns it away.
	headStart = 500 * time.Millisecond
	// lastWords is how long a client has to read its answers once ServeStdio's context has ended.
	lastWords = 2 * time.Second
)

// ServeStdio serves one client, a message a line. When in ends or out breaks it calls onEOF,
// which may be nil or block, and returns once the running calls are answered and onEOF has
// returned. Ending ctx cancels those calls.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, caller router.Caller, onEOF func()) error {
	if err := g.router.Check(caller); err != nil {
		return err
	}
	c := &stdioConn{gateway: g, caller: caller, client: client{mute: true}}
	var abort context.CancelCauseFunc
	c.calls, abort = context.WithCancelCause(ctx)
	defer abort(nil)
	var endStreams context.CancelFunc
	c.streams, endStreams = context.WithCancel(c.calls)
	defer endStreams()
	c.client.connected = c.streams
	c.client.standing.Store(&c.out)

	w := bufio.NewWriter(out)
	c.out.write = func(f *mcpwire.Frame) {
		// A bufio.Writer keeps its first error, and writes nothing after it.
		if errors.Join(f.Send(w), w.WriteByte('\n'), w.Flush()) != nil {
			abort(errors.New("the client closed its connection"))
		}
	}

	err := c.serve(in)
	endStreams()
	answered := inBackground(c.running.Wait)
	select {
	case <-answered:
	case <-time.After(headStart):
	}
	if onEOF != nil && ctx.Err() == nil {
		onEOF()
	}
	<-answered
	c.client.tasks.Wait()
	c.flush(ctx)
	return err
}

type stdioConn struct {
	gateway *Gateway
	caller  router.Caller
	client  client
	out     outbox

	calls      context.Context
	streams    context.Context // of subscriptions, which unlike calls end with the input
	running    sync.WaitGroup
	announcing bool
}

// line is a line of input, parsed; or its refusal; or the end of the input.
type line struct {
	packet  packet
	refusal *reply
	err     error
}

func (c *stdioConn) serve(in io.Reader) error {
	// A read cannot be interrupted, so it gets a goroutine that may be left behind.
	lines := make(chan line)
	go func() {
		r := bufio.NewReaderSize(in, 64<<10)
		for {
			l := readLine(r)
			select {
			case lines <- l:
			case <-c.calls.Done():
				return
			}
			if l.err != nil {
				return
			}
		}
	}()
	for {
		select {
		case <-c.calls.Done():
			return nil
		case l := <-lines:
			if l.refusal != nil {
				c.out.post(&l.refusal.Frame)
			} else if l.packet.messages != nil {
				c.handle(l.packet)
			}
			if errors.Is(l.err, io.EOF) {
				return nil
			} else if l.err != nil {
				return fmt.Errorf("read from the client: %w", l.err)
			}
		}
	}
}

func readLine(r *bufio.Reader) (l line) {
	var data []byte
	var skipped *mcpwire.Outline // set once the line is too long to keep
	for more := true; more; {
		var part []byte
		if part, more, l.err = r.ReadLine(); skipped == nil && len(data)+len(part) > maxMessage {
			skipped, data = mcpwire.OutlineOf(data), nil
		}
		if skipped != nil {
			skipped.Scan(part)
		} else {
			data = append(data, part...)
		}
	}
	if skipped != nil {
		l.refusal = tooLarge(skipped.ID())
	} else if len(bytes.TrimSpace(data)) > 0 {
		l.packet, l.refusal = parse(data)
	}
	return l
}

func (c *stdioConn) handle(p packet) {
	first, ctx := p.messages[0], c.calls
	if first.method == mcp.MethodSubscriptionsListen && !p.batch {
		ctx = c.streams
	}
	run := c.gateway.accept(ctx, &c.client, c.caller, p, &c.out)
	mayWait := first.goesToPlugins() || first.method == mcp.MethodTasksResult
	respond := func() bool {
		r := run()
		if !p.batch && mayWait && r != nil && r.Size() > maxStdioResult {
			r = c.gateway.render(first, "", tool.Failuref("the request was carried out, but its result takes %d bytes, and clients on stdio close "+
				"the connection at 10 MiB; ask for less at a time, or connect over HTTP", r.Size()))
		}
		if r != nil {
			c.out.post(&r.Frame)
		}
		return r != nil && r.code == 0
	}
	switch {
	case p.batch || mayWait || first.method == mcp.MethodSubscriptionsListen:
		c.running.Go(func() { respond() })
	case first.method == mcp.MethodInitialize && !c.announcing:
		changed := watch(c.gateway.router) // before the answer, so that no change after it is missed
		if c.announcing = respond(); !c.announcing {
			changed.stop()
			return
		}
		c.client.greet(first)
		c.running.Go(func() {
			defer changed.stop()
			c.gateway.announce(c.streams, changed, everyList(), &c.out, nil)
		})
	default:
		respond() // takes no time, so its answer keeps its place in line
	}
}

// flush waits for the answers to be written, but not for a client that has stopped reading.
func (c *stdioConn) flush(ctx context.Context) {
	written := inBackground(c.out.close)
	select {
	case <-written:
		return
	case <-ctx.Done():
	}
	select {
	case <-written:
	case <-time.After(lastWords):
	}
}

func inBackground(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}
