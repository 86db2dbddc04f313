package hosttools

import (
	"context"
	"slices"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

type listArgs struct {
	Type       tool.Type `json:"tool_type,omitempty"`
	Namespace  string    `json:"namespace,omitempty"`
	RemoveMeta *bool     `json:"remove_meta,omitempty"`
	toolsetArgs
}

func (in listArgs) leavesOut(t router.ToolInfo) bool {
	otherType := in.Type != "" && t.Type != in.Type
	otherNamespace := in.Namespace != "" && t.Namespace != in.Namespace
	return otherType || otherNamespace
}

func (t tools) listTools() router.HostTool {
	return Declare(router.HostTool{
		Name:        "list_tools",
		Description: "List the plugin tools that exist now, including ones added since you connected. Call those with run_commands.",
		ReadOnly:    true, InBatch: true, Keyed: true, Sessionless: true,
	}, t.list, sdk.Enum("tool_type", tool.Types()...))
}

func (t tools) list(ctx context.Context, call router.HostCall, in listArgs) (*tool.Result, error) {
	caller := in.apply(call.Caller)
	if err := call.Touch(ctx, caller); err != nil {
		return nil, err
	}
	listed, err := t.router.Describe(caller)
	if err != nil {
		return nil, err
	}
	if in.RemoveMeta != nil && !*in.RemoveMeta {
		listed = append(listed, t.router.DescribeKeyed()...)
	}
	return tool.JSON(map[string]any{"tools": slices.DeleteFunc(listed, in.leavesOut)}), nil
}
