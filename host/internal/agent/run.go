package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// lastLook bounds the wait for the last screenshot, as when a person has taken the desktop over.
const lastLook = time.Minute

// run is one task while it runs.
type run struct {
	*agent
	work *router.Work
	task *task

	seen   *tool.Image // the latest picture of the desktop
	seenAt int         // after this many steps
	screen image.Point // the size of its pictures, if one could be taken at the start
	unfit  map[string]bool
}

// run carries a task out in the work's session, and records its end.
func (a *agent) run(w *router.Work, t *task) {
	ctx, release := t.job.within(w.Context())
	defer release()
	r := &run{agent: a, work: w, task: t, unfit: map[string]bool{}}
	began := time.Now()
	w.Note(ctx, router.TaskGiven, t.text)
	if err := r.prepare(ctx); err != nil {
		t.end(notStarted(err), nil, "")
	} else {
		t.job.locked(func() { t.state = running })
		err = r.converse(ctx)
		picture, remark := r.lastScreenshot()
		t.end(err, picture, remark)
	}
	// The reason stays out of the log: a server's or a model's words may quote the task.
	a.log.Info("task ended", "task", t.job.id, "number", t.number, "session", t.job.caller.Session, "owner", t.job.caller.Owner, "state", t.state,
		"steps", t.steps, "input_tokens", t.usage.Input, "output_tokens", t.usage.Output, "duration", time.Since(began).Round(time.Millisecond))
}

func notStarted(err error) error { return fmt.Errorf("the task was not started: %w", err) }

// interrupted says why no further step may begin.
func (a *agent) interrupted(ctx context.Context) error {
	if ctx.Err() == nil && closed(a.router.Stopping()) {
		return session.ErrShuttingDown
	}
	return context.Cause(ctx)
}

func onDesktop(t plugin.Tool) bool { return t.Plugin.Config.Scope == config.ScopeDesktop }

// prepare takes the desktop before the model is asked, so that a task which cannot have one costs no tokens.
func (r *run) prepare(ctx context.Context) error {
	if err := r.interrupted(ctx); err != nil {
		return err
	}
	tools, err := r.work.Tools()
	if err != nil || !r.work.Patient && !slices.ContainsFunc(tools, onDesktop) {
		return err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-r.router.Stopping():
			stop()
		case <-waiting.Done():
		}
	}()
	if err = r.work.TakeDesktop(waiting, r.task.tell); err == nil {
		r.seen, _ = r.screenshot(waiting) // also a fallback for the last one
	}
	if r.seen != nil {
		size, _, _ := image.DecodeConfig(bytes.NewReader(r.seen.Data))
		r.screen = image.Pt(size.Width, size.Height)
	}
	return cmp.Or(r.interrupted(ctx), err)
}

func (r *run) screenshot(ctx context.Context) (*tool.Image, error) {
	result := r.work.Screenshot(ctx, func(p tool.Progress) { r.task.tell(p.Message) })
	if picture := lastImage(result); picture != nil {
		return picture, nil
	}
	text, _ := result.Split()
	return nil, errors.New(text)
}

func lastImage(result *tool.Result) *tool.Image {
	for _, block := range slices.Backward(result.Content) {
		if picture := block.Plain().Image; picture != nil {
			return picture
		}
	}
	return nil
}

// lastScreenshot falls back on an earlier picture when the desktop is gone, and then says so.
func (r *run) lastScreenshot() (_ *tool.Image, remark string) {
	ctx, cancel := context.WithTimeoutCause(r.work.Context(), lastLook, fmt.Errorf("the desktop was not free for %s", lastLook))
	defer cancel()
	picture, err := r.screenshot(ctx)
	switch {
	case err == nil:
		return picture, ""
	case r.seen == nil:
		return nil, "There is no last screenshot: " + err.Error()
	case r.seenAt == 0:
		return r.seen, "The screenshot is from before the first step, as no later one could be taken: " + err.Error()
	}
	return r.seen, fmt.Sprintf("The screenshot is from step %d, as no later one could be taken: %v", r.seenAt, err)
}
