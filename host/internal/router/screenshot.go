package router

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// Screenshot returns a result that holds an image of the session's desktop alone, or an error result.
// The agent must have a tool that shows the screen.
func (w *Work) Screenshot(ctx context.Context, report func(tool.Progress)) *tool.Result {
	result, _ := w.router.run(ctx, &call{
		purpose: forPicture, caller: w.caller, work: w, request: Request{Arguments: []byte("{}")}, progress: newReporter(report),
	})
	if !result.IsError {
		_, result.Content = result.Split()
	}
	return result
}

// Glance returns a picture of the desktop that s has now, if the caller's agent may see it.
// It takes no desktop, and is no activity of the session.
func (r *Router) Glance(ctx context.Context, c Caller, s *session.Session) (*tool.Image, error) {
	c.Process = "(host)" // or the plugin would count the picture as one that the caller has seen
	result, _ := r.run(ctx, &call{
		purpose: forPicture, caller: c, session: s, request: Request{Arguments: []byte("{}")}, progress: newReporter(nil),
	})
	text, blocks := result.Split()
	if result.IsError || len(blocks) == 0 {
		return nil, errors.New(text)
	}
	return blocks[0].Image, nil
}
