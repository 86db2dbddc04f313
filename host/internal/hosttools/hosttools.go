// Package hosttools holds the host's own tools, which are declared from Go types as a plugin's are.
package hosttools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

type tools struct {
	router   *router.Router
	sessions *session.Manager
}

// Register adds the tools that every host has, in the order in which they are listed.
func Register(r *router.Router, sessions *session.Manager) {
	t := tools{router: r, sessions: sessions}
	r.Register(t.listTools(), runCommands())
	r.Register(t.sessionTools()...)
	r.Register(desktopTools()...)
	r.Register(screenshot(), askPerson(), t.listSecrets())
}

// Handler runs a tool of the host's. An error becomes an error result.
type Handler[In any] func(ctx context.Context, call router.HostCall, in In) (*tool.Result, error)

// Declare gives t its schema and its handler. In and the options mean what they do to sdk.Tool.
// It panics on a mistake in the declaration.
func Declare[In any](t router.HostTool, handler Handler[In], options ...sdk.ToolOption) router.HostTool {
	// The router does all the checking, so it gets the schema that refuses unknown arguments, not the one that the sdk lists.
	var schema *jsonschema.Schema
	options = append(options, sdk.Schema(func(s *jsonschema.Schema) { schema = s }))
	sdk.Tool(sdk.New("host", ""), t.Name, t.Description, func(context.Context, In) (any, error) { return nil, nil }, options...)
	var err error
	if t.Schema, err = json.Marshal(schema); err != nil {
		panic(fmt.Sprintf("host tool %s: %v", t.Name, err))
	}
	t.Run = func(ctx context.Context, call router.HostCall) (*tool.Result, error) {
		var in In
		if err := json.Unmarshal(call.Arguments, &in); err != nil {
			return nil, err
		}
		return handler(ctx, call, in)
	}
	return t
}

// noArguments is the arguments of a tool that takes only session_id.
type noArguments struct{}

// toolsetArgs pick a toolset other than the caller's own.
type toolsetArgs struct {
	Agent   string `json:"agent_name,omitempty"`
	Process string `json:"process_name,omitempty"`
	Root    string `json:"root_name,omitempty"`
}

func (a toolsetArgs) apply(c router.Caller) router.Caller {
	c.Agent, c.Process, c.Root = cmp.Or(a.Agent, c.Agent), cmp.Or(a.Process, c.Process), cmp.Or(a.Root, c.Root)
	return c
}
