package sdk

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/deskhost/deskhost/sdk/wire"
)

// ErrNoHost is the error of a [Call] that no host is there to run.
var ErrNoHost = errors.New("this plugin calls other tools, which needs a host that runs it by path and is new enough for sdk.Call")

var errCallOver = errors.New("the call that this one belongs to is over")

// Call runs another tool for the caller of the handler that was given ctx: in its session, on its
// desktop and with its rights. The tool is named as a client would, such as "click" or
// "action::click". Arguments are nil, JSON in a string, or a value to marshal.
//
// If the tool fails, the error has its text and the result is returned too. The result's Structured
// is nil or a json.RawMessage; see [Result.Decode]. The call is cancelled when ctx ends or the
// handler returns. Several may run at once.
func Call(ctx context.Context, tool string, arguments any) (Result, error) {
	c, _ := ctx.Value(callKey{}).(call)
	if c.host == nil {
		return Result{}, ErrNoHost
	}
	request := &wire.NestedCall{Tool: validText(tool)}
	switch arguments := arguments.(type) {
	case nil:
	case string:
		request.Arguments = []byte(arguments)
	default:
		var err error
		if request.Arguments, err = marshal(arguments); err != nil {
			return Result{}, fmt.Errorf("the arguments for %.64q cannot be written as JSON: %w", tool, err)
		}
	}
	if size := len(request.Tool) + len(request.Arguments); size > wire.MaxRequest {
		return Result{}, fmt.Errorf("the arguments for %.64q take %d bytes and the limit is %d MiB; send less at a time", tool, size, wire.MaxRequest>>20)
	}
	answer, err := c.host.call(ctx, request)
	if err != nil {
		return Result{}, err
	}
	result := decodeResult(answer)
	if result.IsError {
		return result, errors.New(result.Text)
	}
	return result, nil
}

// hostLink is the plugin's end of one call's stream.
type hostLink struct {
	stream wire.Plugin_CallServer
	gone   <-chan struct{} // closed when the call is cancelled or over

	sending  sync.Mutex // gRPC allows one writer at a time
	finished bool       // the result has been sent

	mu      sync.Mutex
	slots   chan struct{} // holds a token for each nested call under way; made by the first
	lastID  uint64
	waiting map[uint64]chan<- *wire.Result
}

func (l *hostLink) send(reply *wire.CallReply) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if l.finished {
		return errCallOver
	}
	l.finished = reply.GetResult() != nil
	return l.stream.Send(reply)
}

// receive hands out answers. It returns at the half-close, or when the stream is over.
func (l *hostLink) receive() {
	for {
		message, err := l.stream.Recv()
		if err != nil {
			return
		}
		if waiter := l.forget(message.GetAnswer().GetId()); waiter != nil {
			waiter <- message.GetAnswer().GetResult()
		}
	}
}

func (l *hostLink) call(ctx context.Context, request *wire.NestedCall) (*wire.Result, error) {
	answer := make(chan *wire.Result, 1)
	request.Id = l.expect(answer)
	defer l.forget(request.Id)
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := l.send(&wire.CallReply{Kind: &wire.CallReply_Call{Call: request}}); err != nil {
		return nil, err
	}
	select {
	case result := <-answer:
		return result, nil
	case <-ctx.Done():
	case <-l.gone: // ctx may have been cut loose from the handler's
	}
	_ = l.send(&wire.CallReply{Kind: &wire.CallReply_Cancel{Cancel: request.Id}})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, context.Canceled
}

func (l *hostLink) expect(answer chan<- *wire.Result) (id uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.slots == nil {
		l.slots, l.waiting = make(chan struct{}, wire.MaxNested), map[uint64]chan<- *wire.Result{}
	}
	l.lastID++
	l.waiting[l.lastID] = answer
	return l.lastID
}

func (l *hostLink) forget(id uint64) chan<- *wire.Result {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.waiting, id)
	return l.waiting[id]
}
