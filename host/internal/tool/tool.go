// Package tool is the host's vocabulary for tools: keys, definitions, calls and results.
// Whatever the host does not need to understand stays raw JSON, so it passes through unchanged.
package tool

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// Type says whether a tool observes or changes things.
type Type string

// The two types of plugin and tool.
const (
	DataCollection Type = "data_collection"
	Action         Type = "action"
)

// Types lists the types in the order in which a bare name is looked up.
func Types() []Type { return []Type{DataCollection, Action} }

// Key identifies a tool within a toolset.
type Key struct {
	Type Type
	Name string
}

func (k Key) String() string { return string(k.Type) + "::" + k.Name }

// Origin tells a plugin on whose behalf a call runs.
type Origin struct {
	Owner   string `json:"owner"`
	Session string `json:"session"`
	Agent   string `json:"agent"`
	Process string `json:"process"`
	Root    string `json:"root"`
}

// Progress is one progress report. Total is 0 when it is unknown.
type Progress struct {
	Progress, Total float64
	Message         string
}

// Call is one invocation as a plugin sees it.
type Call struct {
	// Method is empty for a tool. A mounted server takes others too, whose params are in Arguments.
	Method    mcp.MCPMethod
	Name      string          // the plugin's own name for the tool
	Arguments json.RawMessage // an object
	AsTask    bool            // the tool runs only as one of MCP's tasks
	Client    *Client         // nil if the call came by another way than MCP
	Meta      json.RawMessage // the request's _meta without its progress token, or nil
	Origin    Origin
	Progress  func(Progress) // nil when nobody listens; never called after the call has returned
	// Lingers, if set, is called before a cancelled call returns while the plugin may still be at
	// work on it. The channel is closed once the plugin has stopped, or has been given up.
	Lingers func(stopped <-chan struct{})
	// Nested runs another tool for the plugin, as the same caller. It is nil if this call may make none.
	Nested func(ctx context.Context, name string, arguments json.RawMessage) *Result
}

// Conn is a live connection to one tool server.
type Conn interface {
	// Tools returns the server's MCP tool objects, each as the server wrote it.
	Tools(ctx context.Context) ([]json.RawMessage, error)

	// Call runs a tool, once. A tool's own failure is a Result; an error means that no answer came.
	// When ctx ends, Call tells the server to stop and waits for it to answer, until abandon is
	// closed. It returns ErrAbandoned if it stopped waiting, and ctx's error if the server stopped.
	Call(ctx context.Context, abandon <-chan struct{}, call Call) (*Result, error)

	// Done is closed once the connection is lost for good.
	Done() <-chan struct{}

	// Close fails the calls in flight and frees the connection. It returns promptly.
	Close() error
}
