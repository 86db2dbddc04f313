package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	// stopGrace is how long a cancelled call may go on before its instance is replaced.
	stopGrace = 2 * time.Second
	// deathNotice is how long a broken call waits to learn that its process has died, and how.
	deathNotice = 500 * time.Millisecond
)

type outcome struct {
	result *tool.Result
	err    error
}

// Call runs a tool, once. When ctx ends it returns the cause at once, and sees to it in
// the background that the work really stops; call.Progress may be called until then.
func (s *Slot) Call(ctx context.Context, call tool.Call) (*tool.Result, error) {
	in, leave, err := s.borrow(ctx, &call)
	if err != nil {
		return nil, err
	}
	abandon, finished := make(chan struct{}), make(chan outcome, 1)
	go func() {
		result, err := in.conn.Call(ctx, abandon, call)
		finished <- outcome{result, err}
	}()

	var o outcome
	select {
	case o = <-finished:
		leave()
	case <-ctx.Done():
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			s.enforceStop(in, context.Cause(ctx), abandon, finished, leave)
		}()
		if call.Lingers != nil {
			call.Lingers(stopped)
		}
		return nil, context.Cause(ctx)
	}
	switch {
	case o.err == nil:
		s.answered()
		return o.result, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, s.unanswered(in, o.err)
}

// unanswered says why a call got no answer, and whether it may have taken effect.
func (s *Slot) unanswered(in *instance, cause error) error {
	name := s.plugin.Config.Name
	err := fmt.Errorf("plugin %q gave no answer: %w", name, cause)
	if !s.plugin.transport.remote {
		select {
		case <-in.conn.Done():
			return in.quote(fmt.Errorf("%w: %w", in.death(name), ErrLost))
		case <-time.After(deathNotice):
		}
	} else if !in.lost() {
		s.plugin.fail(err)
	}
	if errors.Is(cause, tool.ErrNotRun) {
		return fmt.Errorf("%w; the call was not run, so it is safe to repeat", err)
	}
	return fmt.Errorf("%w; whether the call took effect is unknown, and it was not repeated", err)
}

// borrow returns an instance that will not be retired under the caller.
func (s *Slot) borrow(ctx context.Context, call *tool.Call) (_ *instance, leave func(), err error) {
	for first := true; ctx.Err() == nil; first = false {
		in, err := s.instance(ctx, call)
		if err != nil {
			return nil, nil, err
		}
		if first && in.conn.Exited() { // before this call, which so belongs to the next instance
			select {
			case <-in.conn.Done():
			case <-ctx.Done():
			}
			continue
		}
		if _, leave, err := in.calls.Enter(context.Background()); err == nil {
			return in, leave, nil
		}
	}
	return nil, nil, context.Cause(ctx)
}

// enforceStop replaces an instance that goes on with a cancelled call.
func (s *Slot) enforceStop(in *instance, cause error, abandon chan struct{}, finished <-chan outcome, leave func()) {
	timer := time.AfterFunc(stopGrace, func() { close(abandon) })
	o := <-finished
	timer.Stop()
	leave()
	if !errors.Is(o.err, tool.ErrAbandoned) {
		return
	}
	// Where silence proves nothing, it costs a server its state only when a time-out says that it is stuck.
	timedOut := errors.As(cause, new(TimeoutError))
	if timedOut || s.plugin.transport.confirmsCancel {
		s.plugin.log.Warn("replacing an instance that did not stop a cancelled call", "pid", in.conn.Pid())
		s.retire(in)
	}
}
