package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

// runConcurrently gives each task a child session, which ends with the task or with the parent.
// It starts no more than the pool has desktops: the rest would only use up
// sessions, and stand in the pool's queue ahead of every other client.
func (a *agent) runConcurrently(parent *router.Work, j *job) {
	ended, active := make(chan struct{}), 0
	awaitOne := func() {
		<-ended
		active--
	}
	for _, t := range j.tasks {
		if active >= a.router.PoolSize(j.caller) {
			awaitOne()
		}
		child := j.caller
		child.Session, child.Implicit = fmt.Sprintf("%.50s/%s/%d", j.caller.Session, j.id, t.number), false
		w, err := a.beginChild(parent, j, child)
		for err != nil && active > 0 { // at sessions.max, the end of a sibling makes room
			awaitOne()
			w, err = a.beginChild(parent, j, child)
		}
		if err != nil {
			t.end(notStarted(err), nil, "")
			continue
		}
		active++
		go func() {
			w.Patient = true
			a.run(w, t)
			a.router.Cleanup(context.Background(), child, "with its task")
			w.End()
			ended <- struct{}{}
		}()
	}
	for active > 0 {
		awaitOne()
	}
}

func (a *agent) beginChild(parent *router.Work, j *job, child router.Caller) (*router.Work, error) {
	ctx, release := j.within(parent.Context())
	defer release()
	if err := a.interrupted(ctx); err != nil {
		return nil, err
	}
	return a.router.Begin(parent.Context(), child)
}

// parents are the sessions whose concurrent tasks are under way. Each keeps its own desktop until they end.
type parents struct {
	mu    sync.Mutex
	holds map[*job]*router.Work
}

// add refuses a job whose tasks would wait for ever, because every desktop belongs to a session that waits too.
func (p *parents) add(j *job, w *router.Work, desktops int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holds == nil {
		p.holds = map[*job]*router.Work{}
	}
	p.holds[j] = w
	kept := map[session.ID]bool{}
	for j, w := range p.holds {
		if w.HasDesktop() {
			kept[session.ID{Owner: j.caller.Owner, Name: j.caller.Session}] = true
		}
	}
	if len(kept) < desktops || len(j.tasks) == 0 {
		return nil
	}
	delete(p.holds, j)
	return errors.New("concurrent tasks need desktops of their own, and this session holds the last one that could become free; " +
		"run them without concurrent, end the session first with cleanup_session, or raise desktop.max")
}

func (p *parents) remove(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.holds, j)
}
