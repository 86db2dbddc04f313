package router

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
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
	request := Request{Arguments: []byte("{}"), Meta: []byte(`{"` + manifest.GlanceKey + `":true}`)}
	result, _ := r.run(ctx, &call{purpose: forPicture, caller: c, session: s, request: request, progress: newReporter(nil)})
	text, blocks := result.Split()
	if result.IsError || len(blocks) == 0 {
		return nil, errors.New(text)
	}
	return blocks[0].Image, nil
}
