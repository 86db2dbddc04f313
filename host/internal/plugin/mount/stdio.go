package mount

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	readBuffer = 64 << 10
	// answerBacklog answers may wait for a server that asks without reading; later ones are dropped.
	answerBacklog = 64
	// cleanUp is how long a server has between SIGTERM and SIGKILL.
	cleanUp = time.Second
)

// Stdio starts a server in a place and connects to it. ctx bounds the start alone.
func Stdio(ctx context.Context, place process.Place, cmd process.Command, o Options) (*Conn, error) {
	proc, err := place.Start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	c := newConn(o)
	c.proc = proc
	p := startStdioLink(c, proc, o.Stderr)
	s, err := c.initialize(ctx, p)
	if _, refused := errors.AsType[*tool.Fault](err); refused {
		var second error
		if s, second = c.discover(ctx, p); second == nil {
			err = nil
		}
	}
	if err != nil {
		c.end(err)
		proc.Kill()
		p.close()
		return nil, err
	}
	p.greeted.Store(true)
	c.session = s
	return c, nil
}

// stdioLink is the link to a process: one JSON message a line. mcp-go's stdio transport does not
// serve here: it decodes each reply several times over, which for an image costs more than all
// the rest of a call, and its writes ignore their context, so a stuck server would hold callers.
type stdioLink struct {
	conn     *Conn
	proc     process.Process
	outgoing chan []byte // unbuffered: a message is either being written or can still be withdrawn
	answers  chan []byte
	ended    chan struct{} // closed when the process is gone and its output has been read
	greeted  atomic.Bool
	// terminate signals once: many programs take a second SIGTERM as the order to skip their clean-up.
	terminate sync.Once
	// banner keeps what the server printed in place of a greeting, such as its usage.
	banner process.Tail

	mu      sync.Mutex
	waiting map[int64]chan reply
}

type reply struct {
	response *transport.JSONRPCResponse
	err      error
}

func startStdioLink(c *Conn, proc process.Process, stderr io.Writer) *stdioLink {
	p := &stdioLink{
		conn: c, proc: proc, outgoing: make(chan []byte), answers: make(chan []byte, answerBacklog),
		ended: make(chan struct{}), waiting: map[int64]chan reply{},
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		if stderr != nil {
			_, _ = io.Copy(stderr, proc.Stderr())
		}
		_, _ = io.Copy(io.Discard, proc.Stderr())
	})
	go p.write()
	go func() {
		defer close(p.ended)
		cause := p.read()
		_ = proc.Stdout().Close()
		if !p.awaitExit() && cause == nil {
			cause = errors.New("the server closed its output")
		}
		copying.Wait()
		if cause == nil {
			cause = p.exitError()
		}
		c.end(cause)
	}()
	return p
}

// awaitExit reports whether the process ends by itself in a moment. If not, it gets SIGTERM and then SIGKILL, as MCP asks.
func (p *stdioLink) awaitExit() bool {
	select {
	case <-p.proc.Done():
		return true
	case <-time.After(goodbye):
	}
	p.terminate.Do(func() { process.Terminate(p.proc) })
	select {
	case <-p.proc.Done():
	case <-time.After(cleanUp):
		p.proc.Kill()
	}
	return false
}

func (p *stdioLink) exitError() error {
	err := errors.New("the server exited")
	if status := p.proc.Err(); status != nil {
		err = fmt.Errorf("%w: %w", err, status)
	}
	if banner := p.banner.String(); banner != "" && !p.greeted.Load() {
		err = fmt.Errorf("%w; in place of MCP it printed: %s", err, banner)
	}
	return err
}

func (p *stdioLink) write() {
	defer p.proc.Stdin().Close()
	for {
		var line []byte
		select {
		case line = <-p.outgoing:
		case line = <-p.answers:
		case <-p.conn.life.Done():
			return
		}
		if _, err := p.proc.Stdin().Write(append(line, '\n')); err != nil {
			p.awaitExit() // nothing can reach it any more
			return
		}
	}
}

// read returns nil at the end of the output.
func (p *stdioLink) read() error {
	r := bufio.NewReaderSize(p.proc.Stdout(), readBuffer)
	for {
		line, err := readLine(r)
		if errors.Is(err, errTooLarge) {
			if line, err = skipLine(r, line); err != nil || !p.failRequest(line, errTooLarge) {
				return errTooLarge
			}
			continue
		}
		if p.dispatch(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))); err != nil {
			return nil
		}
	}
}

// failRequest fails the request to which an unreadable line was the answer, if it can tell which.
func (p *stdioLink) failRequest(line []byte, err error) bool {
	return slices.ContainsFunc(likelyIDs(line), func(id []byte) bool { return p.deliver(id, reply{err: err}) })
}

func (p *stdioLink) dispatch(line []byte) {
	if len(line) == 0 {
		return
	}
	message, readable := mcpwire.ParseObject(line)
	if !readable && p.failRequest(line, errors.New("the server's reply is not valid JSON; the call may have taken effect")) {
		return
	}
	switch {
	case message.Text("method") != "":
		p.conn.receive(message, nil, func(answer json.RawMessage) {
			select {
			case p.answers <- answer:
			default:
			}
		})
	case !mcpwire.Absent(message.Get("error")):
		p.deliver(message.Get("id"), reply{response: &transport.JSONRPCResponse{Error: errorDetails(message.Get("error"))}})
	case message.Get("result") != nil:
		p.deliver(message.Get("id"), reply{response: &transport.JSONRPCResponse{Result: message.Get("result")}})
	case !p.greeted.Load():
		_, _ = p.banner.Write(append(line, '\n'))
	default:
		// Its text may repeat an argument.
		p.conn.log.Debug("ignored a line on stdout that is not MCP", "bytes", len(line))
	}
}

func errorDetails(raw json.RawMessage) *mcp.JSONRPCErrorDetails {
	fields := mcpwire.Split(raw)
	details := &mcp.JSONRPCErrorDetails{Message: cmp.Or(fields.Text("message"), mcpwire.Text(raw), string(raw))}
	details.Code, _ = strconv.Atoi(string(fields.Get("code")))
	if !mcpwire.Absent(fields.Get("data")) {
		details.Data = fields.Get("data")
	}
	return details
}

// number reads the id of one of our requests, which some servers give back as a string.
func number(id json.RawMessage) int64 {
	n, _ := strconv.ParseInt(string(bytes.Trim(id, `"`)), 10, 64)
	return n
}

func (p *stdioLink) deliver(id json.RawMessage, r reply) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.waiting[number(id)] <- r:
		return true
	default:
		return false
	}
}

func (p *stdioLink) forget(id mcp.RequestId) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.waiting, id.Value().(int64))
}

func (p *stdioLink) send(ctx context.Context, message any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(message) != nil {
		return errors.New("the arguments are not valid JSON")
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	select {
	case p.outgoing <- bytes.TrimSpace(line.Bytes()):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.conn.life.Done():
		return p.conn.Err()
	}
}

// begin sends a request. Its answer is expected until forget.
func (p *stdioLink) begin(ctx context.Context, req transport.JSONRPCRequest) (<-chan reply, error) {
	answered := make(chan reply, 1)
	p.mu.Lock()
	p.waiting[req.ID.Value().(int64)] = answered
	p.mu.Unlock()
	err := p.send(ctx, req)
	if err != nil {
		p.forget(req.ID)
	}
	return answered, err
}

func (p *stdioLink) request(ctx context.Context, req transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	answered, err := p.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		// A server may answer with its last breath.
		if len(answered) == 0 {
			return nil, context.Cause(ctx)
		}
	case r := <-answered:
		p.forget(req.ID)
		return r.response, r.err
	}
	p.forget(req.ID)
	r := <-answered
	return r.response, r.err
}

// stop waits for the request's answer, the only sign that the work is over. Many servers give none.
func (p *stdioLink) stop(ctx context.Context, id mcp.RequestId) error {
	p.mu.Lock()
	answered := p.waiting[id.Value().(int64)]
	p.mu.Unlock()
	if answered == nil {
		return nil // it was never sent
	}
	defer p.forget(id)
	if err := p.notify(ctx, cancellation(id)); err != nil {
		return err
	}
	select {
	case <-answered:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

func (p *stdioLink) notify(ctx context.Context, n mcp.JSONRPCNotification) error {
	return p.send(ctx, n)
}

func (p *stdioLink) speak(string) {}

// close follows the end of the connection, at which write closes the server's input: MCP's request to exit.
func (p *stdioLink) close() {
	p.awaitExit()
	select {
	case <-p.ended:
	case <-time.After(goodbye):
	}
}
