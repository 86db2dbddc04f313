package wire

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
)

// Serve runs a nested call. It is called on a goroutine of its own, and returns soon after ctx ends.
type Serve func(ctx context.Context, call *NestedCall) *Result

// nestedCalls is the host's side of the nested calls on one stream.
// Only closeSend is called from another goroutine than the stream's reader.
type nestedCalls struct {
	stream  Plugin_CallClient
	serve   Serve
	slots   chan struct{} // holds a token for each running call; made by the first
	running sync.WaitGroup
	cancels sync.Map // from the id of a running call to its *context.CancelFunc

	sending sync.Mutex // gRPC allows one writer at a time
	closed  bool
}

// start blocks while MaxNested calls run, which holds up only a plugin that does not keep to that limit.
func (n *nestedCalls) start(ctx context.Context, call *NestedCall) {
	if n.slots == nil {
		n.slots = make(chan struct{}, MaxNested)
	}
	n.slots <- struct{}{}
	ctx, cancel := context.WithCancel(ctx)
	n.cancel(call.GetId()) // a call whose id is used again could otherwise never be cancelled
	n.cancels.Store(call.GetId(), &cancel)
	n.running.Go(func() {
		defer func() { <-n.slots }()
		defer n.cancels.CompareAndDelete(call.GetId(), &cancel)
		defer cancel()
		n.answer(call, n.serve(ctx, call))
	})
}

func (n *nestedCalls) answer(call *NestedCall, result *Result) {
	message := &CallRequest{Answer: &Answer{Id: call.GetId(), Result: result}}
	if size := proto.Size(message); size > MaxRequest {
		message.Answer.Result = Failure(fmt.Sprintf("the tool ran, but its result takes %d bytes and a plugin accepts %d MiB; ask for less", size, MaxRequest>>20))
	}
	n.sending.Lock()
	defer n.sending.Unlock()
	if !n.closed {
		_ = n.stream.Send(message) // the reader learns why a stream has broken
	}
}

func (n *nestedCalls) cancel(id uint64) {
	if cancel, ok := n.cancels.Load(id); ok {
		(*cancel.(*context.CancelFunc))()
	}
}

func (n *nestedCalls) closeSend() {
	n.sending.Lock()
	defer n.sending.Unlock()
	n.closed = true
	_ = n.stream.CloseSend()
}

func (n *nestedCalls) end() {
	for id := range n.cancels.Range {
		n.cancel(id.(uint64))
	}
	n.running.Wait()
}

// Failure returns an error result. The text must be valid UTF-8.
func Failure(text string) *Result {
	return &Result{Content: []*Content{{Kind: &Content_Text{Text: text}}}, IsError: true}
}
