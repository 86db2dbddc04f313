package sdk

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/deskhost/deskhost/sdk/wire"
)

// Caller says on whose behalf a tool runs. It is empty when no host started the plugin.
type Caller struct {
	Session, Agent, Process, Root string
	// Owner is the name of the token that the session belongs to. Two owners may use the same session name.
	Owner string
}

// CallerOf returns the caller of the tool whose handler was given ctx.
func CallerOf(ctx context.Context) Caller {
	c, _ := ctx.Value(callKey{}).(call)
	return c.caller
}

// Progress reports how far the handler that was given ctx has come. Total is 0
// when it is unknown. It does nothing if nobody listens or the call is over.
func Progress(ctx context.Context, done, total float64, message string) {
	if c, _ := ctx.Value(callKey{}).(call); c.progress != nil {
		select {
		case c.progress <- &wire.Progress{Done: done, Total: total, Message: validText(message)}:
		case <-ctx.Done():
		case <-c.over:
		}
	}
}

type callKey struct{}

type call struct {
	caller   Caller
	progress chan *wire.Progress
	over     chan struct{}
	host     *hostLink // nil unless the host runs nested calls

	requestMeta []byte
	resultMeta  *resultMeta
}

// call runs a tool to its end. It calls report on its own goroutine, so never after it has returned.
func (p *Plugin) call(ctx context.Context, request *wire.CallRequest, host *hostLink, report func(*wire.Progress)) *wire.Result {
	t := p.find(request.GetTool())
	if t == nil {
		return failure(fmt.Errorf("plugin %s has no tool %.64q", p.name, request.GetTool()))
	}
	from := request.GetCaller()
	c := call{
		caller: Caller{Session: from.GetSession(), Agent: from.GetAgent(), Process: from.GetProcess(), Root: from.GetRoot(), Owner: from.GetOwner()},
		host:   host,
		over:   make(chan struct{}),

		requestMeta: request.GetMeta(),
		resultMeta:  new(resultMeta),
	}
	if request.GetWantsProgress() {
		c.progress = make(chan *wire.Progress)
	}

	var result *wire.Result
	go func() {
		defer close(c.over)
		defer func() {
			if result == nil { // a panic, or runtime.Goexit
				result = failure(p.panicked("tool "+t.name, recover()))
				result.Meta, _ = c.resultMeta.encode() // the panic matters more
			}
		}()
		result = t.answer(context.WithValue(ctx, callKey{}, c), request.GetArguments(), c.resultMeta)
	}()
	for {
		select {
		case progress := <-c.progress:
			report(progress)
		case <-c.over:
			return result
		}
	}
}

func (t *tool) answer(ctx context.Context, arguments []byte, meta *resultMeta) *wire.Result {
	var result *wire.Result
	out, err := t.run(ctx, arguments)
	returned := resultOf(out)
	meta.add(returned.Meta)
	if err == nil {
		result, err = returned.encode()
	}
	if err != nil {
		result = failure(err)
	}
	if result.Meta, err = meta.encode(); err != nil {
		return failure(err)
	}
	const envelope = 16
	if size := proto.Size(result); size > wire.MaxReply-envelope {
		return failure(fmt.Errorf("the tool ran, but its result takes %d bytes and the limit is %d MiB; ask for less", size, wire.MaxReply>>20))
	}
	return result
}
