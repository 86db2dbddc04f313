package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// The limits on the calls that one token has outside any request, as docs/limits.md states them.
const (
	maxDetached      = 64
	maxDetachedBytes = 128 << 20 // of their requests and results
)

var errForgotten = errors.New("the client did not come back for this call")

// detached is a call that outlasts the request that began it: one that waits for a stateless client's input, or a task.
type detached struct {
	cancel    context.CancelCauseFunc
	questions chan *question
	done      chan struct{}
	result    *tool.Result // set before done is closed

	rounds *rounds // one of these two is set
	task   *task
}

// question is what a server wants of the client of a detached call.
type question struct {
	asked, answers mcpwire.Object
	withdrawn      <-chan struct{}
	settled        chan error // takes one value, once the answers are in
}

func newDetached(ctx context.Context) (*detached, context.Context) {
	d := &detached{questions: make(chan *question), done: make(chan struct{})}
	ctx, d.cancel = context.WithCancelCause(ctx)
	return d, ctx
}

func (d *detached) finish(result *tool.Result) {
	d.result = result
	close(d.done)
	d.cancel(nil)
}

func (d *detached) isDone() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

// ask waits until the client has fetched the questions and answered them.
func (d *detached) ask(ctx context.Context, asked mcpwire.Object) (mcpwire.Object, error) {
	q := &question{asked: asked, withdrawn: ctx.Done(), settled: make(chan error, 1)}
	for offer := d.questions; ; offer = nil {
		select {
		case offer <- q:
		case err := <-q.settled:
			return q.answers, err
		case <-d.done:
			return nil, errors.New("the call for which the client could be asked has ended")
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// shelf keeps detached calls for their owners, each under a name that cannot be guessed.
type shelf struct {
	mu     sync.Mutex
	owners map[string][]*shelved // oldest first
}

type shelved struct {
	*detached
	name   string
	size   int
	expiry *time.Timer
}

// put keeps a call for some time, and then cancels it. To make room it forgets the oldest that have ended.
func (s *shelf) put(owner string, d *detached, size int, keep time.Duration) (name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.makeRoom(owner, 1, size) {
		return "", fmt.Errorf("this token has %d calls or %d MiB waiting for input or running as tasks, which is the limit; finish or cancel some", maxDetached, maxDetachedBytes>>20)
	}
	name = rand.Text()
	expiry := time.AfterFunc(keep, func() {
		if s.take(owner, name, func(*detached) bool { return true }) != nil {
			d.cancel(errForgotten)
		}
	})
	if s.owners == nil {
		s.owners = map[string][]*shelved{}
	}
	s.owners[owner] = append(s.owners[owner], &shelved{d, name, size, expiry})
	return name, nil
}

func (s *shelf) makeRoom(owner string, count, size int) bool {
	for {
		kept, total := s.owners[owner], size
		for _, each := range kept {
			total += each.size
		}
		if len(kept)+count <= maxDetached && total <= maxDetachedBytes {
			return true
		}
		i := slices.IndexFunc(kept, (*shelved).isDone)
		if i < 0 {
			return false
		}
		kept[i].expiry.Stop()
		s.owners[owner] = slices.Delete(kept, i, i+1)
	}
}

// grow counts a result that is about to be kept.
func (s *shelf) grow(owner string, d *detached, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.makeRoom(owner, 0, size)
	for _, each := range s.owners[owner] {
		if each.detached == d {
			each.size += size
		}
	}
}

// take removes a call and returns it, if it is there and fits.
func (s *shelf) take(owner, name string, fits func(*detached) bool) *detached {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.owners[owner]
	i := slices.IndexFunc(kept, func(each *shelved) bool { return each.name == name && fits(each.detached) })
	if i < 0 {
		return nil
	}
	found := kept[i]
	found.expiry.Stop()
	s.owners[owner] = slices.Delete(kept, i, i+1)
	return found.detached
}

func (s *shelf) all(owner string) []*shelved {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.owners[owner])
}
