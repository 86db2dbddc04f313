package hosttools

import (
	"context"
	"slices"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

type listArgs struct {
	Query      string    `json:"query,omitempty" jsonschema:"Words to search for; returns the 10 best tools"`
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
		Description: "List the plugin tools that exist now, including unlisted ones and those added since you connected. Call those with run_commands.",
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
	listed = slices.DeleteFunc(listed, in.leavesOut)
	answer := map[string]any{"tools": listed}
	if words := wordsOf(in.Query); len(words) > 0 {
		found := search(listed, words)
		answer["tools"], answer["matches"] = found[:min(len(found), maxFound)], len(found)
	}
	if warnings := t.router.Warnings(caller); warnings != nil {
		answer["warnings"] = warnings
	}
	return tool.JSON(answer), nil
}
