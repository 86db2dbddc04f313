// Package model holds a conversation with a language model, through Anthropic's
// Messages API, or OpenAI's Responses or Chat Completions, within the rules of each.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// Tool is what the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	// Computer has the maker's own computer tool offered in its place, where the model has one. Screen is the size of its pictures.
	Computer bool
	Screen   image.Point
}

// Stop says why a reply ended.
type Stop int

// The ends of a reply.
const (
	Finished    Stop = iota // with its calls, or without any because the model has no more to do
	CutOff                  // at max_tokens, so its last call may be incomplete
	Paused                  // the model means to go on, though it may have called nothing
	Refused                 // by the model or by a filter
	ContextFull             // the conversation fills the model's window
	Unknown                 // for a reason that the host does not know
)

// Usage counts tokens. Input includes those that were read from the cache or written to it.
type Usage struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite}
}

// Reply is one answer of the model.
type Reply struct {
	Text    string
	Calls   []Call
	Stop    Stop
	Refusal string // the reason for Refused or Unknown, if one was given
	Usage   Usage

	// What the API that sent the reply wants back with the history.
	blocks    []block       // Messages
	reasoning chatReasoning // Chat Completions
	items     []any         // Responses
}

// Call is the model's wish to run a tool.
type Call struct {
	Name      string
	Arguments json.RawMessage // an object; empty if Malformed is set
	Malformed error

	id           string
	extraContent opaque // what a server of Chat Completions wants back
	toolset      string // of Messages
	native       bool   // a computer_call of Responses
}

// addCall takes a call as a server sent it, and makes it fit to be sent back: servers
// refuse a history with arguments that are no object, or with a missing or repeated id.
func (r *Reply) addCall(step int, id, name, arguments string) *Call {
	if id == "" || slices.ContainsFunc(r.Calls, func(c Call) bool { return c.id == id }) {
		id = fmt.Sprintf("call_%d_%d", step, len(r.Calls))
	}
	call := Call{Name: name, Arguments: json.RawMessage("{}"), id: id}
	var members map[string]json.RawMessage
	switch arguments = strings.TrimSpace(arguments); {
	case arguments == "" || arguments == "null":
	case json.Unmarshal([]byte(arguments), &members) == nil:
		call.Arguments = json.RawMessage(arguments)
	default:
		call.Malformed = fmt.Errorf("the arguments are not a valid JSON object, so the tool was not run; you sent: %.300s", arguments)
	}
	r.Calls = append(r.Calls, call)
	return &r.Calls[len(r.Calls)-1]
}

// SafeName is the call's name in the characters that both APIs allow. A model can make up any name.
func (c Call) SafeName() string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, c.Name)
	return cmp.Or(name[:min(len(name), 64)], "_")
}

// caption introduces an image that cannot be sent inside the call's result.
func (c Call) caption() string { return "An image from " + c.SafeName() + " (" + c.id + "):" }

// noReply stands for a reply without text or calls, since neither API takes an empty message.
const noReply = "(no reply)"

// mostTokens is as far as the default limit on a reply is raised.
const mostTokens = 32_000

// turn is a reply and our answer to it.
type turn struct {
	reply   *Reply
	results []result // one for each call
	note    string
}

// Conversation is the history of one task. It is for one goroutine.
type Conversation struct {
	// Tools may change between replies.
	Tools []Tool

	system, task                         string
	keepImages, maxTokens, contextTokens int
	growTokens                           bool
	cut                                  bool // the first turns are gone
	turns                                []turn
	// The first settled turns hold no image, so they will never change, and are worth
	// caching. wasSettled is the same for the previous request, which wrote that cache.
	settled, wasSettled int
}

// Add records a reply, with the outcome of each of its calls and any further words to the model.
// A reply without calls needs a note.
func (c *Conversation) Add(reply *Reply, outcomes []*tool.Result, note string) {
	t := turn{reply: reply, note: note}
	for _, outcome := range outcomes {
		t.results = append(t.results, newResult(outcome, c.keepImages))
	}
	c.turns = append(c.turns, t)
	c.trim(reply.Usage.Input)
	if reply.Stop == CutOff && c.growTokens { // thinking counts against the limit
		c.maxTokens = min(4*c.maxTokens, mostTokens)
	}
}

// computer returns the tool that the maker's own stands for, or nil.
func (c *Conversation) computer() *Tool {
	if i := slices.IndexFunc(c.Tools, func(t Tool) bool { return t.Computer }); i >= 0 {
		return &c.Tools[i]
	}
	return nil
}
