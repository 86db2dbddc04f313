package mount

import (
	"context"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// awaitTask returns the result of a call that the server has made a task of. Its status becomes the call's progress.
func (c *Conn) awaitTask(ctx context.Context, abandon <-chan struct{}, call tool.Call, task mcpwire.Object) (mcpwire.Object, error) {
	id := task.Get("taskId")
	c.audience.nameTask(ctx, task.Text("taskId"))
	if call.Progress != nil {
		polling, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			c.pollTask(polling, task, call.Progress)
		}()
		defer func() { stop(); <-stopped }()
	}
	defer context.AfterFunc(ctx, func() {
		ctx, cancel := context.WithTimeout(c.life, asidePatience)
		defer cancel()
		_ = c.use(ctx, func(s *session) error {
			_, err := c.ask(ctx, s, mcp.MethodTasksCancel, params{"taskId": id})
			return err
		})
	})()
	call.Method = mcp.MethodTasksResult
	fields, err := c.converse(ctx, abandon, call, params{"taskId": id}, nil)
	return withoutTask(fields), err
}

func (c *Conn) pollTask(ctx context.Context, task mcpwire.Object, report func(tool.Progress)) {
	id, said := task.Get("taskId"), ""
	for step := 1.0; ; {
		if message := task.Text("statusMessage"); message != "" && message != said {
			report(tool.Progress{Progress: step, Message: message})
			said, step = message, step+1
		}
		select {
		case <-time.After(time.Duration(min(max(mcpwire.As[float64](task.Get("pollInterval")), 250), 10_000)) * time.Millisecond):
		case <-ctx.Done():
			return
		}
		err := c.use(ctx, func(s *session) (err error) {
			task, err = c.ask(ctx, s, mcp.MethodTasksGet, params{"taskId": id})
			return err
		})
		if err != nil {
			return // the request for the result will say why
		}
	}
}

// withoutTask takes out the name of the server's task, which no client knows.
func withoutTask(fields mcpwire.Object) mcpwire.Object {
	meta := fields.Child("_meta")
	if meta.Get(mcp.RelatedTaskMetaKey) == nil {
		return fields
	}
	meta.Remove(mcp.RelatedTaskMetaKey)
	fields = slices.Clone(fields)
	if fields.Set("_meta", meta.Raw()); len(meta) == 0 {
		fields.Remove("_meta")
	}
	return fields
}
