// Package agent carries out agent tasks: it lets a model call the tools of a session until the task is done.
package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/agent/model"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/hosttools"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	maxTasks    = 100 // of one call
	maxTaskSize = 256 << 10
)

var errNoModel = errors.New(`agent tasks need a model, and this host has none. Add a block to its configuration and restart it:

model "anthropic" {   # or "openai", with base_url for any compatible server
  name    = "the model's name"
  api_key = env("ANTHROPIC_API_KEY")
}`)

type agent struct {
	router   *router.Router
	model    *model.Model
	log      hclog.Logger
	maxSteps int

	background background
	parents    parents
}

// Register adds the tools for agent tasks. Without a model they are not listed, and say what is missing.
func Register(r *router.Router, settings *config.Config, log hclog.Logger) {
	a := &agent{router: r, log: log}
	tools := a.tools()
	if m := settings.Model; m != nil {
		a.model, a.maxSteps = model.New(*m, nil), m.MaxSteps
	} else {
		for i := range tools {
			tools[i].Hidden, tools[i].Schema = true, nil // whatever the arguments are, the answer is the same
			tools[i].Run = func(context.Context, router.HostCall) (*tool.Result, error) { return nil, errNoModel }
		}
	}
	r.Register(tools...)
}

type waitArg struct {
	Wait *bool `json:"wait,omitempty" jsonschema:"false returns a task_id for get_task at once (default true)"`
}

type taskArgs struct {
	Task string `json:"task" jsonschema:"What to do, in words"`
	waitArg
}

type tasksArgs struct {
	Tasks      []string `json:"tasks"`
	Concurrent bool     `json:"concurrent,omitempty" jsonschema:"Run them at once, each on a new desktop that is discarded afterwards"`
	waitArg
}

func (a *agent) tools() []router.HostTool {
	return []router.HostTool{
		hosttools.Declare(router.HostTool{
			Name:        "run_cua_task",
			Description: "Have a model carry out a task on the session's desktop. Returns what it says and a last screenshot.",
		}, func(ctx context.Context, call router.HostCall, in taskArgs) (*tool.Result, error) {
			return a.runTasks(ctx, call, order{Task: &in.Task, Wait: in.Wait})
		}),
		hosttools.Declare(router.HostTool{
			Name:        "run_multi_cua_tasks",
			Description: "Carry out several tasks, in order on the session's desktop. Returns text and a screenshot for each; one failure stops no other.",
		}, func(ctx context.Context, call router.HostCall, in tasksArgs) (*tool.Result, error) {
			return a.runTasks(ctx, call, order{Tasks: in.Tasks, Concurrent: in.Concurrent, Wait: in.Wait})
		}),
		hosttools.Declare(router.HostTool{
			Name:          "get_task",
			Description:   "Show the state and steps of a task started with wait: false, or its result once it has ended.",
			WhileStopping: true, Sessionless: true,
		}, a.getTask),
	}
}

// order is what either tool that starts tasks was asked for.
type order struct {
	Task       *string
	Tasks      []string
	Concurrent bool
	Wait       *bool
}

func (o order) texts() ([]string, error) {
	texts := o.Tasks
	if o.Task != nil {
		texts = []string{*o.Task}
	}
	if len(texts) > maxTasks {
		return nil, fmt.Errorf("%d tasks are more than the limit of %d; send them in several calls", len(texts), maxTasks)
	}
	for i, text := range texts {
		name := "the task"
		if o.Task == nil {
			name = fmt.Sprintf("nothing was started: task %d", i+1)
		}
		if strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("%s is empty; say what to do", name)
		}
		if len(text) > maxTaskSize {
			return nil, fmt.Errorf("%s has %d bytes, and the limit is %d; put long material in a file on the desktop", name, len(text), maxTaskSize)
		}
	}
	return texts, nil
}

func (a *agent) runTasks(ctx context.Context, call router.HostCall, in order) (*tool.Result, error) {
	texts, err := in.texts()
	if err != nil {
		return nil, err
	}
	wait := in.Wait == nil || *in.Wait
	j := newJob(call.Caller, texts, in.Task != nil)
	if !wait {
		ctx = context.WithoutCancel(ctx)
		if err := a.background.add(j); err != nil {
			return nil, err
		}
	}
	run, err := a.begin(ctx, j, in.Concurrent, wait)
	if err != nil {
		a.background.remove(j)
		return nil, err
	}
	if wait {
		defer j.reportTo(call.Progress)()
		run()
		return j.result(), nil
	}
	go func() {
		run()
		a.background.finished(j)
	}()
	return tool.JSON(map[string]string{"task_id": j.id, "session_id": j.caller.Session, "state": running}), nil
}

// begin takes hold of the session, so that what can be refused is refused before a task_id is handed out.
// The caller calls run, which lets go of it.
func (a *agent) begin(ctx context.Context, j *job, concurrent, wait bool) (run func(), err error) {
	w, err := a.router.Begin(ctx, j.caller)
	if err != nil {
		return nil, err
	}
	w.Unattended = !wait
	if concurrent {
		if err := a.parents.add(j, w, a.router.PoolSize(j.caller)); err != nil {
			w.End()
			return nil, err
		}
	}
	return func() {
		defer close(j.done)
		defer j.locked(j.limitImages)
		defer w.End()
		if concurrent {
			defer a.parents.remove(j)
			a.runConcurrently(w, j)
			return
		}
		for _, t := range j.tasks {
			a.run(w, t)
		}
	}, nil
}
