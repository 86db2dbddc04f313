package native

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

// Conn is a running plugin.
type Conn struct {
	child    *child
	settings *plugin.ClientConfig
	client   *plugin.Client
	conn     *grpc.ClientConn
	service  wire.PluginClient
	tools    []json.RawMessage

	closed   atomic.Bool
	shutdown sync.Once
}

var _ tool.Conn = (*Conn)(nil)

// Tools returns the tools that the plugin listed at its start.
func (c *Conn) Tools(context.Context) ([]json.RawMessage, error) { return slices.Clone(c.tools), nil }

// Pid is the id of the process in its own place.
func (c *Conn) Pid() int { return c.child.proc.Pid() }

// Exited reports whether the process has ended. Done follows once its output has been read.
func (c *Conn) Exited() bool { return process.Exited(c.child.proc) }

// Done implements tool.Conn.
func (c *Conn) Done() <-chan struct{} { return c.child.done }

// Err says how the process ended. It is nil while the process runs, and after status 0.
func (c *Conn) Err() error {
	select {
	case <-c.child.done:
		return c.child.err
	default:
		return nil
	}
}

// Close gives the plugin a moment to return from Serve, then kills its process group.
func (c *Conn) Close() error {
	c.closed.Store(true)
	c.askToExit()
	c.child.endSoon(errClosed)
	c.release()
	return nil
}

// askToExit does not wait: go-plugin's Kill has no deadline, and returns once the child has ended.
func (c *Conn) askToExit() { c.shutdown.Do(func() { go c.client.Kill() }) }

func (c *Conn) release() {
	if c.conn != nil {
		_ = c.conn.Close()
	}
	c.askToExit()
}

// Call implements tool.Conn.
func (c *Conn) Call(ctx context.Context, abandon <-chan struct{}, call tool.Call) (*tool.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request := &wire.CallRequest{Tool: call.Name, Arguments: call.Arguments, Meta: call.Meta, Caller: &wire.Caller{
		Owner:   validText(call.Origin.Owner),
		Session: validText(call.Origin.Session),
		Agent:   validText(call.Origin.Agent),
		Process: validText(call.Origin.Process),
		Root:    validText(call.Origin.Root),
	}}
	var progress func(*wire.Progress)
	if call.Progress != nil {
		progress = func(p *wire.Progress) {
			call.Progress(tool.Progress{Progress: finite(p.GetDone()), Total: finite(p.GetTotal()), Message: clip(p.GetMessage())})
		}
	}
	reply, err := wire.InvokeServing(ctx, abandon, c.service, request, progress, serveNested(call))
	switch {
	case ctx.Err() != nil && status.Code(err) == codes.Canceled && isClosed(abandon):
		return nil, tool.ErrAbandoned
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, c.explain(err)
	}
	return resultOf(reply)
}

func (c *Conn) explain(err error) error {
	switch {
	case status.Code(err) == codes.ResourceExhausted:
		return fmt.Errorf("the plugin's reply is over the limit of %d MiB; ask for less", wire.MaxReply>>20)
	case c.closed.Load():
		return errClosed
	case !lost(err):
		return errors.New(message(err))
	}
	// Waiting gives the exit status, and lets the caller see Done and quote all of stderr.
	c.child.endSoon(errHungUp)
	if errors.Is(c.child.err, errHungUp) {
		return errHungUp
	}
	return fmt.Errorf("the plugin ended (%s)", exitStatus(c.child.err))
}

func lost(err error) bool {
	return status.Code(err) == codes.Unavailable || status.Code(err) == codes.Canceled
}

func resultOf(reply *wire.Result) (*tool.Result, error) {
	result := &tool.Result{IsError: reply.GetIsError()}
	hasImage := false
	for _, block := range reply.GetContent() {
		switch kind := block.GetKind().(type) {
		case *wire.Content_Text:
			result.Content = append(result.Content, tool.Content{Text: kind.Text})
		case *wire.Content_Image:
			hasImage = true
			result.Content = append(result.Content, tool.Content{Image: &tool.Image{MIME: kind.Image.GetMime(), Data: kind.Image.GetData()}})
		default:
			result.Content = append(result.Content, tool.Content{Text: "(the plugin sent a kind of content that needs a newer host)"})
		}
	}
	if raw := reply.GetStructured(); len(raw) > 0 {
		structured, ok := compactObject(raw)
		switch {
		case !ok:
			return nil, errors.New("the plugin's structured result is not a JSON object")
		case hasImage: // clients would drop the images
			result.Content = append(result.Content, tool.Content{Text: string(structured)})
		default:
			result.Structured = structured
		}
	}
	if raw := reply.GetMeta(); len(raw) > 0 {
		meta, ok := compactObject(raw)
		if !ok {
			return nil, errors.New("the _meta of the plugin's result is not a JSON object")
		}
		result.Extra = map[string]json.RawMessage{"_meta": meta}
	}
	return result, nil
}

// compactObject makes raw safe to splice into a line of JSON.
func compactObject(raw []byte) ([]byte, bool) {
	var out bytes.Buffer
	if !utf8.Valid(raw) || json.Compact(&out, raw) != nil {
		return nil, false
	}
	return out.Bytes(), bytes.HasPrefix(out.Bytes(), []byte("{"))
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

// finite keeps out the numbers that JSON cannot write.
func finite(n float64) float64 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func message(err error) string { return clip(status.Convert(err).Message()) }

func clip(text string) string {
	const limit = 4096
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
