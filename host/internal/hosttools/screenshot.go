package hosttools

import (
	"context"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func screenshot() router.HostTool {
	return Declare(router.HostTool{
		Name:        "screenshot_cua",
		Description: "Take a screenshot of the whole desktop.",
		ReadOnly:    true, InBatch: true,
	}, func(ctx context.Context, call router.HostCall, _ noArguments) (*tool.Result, error) {
		w, err := call.Begin(ctx, call.Caller)
		if err != nil {
			return nil, err
		}
		defer w.End()
		return w.Screenshot(w.Context(), call.Progress), nil
	})
}
