package sdktest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/sdk/wire"
)

// With lets sdk.Call reach the tools of other started plugins, after the plugin's own.
// To stand in for one of the host's, declare a tool of that name in a plugin of the test's.
func With(others ...*Client) Option {
	return Option{func(c *Client) { c.others = append(c.others, others...) }}
}

type depthKey struct{}

// serve runs a nested call, for the same caller. A type before the tool's name is ignored.
func (c *Client) serve(ctx context.Context, call *wire.NestedCall) *wire.Result {
	depth, _ := ctx.Value(depthKey{}).(int)
	if depth == wire.MaxDepth {
		return wire.Failure(fmt.Sprintf("tools have called each other %d deep, which is the limit", wire.MaxDepth))
	}
	for _, other := range append([]*Client{c}, c.others...) {
		at := slices.IndexFunc(other.names, func(name string) bool { return goesBy(name, call.GetTool()) })
		if at < 0 {
			continue
		}
		request := &wire.CallRequest{Tool: other.names[at], Arguments: call.GetArguments(), Caller: c.wireCaller()}
		result, err := wire.InvokeServing(context.WithValue(ctx, depthKey{}, depth+1), nil, other.wire, request, nil, c.serve)
		if err != nil {
			return wire.Failure(strings.ToValidUTF8(err.Error(), ""))
		}
		return result
	}
	return wire.Failure(fmt.Sprintf("unknown tool %q; give the plugin that has it to sdktest.With", call.GetTool()))
}

func goesBy(name, called string) bool {
	typ, found := strings.CutSuffix(called, name)
	return found && slices.Contains([]string{"", "action::", "action__", "data_collection::", "data_collection__"}, typ)
}

func (c *Client) wireCaller() *wire.Caller {
	return &wire.Caller{Session: c.caller.Session, Agent: c.caller.Agent, Process: c.caller.Process, Root: c.caller.Root, Owner: c.caller.Owner}
}
