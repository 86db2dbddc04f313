package hosttools

import (
	"context"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

type batchArgs struct {
	Commands  []router.Command `json:"commands"`
	EarlyExit *bool            `json:"early_exit,omitempty"`
	toolsetArgs
}

func runCommands() router.HostTool {
	return Declare(router.HostTool{
		Name:        "run_commands",
		Description: "Run several tools in order, in one call. After a failure the rest are skipped, unless early_exit is false.",
		Batch:       true,
	}, runBatch, sdk.Schema(func(s *jsonschema.Schema) {
		s.Properties["commands"].Items.Properties["parameters"] = &jsonschema.Schema{Type: "object"}
	}))
}

func runBatch(ctx context.Context, call router.HostCall, in batchArgs) (*tool.Result, error) {
	if len(in.Commands) > router.MaxCommands {
		return nil, fmt.Errorf("%d commands are more than the limit of %d; send them in several batches", len(in.Commands), router.MaxCommands)
	}
	w, err := call.Begin(ctx, in.apply(call.Caller))
	if err != nil {
		return nil, err
	}
	defer w.End()
	results := w.Batch(w.Context(), in.Commands, in.EarlyExit == nil || *in.EarlyExit, call.Progress)
	reply := tool.JSON(map[string]any{"results": results})
	for _, result := range results {
		reply.Content = append(reply.Content, result.Attachments...)
		if result.Status == router.StatusFailure {
			call.FailedInPart()
		}
	}
	return reply, nil
}
