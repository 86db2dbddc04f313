package router

import (
	"context"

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
