package wire

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"
)

// Invoke is the host's side of Call. When ctx ends it asks the plugin to stop,
// and goes on waiting for the result until abandon is closed too.
// It calls progress, which may be nil, on the caller's goroutine.
func Invoke(ctx context.Context, abandon <-chan struct{}, client PluginClient, request *CallRequest, progress func(*Progress)) (*Result, error) {
	return InvokeServing(ctx, abandon, client, request, progress, nil)
}

// InvokeServing is Invoke for a host that runs the plugin's nested calls, unless serve is nil.
// Those that are under way when the call ends are cancelled, and have returned before it does.
func InvokeServing(ctx context.Context, abandon <-chan struct{}, client PluginClient, request *CallRequest, progress func(*Progress), serve Serve) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request.WantsProgress, request.ServesCalls = progress != nil, serve != nil
	if size := proto.Size(request); size > MaxRequest {
		return nil, fmt.Errorf("the arguments take %d bytes and a plugin accepts %d MiB; send less at a time", size, MaxRequest>>20)
	}

	streamCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	// Apart from the half-close below, which blocks when the plugin has stopped reading.
	defer context.AfterFunc(ctx, func() {
		select {
		case <-abandon:
			cancel()
		case <-streamCtx.Done():
		}
	})()

	stream, err := client.Call(streamCtx)
	if err != nil {
		return nil, err
	}
	// After io.EOF, Recv has the reason.
	if err := stream.Send(request); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	nested := &nestedCalls{stream: stream, serve: serve}
	defer func() {
		cancel() // first, or an answer that the plugin does not read would block
		nested.end()
	}()
	defer context.AfterFunc(ctx, nested.closeSend)()

	for {
		reply, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errors.New("the plugin ended the call without a result")
		case err != nil:
			return nil, err
		case reply.GetResult() != nil:
			return reply.GetResult(), nil
		case reply.GetProgress() != nil && progress != nil:
			progress(reply.GetProgress())
		case reply.GetCall() != nil && serve != nil:
			nested.start(ctx, reply.GetCall())
		case reply.GetCancel() != 0:
			nested.cancel(reply.GetCancel())
		}
	}
}
