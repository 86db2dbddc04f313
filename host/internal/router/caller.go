// Package router is the only way to a tool: every call, by whichever way it came in,
// goes through the one chain in chain.go.
package router

import (
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// LocalOwner owns the sessions of stdio, of `host call`, and of a host without tokens.
const LocalOwner = config.LocalOwner

// Why a caller has no toolset.
var (
	ErrUnknownAgent   = errors.New("unknown agent")
	ErrForbiddenAgent = errors.New("forbidden agent")
)

// ErrForbiddenDesktop is why Check refuses a desktop that the caller's token may not use.
var ErrForbiddenDesktop = session.ErrForbiddenDesktop

// Caller is who asks, as the front door established it.
type Caller struct {
	Owner  string   // the token's name, or LocalOwner
	Agents []string // the agents that its way in leaves it; nil for all that its token has
	// Operator may watch and take over any desktop from the console, whatever tools the agents have.
	Operator bool
	// Via names the way in, for the record: "command", "ufo" or "replay". It is empty for MCP.
	Via string
	// Address is the client's, with its port, if it came over the network.
	Address string

	// Agent, Process and Root pick the toolset. An empty Agent is the first one allowed.
	Agent, Process, Root string

	// Session serves calls without a session_id; empty for the owner's default one.
	Session string
	// Implicit says that Session was made up for a transport session, and ends with it.
	Implicit bool
	// Desktop is the block that the session's desktop comes from, unless the session chooses one.
	Desktop string

	// Client is the way back to an MCP client, or nil.
	Client *tool.Client `json:"-"`
}

// Request is one call of a tool or, with a Method, a request about resources or prompts whose params are in Arguments.
type Request struct {
	Method    mcp.MCPMethod
	Name      string // a listed name, a key or a bare name
	Arguments json.RawMessage
	Meta      json.RawMessage
	Progress  func(tool.Progress) // may be nil
}
