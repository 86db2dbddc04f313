package router

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// HostTool is one of the host's own tools. These have no prefix and use no worker.
// Package hosttools declares them from Go types.
type HostTool struct {
	Name, Description string
	Schema            json.RawMessage // of its arguments, without session_id

	ReadOnly      bool
	Harmless      bool // changes something, but destroys nothing
	Hidden        bool // callable, but not listed
	InBatch       bool // may be a command of run_commands
	WhileStopping bool // still answers during shutdown, which does not wait for it
	Keyed         bool // also answers to a key under each type, as UFO's agents expect
	Batch         bool // its arguments hold those of other calls
	Sessionless   bool // needs no session, so a call of it alone begins no recording

	// Listed, if set, says which callers see it.
	Listed func(Caller) bool
	// Run returns the result, or an error that becomes an error result.
	Run func(ctx context.Context, call HostCall) (*tool.Result, error)
}

// HostCall is a call of one of the host's own tools.
type HostCall struct {
	Caller    Caller          // with the session that the call names
	Arguments json.RawMessage // valid under the tool's schema
	Progress  func(tool.Progress)

	router *Router
	call   *call
}

// Begin is Router.Begin for the length of this call, which shutdown has admitted already.
func (h HostCall) Begin(ctx context.Context, c Caller) (*Work, error) {
	key, err := h.router.key(c)
	if err != nil {
		return nil, err
	}
	return h.router.begin(ctx, c, key)
}

// Touch counts as a use of the caller's session and toolset, but makes no session that nobody asked for.
func (h HostCall) Touch(ctx context.Context, c Caller) error {
	if !h.call.chosen && h.router.sessions.Find(c.SessionID()) == nil {
		h.router.noteFallback(c)
		return nil
	}
	w, err := h.Begin(ctx, c)
	if err == nil {
		w.End()
	}
	return err
}

// Waiting reports, as progress, what the call is waiting for.
func (h HostCall) Waiting(status string) { h.call.progress.waiting(status) }

// AskPerson shows a message in the console, and waits for a person.
func (h HostCall) AskPerson(ctx context.Context, message string, patience time.Duration) (inbox.Answer, error) {
	item := inbox.Item{Kind: inbox.Question, Message: h.router.Scrubber().Replace(message)}
	return h.router.awaitPerson(ctx, h.call, item, patience, "waiting for a person")
}

// Permit is Router.Permit for this call's caller.
func (h HostCall) Permit(wanted manifest.Access) error { return h.router.Permit(h.Caller, wanted) }

// FailedInPart gives the call the outcome of an error, though its result is none.
func (h HostCall) FailedInPart() { h.call.failedPart = true }

type hostTool struct {
	HostTool
	definition *tool.Definition
	rendered   json.RawMessage
	keys       []tool.Key
}

// Register adds tools of the host's own. It is called before the first call is served,
// and panics on a malformed schema, which is a fault in the program.
func (r *Router) Register(tools ...HostTool) {
	for _, t := range tools {
		object := map[string]any{"name": t.Name, "description": t.Description, "inputSchema": t.Schema}
		if t.ReadOnly {
			object["annotations"] = map[string]bool{"readOnlyHint": true}
		} else if t.Harmless {
			object["annotations"] = map[string]bool{"destructiveHint": false}
		}
		raw, _ := json.Marshal(object)
		d, err := tool.DefineOwn(raw)
		if err != nil {
			panic(fmt.Sprintf("host tool %s: %v", t.Name, err))
		}
		added := &hostTool{HostTool: t, definition: d, rendered: d.Render(t.Name)}
		if t.Keyed {
			for _, typ := range tool.Types() {
				added.keys = append(added.keys, tool.Key{Type: typ, Name: t.Name})
			}
		}
		r.hostTools = append(r.hostTools, added)
		for _, name := range added.names() {
			r.hostNames[name] = added
		}
	}
}

func (t *hostTool) isListed(c Caller) bool { return !t.Hidden && (t.Listed == nil || t.Listed(c)) }

func (t *hostTool) names() []string {
	names := []string{t.Name}
	for _, key := range t.keys {
		names = append(names, key.String(), key.Listed())
	}
	return names
}
