package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// heartbeat is how often a waiting caller hears of a task in which nothing happens.
const heartbeat = 2 * time.Second

// maxImagesSize bounds the screenshots of one result. On stdio one over 10 MiB, as base64, would be lost whole.
const maxImagesSize = 6 << 20

// The states of a task and of a job.
const (
	queued    = "queued"
	running   = "running"
	completed = "completed"
	failed    = "failed"
	cancelled = "cancelled"
)

var errCancelled = errors.New("the task was cancelled by get_task; it may have been done in part")

// job is the tasks of one call.
type job struct {
	id     string
	caller router.Caller
	single bool // from run_cua_task
	tasks  []*task
	done   chan struct{}

	// wanted ends at get_task's cancel. It is apart from the session's hold, which the last screenshot still needs.
	wanted context.Context
	cancel context.CancelFunc

	mu       sync.Mutex // guards the rest, and the tasks' records
	doing    string
	report   func(tool.Progress) // never blocks; nil when nobody waits
	progress float64
}

// task is one agent task, and the record of it so far.
type task struct {
	job    *job
	number int // from 1
	text   string

	state  string
	steps  int
	usage  model.Usage
	said   []string
	err    error
	image  *tool.Image
	remark string // on the image
}

func newJob(caller router.Caller, texts []string, single bool) *job {
	j := &job{id: "task-" + strings.ToLower(rand.Text()[:12]), caller: caller, single: single, done: make(chan struct{}), doing: "starting"}
	j.wanted, j.cancel = context.WithCancel(context.Background())
	for i, text := range texts {
		j.tasks = append(j.tasks, &task{job: j, number: i + 1, text: text, state: queued})
	}
	return j
}

// within returns a context that also ends when the job is cancelled.
func (j *job) within(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if j.wanted.Err() != nil {
		cancel(errCancelled) // AfterFunc would do so only in a moment
	}
	stop := context.AfterFunc(j.wanted, func() { cancel(errCancelled) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// reportTo sends progress at each event and each heartbeat, until stop is called.
func (j *job) reportTo(report func(tool.Progress)) (stop func()) {
	j.report = report
	quit := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		ticker := time.NewTicker(heartbeat)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				j.locked(j.send)
			case <-quit:
				return
			}
		}
	})
	return func() {
		close(quit)
		beating.Wait()
	}
}

func (j *job) locked(do func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	do()
}

// send reports the steps taken, and a little more each time, since MCP wants progress to rise. The caller holds the lock.
func (j *job) send() {
	if j.report != nil {
		steps, _ := j.totals()
		j.progress = max(float64(steps), j.progress+1.0/1024)
		j.report(tool.Progress{Progress: j.progress, Message: j.doing})
	}
}

func (j *job) totals() (steps int, usage model.Usage) {
	for _, t := range j.tasks {
		steps, usage = steps+t.steps, usage.Plus(t.usage)
	}
	return steps, usage
}

// tell says what the task is doing now.
func (t *task) tell(doing string) {
	j := t.job
	if !j.single {
		doing = fmt.Sprintf("task %d of %d: %s", t.number, len(j.tasks), doing)
	}
	j.locked(func() {
		j.doing = doing
		j.send()
	})
}

// end records the outcome.
func (t *task) end(err error, image *tool.Image, remark string) {
	state := failed
	if err == nil {
		state = completed
	} else if errors.Is(err, errCancelled) {
		state = cancelled
	}
	t.job.locked(func() { t.state, t.err, t.image, t.remark, t.text = state, err, image, remark, "" })
	t.tell(state)
}

// limitImages keeps the screenshots of the last tasks, as many as fit. The caller holds the lock.
func (j *job) limitImages() {
	size := 0
	for _, t := range slices.Backward(j.tasks) {
		if t.image == nil {
			continue
		}
		if size += len(t.image.Data); size > maxImagesSize {
			t.image, t.remark = nil, fmt.Sprintf("The screenshot is left out, as those of one call may have %d MiB; send fewer tasks at a time.", maxImagesSize>>20)
		}
	}
}

// summary is the text of an ended task. It starts as that of Cua's server does, which callers may match.
func (t *task) summary() string {
	var parts []string
	if t.err != nil {
		parts = append(parts, "Error during task execution: "+t.err.Error())
	}
	if said := strings.Join(t.said, "\n"); said != "" || t.err == nil {
		parts = append(parts, cmp.Or(said, "Task completed with no text output."))
	}
	if t.remark != "" {
		parts = append(parts, t.remark)
	}
	which, u := "", t.usage
	if !t.job.single {
		which = fmt.Sprintf("task %d of %d %s; ", t.number, len(t.job.tasks), t.state)
	}
	steps := fmt.Sprintf("%d steps", t.steps)
	if t.steps == 1 {
		steps = "1 step"
	}
	parts = append(parts, fmt.Sprintf("[%s%s; %d input tokens, %d of them from the cache; %d output tokens]", which, steps, u.Input, u.CacheRead, u.Output))
	return strings.Join(parts, "\n\n")
}

// count returns how many tasks are in a state.
func (j *job) count(state string) (n int) {
	for _, t := range j.tasks {
		if t.state == state {
			n++
		}
	}
	return n
}

// fruitless makes an ended job's result an error. One with some failures is none,
// as with run_commands, since clients may discard an error's content.
func (j *job) fruitless() bool { return len(j.tasks) > 0 && j.count(completed) == 0 }

// result is the reply to a caller who waited: text and an image for each task.
func (j *job) result() *tool.Result {
	if len(j.tasks) == 0 {
		return tool.Text("There were no tasks to run.")
	}
	r := &tool.Result{IsError: j.fruitless()}
	for _, t := range j.tasks {
		r.Content = append(r.Content, tool.Content{Text: t.summary()})
		if t.image != nil {
			r.Content = append(r.Content, tool.Content{Image: t.image})
		}
	}
	return r
}
