package gateway

// The tasks of revision 2025-11-25 are the host's own: each is an ordinary call that runs apart from its request.
// So any tool can be one, and it holds its session, waits for approval and is recorded as any other.

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	usualTaskLife   = time.Hour
	longestTaskLife = 24 * time.Hour
	pollInterval    = 500 * time.Millisecond
)

type task struct {
	client *client

	mu     sync.Mutex
	status taskStatus
	asking int
}

type taskStatus struct {
	ID      string         `json:"taskId"`
	Status  mcp.TaskStatus `json:"status"`
	Message string         `json:"statusMessage,omitempty"`
	Created time.Time      `json:"createdAt"`
	Updated time.Time      `json:"lastUpdatedAt"`
	TTL     int64          `json:"ttl"`
	Poll    int64          `json:"pollInterval"`
}

// update changes a task unless it has ended, and reports whether it did.
func (t *task) update(change func(*taskStatus)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.status.Status
	if before.IsTerminal() {
		return false
	}
	change(&t.status)
	if t.status.Updated = time.Now().UTC(); t.status.Status != before {
		t.client.send(nil, notification(mcp.MethodNotificationTasksStatus, mcpwire.Split(mcpwire.Encode(t.status))), true)
	}
	return true
}

func (t *task) describe() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return mcpwire.Encode(t.status)
}

func (t *task) countQuestion(step int) {
	t.update(func(s *taskStatus) {
		if t.asking += step; t.asking > 0 {
			s.Status = mcp.TaskStatusInputRequired
		} else {
			s.Status = mcp.TaskStatusWorking
		}
	})
}

func (g *Gateway) startTask(c *client, caller router.Caller, m *message, request router.Request) *reply {
	life := usualTaskLife
	if ttl := mcpwire.As[float64](m.params.Child("task").Get("ttl")); ttl > 0 {
		life = time.Duration(min(ttl, float64(longestTaskLife.Milliseconds()))) * time.Millisecond
	}
	now := time.Now().UTC()
	t := &task{client: c, status: taskStatus{Status: mcp.TaskStatusWorking, Created: now, Updated: now, TTL: life.Milliseconds(), Poll: pollInterval.Milliseconds()}}
	d, running := newDetached(c.connected)
	d.task = t
	id, err := g.shelf.put(caller.Owner, d, len(m.raw), life)
	if err != nil {
		d.cancel(err)
		return refuse(m.id, mcp.INTERNAL_ERROR, "%v", err)
	}
	t.update(func(s *taskStatus) { s.ID = id })
	created := result(m.id, mcpwire.Object{{Name: "task", Value: t.describe()}})

	caller.Client = c.peer(nil)
	caller.Client.Ask = func(ctx context.Context, questions mcpwire.Object) (mcpwire.Object, error) {
		t.countQuestion(1)
		defer t.countQuestion(-1)
		return d.ask(ctx, questions)
	}
	token := slices.Clone(m.meta.Get(mcpwire.ProgressToken))
	request.Progress = func(p tool.Progress) {
		if t.update(func(s *taskStatus) { s.Message = p.Message }) && mcpwire.IsID(token) {
			reportProgress(func(f *mcpwire.Frame) { c.send(nil, f, true) }, token, p)
		}
	}
	c.tasks.Go(func() {
		outcome := g.router.Call(running, caller, request)
		g.shelf.grow(caller.Owner, d, g.render(m, "", outcome).Size())
		t.update(func(s *taskStatus) {
			if s.Status, s.Message = mcp.TaskStatusCompleted, ""; outcome.IsError {
				s.Status = mcp.TaskStatusFailed
			}
		})
		d.finish(outcome)
	})
	return created
}

// serveTasks answers tasks/list, tasks/get, tasks/cancel and tasks/result. A client sees only the tasks that it began.
func (g *Gateway) serveTasks(ctx context.Context, c *client, owner string, m *message, out *outbox) *reply {
	own := slices.DeleteFunc(g.shelf.all(owner), func(each *shelved) bool { return each.task == nil || each.task.client != c })
	if m.method == mcp.MethodTasksList {
		listed := []json.RawMessage{}
		for _, each := range own {
			listed = append(listed, each.task.describe())
		}
		return result(m.id, mcpwire.Object{{Name: "tasks", Value: mcpwire.Encode(listed)}})
	}
	i := slices.IndexFunc(own, func(each *shelved) bool { return each.name == m.params.Text("taskId") })
	if i < 0 {
		return refuse(m.id, mcp.INVALID_PARAMS, "there is no such task, or it has expired")
	}
	switch d := own[i]; m.method {
	case mcp.MethodTasksResult:
		return g.awaitTask(ctx, d, m, out)
	case mcp.MethodTasksCancel:
		if !d.task.update(func(s *taskStatus) { s.Status, s.Message = mcp.TaskStatusCancelled, "" }) {
			return refuse(m.id, mcp.INVALID_PARAMS, "the task has ended already")
		}
		d.cancel(errCancelled)
	}
	return result(m.id, mcpwire.Split(own[i].task.describe()))
}

// awaitTask puts the task's questions to the client until there is a result.
func (g *Gateway) awaitTask(ctx context.Context, d *shelved, m *message, out *outbox) *reply {
	related := func(meta json.RawMessage) json.RawMessage {
		members := mcpwire.Split(meta)
		members.Set(mcp.RelatedTaskMetaKey, mcpwire.Encode(map[string]string{"taskId": d.name}))
		return members.Raw()
	}
	for c := d.task.client; ; {
		select {
		case q := <-d.questions:
			var marked mcpwire.Object
			for _, asked := range q.asked {
				question := mcpwire.Split(asked.Value)
				params := question.Child("params")
				params.Set("_meta", related(params.Get("_meta")))
				question.Set("params", params.Raw())
				marked.Set(asked.Name, question.Raw())
			}
			asking, stop := context.WithCancel(c.connected)
			go func() {
				select {
				case <-q.withdrawn:
				case <-d.done:
				}
				stop()
			}()
			go func() {
				var err error
				q.answers, err = c.ask(asking, out, marked)
				q.settled <- err
			}()
		case <-d.done:
			outcome := *d.result
			outcome.Extra = map[string]json.RawMessage{}
			maps.Copy(outcome.Extra, d.result.Extra)
			outcome.Extra["_meta"] = related(outcome.Extra["_meta"])
			return g.toolReply(m, c.spoken(), &outcome)
		case <-ctx.Done():
			return refuse(m.id, mcp.INTERNAL_ERROR, "%v", errors.Join(errors.New("the task goes on"), context.Cause(ctx)))
		}
	}
}
