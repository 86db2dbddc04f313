package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// The limits of one owner.
const (
	maxRunning  = 100
	maxKept     = 100
	maxKeptSize = 128 << 20
)

// background holds the jobs that nobody waits for, and the latest of their results.
type background struct {
	mu     sync.Mutex
	owners map[string]*jobs
}

type jobs struct {
	running []*job
	ended   []*job // oldest first
	size    int    // of the ended ones
}

// of returns an owner's jobs. The caller holds the lock.
func (b *background) of(owner string) *jobs {
	if b.owners == nil {
		b.owners = map[string]*jobs{}
	}
	if b.owners[owner] == nil {
		b.owners[owner] = &jobs{}
	}
	return b.owners[owner]
}

func (b *background) add(j *job) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	mine := b.of(j.caller.Owner)
	if len(mine.running) >= maxRunning {
		return fmt.Errorf("you have %d tasks in the background, which is the limit; wait for one, or cancel one with get_task", maxRunning)
	}
	mine.running = append(mine.running, j)
	return nil
}

// remove forgets a job that did not begin.
func (b *background) remove(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.of(j.caller.Owner).leave(j)
}

func (mine *jobs) leave(j *job) {
	mine.running = slices.DeleteFunc(mine.running, func(other *job) bool { return other == j })
}

// finished keeps a job's result, at the cost of the oldest ones.
func (b *background) finished(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	mine := b.of(j.caller.Owner)
	mine.leave(j)
	mine.ended, mine.size = append(mine.ended, j), mine.size+j.size()
	for len(mine.ended) > maxKept || mine.size > maxKeptSize && len(mine.ended) > 1 {
		mine.size -= mine.ended[0].size()
		mine.ended = slices.Delete(mine.ended, 0, 1)
	}
}

func (b *background) find(owner, id string) *job {
	b.mu.Lock()
	defer b.mu.Unlock()
	mine := b.of(owner)
	for _, j := range slices.Concat(mine.running, mine.ended) {
		if j.id == id {
			return j
		}
	}
	return nil
}

// size is the memory that an ended job holds.
func (j *job) size() (n int) {
	for _, t := range j.tasks {
		if n += len(t.summary()); t.image != nil {
			n += len(t.image.Data)
		}
	}
	return n
}

type getTaskArgs struct {
	ID     string `json:"task_id"`
	Cancel bool   `json:"cancel,omitempty" jsonschema:"Stop it first"`
}

func (a *agent) getTask(ctx context.Context, call router.HostCall, in getTaskArgs) (*tool.Result, error) {
	j := a.background.find(call.Caller.Owner, in.ID)
	if j == nil {
		return nil, fmt.Errorf("you have no task %.100q; only your latest %d results are kept, and none over a restart of the host", in.ID, maxKept)
	}
	if in.Cancel {
		j.cancel()
		select {
		case <-j.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	r, state := j.status()
	if in.Cancel && state == cancelled {
		r.IsError = false // this call did what it was asked to
	}
	return r, nil
}

// status is get_task's account of a job, or of one of its tasks.
type status struct {
	ID      string      `json:"task_id,omitempty"`
	Session string      `json:"session_id,omitempty"`
	State   string      `json:"state"`
	Steps   int         `json:"steps"`
	Tokens  model.Usage `json:"tokens"`
	Doing   string      `json:"doing,omitempty"`
	Text    string      `json:"text,omitempty"`
	Image   int         `json:"image,omitempty"` // its place among the result's images, from 1
	Tasks   []status    `json:"tasks,omitempty"`
}

// status holds the images back until the end, so that polling stays cheap.
func (j *job) status() (_ *tool.Result, state string) {
	over := closed(j.done)
	j.mu.Lock()
	defer j.mu.Unlock()
	s := status{ID: j.id, Session: j.caller.Session, State: completed}
	s.Steps, s.Tokens = j.totals()
	switch {
	case !over:
		s.State, s.Doing = running, j.doing
	case j.count(cancelled) > 0:
		s.State = cancelled
	case j.count(failed) > 0:
		s.State = failed
	}
	var images []tool.Content
	for _, t := range j.tasks {
		one := status{State: t.state, Steps: t.steps, Tokens: t.usage, Text: strings.Join(t.said, "\n")}
		if t.state != queued && t.state != running {
			one.Text = t.summary()
		}
		if over && t.image != nil {
			images = append(images, tool.Content{Image: t.image})
			one.Image = len(images)
		}
		s.Tasks = append(s.Tasks, one)
	}
	if j.single {
		s.Text, s.Image, s.Tasks = s.Tasks[0].Text, s.Tasks[0].Image, nil
	}
	r := tool.JSON(s)
	r.Content, r.IsError = append(r.Content, images...), over && j.fruitless()
	return r, s.State
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
