package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/plugin"
)

// handOverTime is how long an agent's running calls may go on once a person asks for the desktop.
const handOverTime = 3 * time.Second

const personHasDesktop = "a person has taken over this desktop from the console"

// ErrTakenOver is the cause with which a take-over cancels the agent's running calls.
var ErrTakenOver error = worded{personHasDesktop + ", which cancelled this call; it may have been done in part", context.Canceled}

// A worded error is of its kind, which decides a call's outcome, but has a text of its own.
type worded struct {
	text string
	kind error
}

func (w worded) Error() string { return w.text }
func (w worded) Unwrap() error { return w.kind }

// control says who drives a desktop: the agent, or a person for a while.
type control struct {
	mu     sync.Mutex
	calls  *drain.Gate   // the agent's calls on the desktop; made anew after each take-over
	person chan struct{} // set while a person has the desktop, and closed when it is handed back
}

func (c *control) taken() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.person != nil
}

// gate returns the gate of the agent's calls. The caller holds the lock.
func (c *control) gate() *drain.Gate {
	if c.calls == nil {
		c.calls = new(drain.Gate)
	}
	return c.calls
}

// AwaitHandBack waits while a person has the desktop, for patience at most, and says so through report.
// A call does this before it takes a worker, which calls that need no desktop may then use meanwhile.
func (s *Session) AwaitHandBack(ctx context.Context, patience time.Duration, report func(string)) error {
	s.control.mu.Lock()
	person := s.control.person
	s.control.mu.Unlock()
	if person == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, worded{"it gave up after " + patience.String(), plugin.TimeoutError{After: patience}})
	defer cancel()
	if err := wait(ctx, person, func() { report("waiting: " + personHasDesktop) }); err != nil {
		return fmt.Errorf("%s, so the call waited and did not run; call again later (%w)", personHasDesktop, err)
	}
	return nil
}

// Drive admits an agent's call to the desktop. While a person has it, the call waits as in AwaitHandBack.
// A take-over waits for leave, so a call that is cancelled leaves only when its plugin has stopped acting.
func (s *Session) Drive(ctx context.Context, patience time.Duration, report func(string)) (_ context.Context, leave func(), err error) {
	c := &s.control
	for {
		c.mu.Lock()
		if c.person == nil {
			defer c.mu.Unlock()
			return c.gate().Enter(ctx)
		}
		c.mu.Unlock()
		if err := s.AwaitHandBack(ctx, patience, report); err != nil {
			return nil, nil, err
		}
	}
}

// TakeOver gives the desktop to a person until handBack is called, and counts as an active task.
// It returns once no call of the agent's is running there, so none can see what the person does.
func (s *Session) TakeOver(ctx context.Context) (handBack func(), err error) {
	s.manager.mu.Lock()
	_, release, err := s.hold(context.Background())
	s.manager.mu.Unlock()
	if err != nil {
		return nil, err
	}
	c := &s.control
	c.mu.Lock()
	if c.person != nil {
		c.mu.Unlock()
		release()
		return nil, errors.New("somebody else has taken over this desktop")
	}
	person, running := make(chan struct{}), c.gate()
	c.person, c.calls = person, nil
	c.mu.Unlock()

	patience, cancel := context.WithTimeout(ctx, handOverTime)
	defer cancel()
	running.Drain(patience, ErrTakenOver)
	return sync.OnceFunc(func() {
		c.mu.Lock()
		c.person = nil
		c.mu.Unlock()
		close(person)
		release()
	}), nil
}
