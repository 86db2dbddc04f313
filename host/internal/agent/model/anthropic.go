package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/config"
)

// messagesAPI is Anthropic's Messages API.
type messagesAPI struct {
	config       config.Model
	client       client
	endpoint     endpoint
	argumentName *regexp.Regexp

	computerVersion atomic.Int32 // among computerVersions
	noClearing      atomic.Bool  // the server does not clear old results
}

func newMessagesAPI(settings config.Model, c client) *messagesAPI {
	// Anthropic's base URL has no /v1, but people who know OpenAI's write it.
	base := strings.TrimSuffix(strings.TrimSuffix(settings.BaseURL, "/"), "/v1")
	e := endpoint{cmp.Or(base, "https://api.anthropic.com"), "v1/messages", http.Header{"Anthropic-Version": {"2023-06-01"}}}
	if settings.APIKey != "" {
		e.header.Set("X-Api-Key", settings.APIKey)
	}
	return &messagesAPI{config: settings, client: c, endpoint: e, argumentName: regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)}
}

func (a *messagesAPI) check(t Tool) error {
	var schema struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(t.Schema, &schema)
	for name := range schema.Properties {
		if !a.argumentName.MatchString(name) {
			return fmt.Errorf("the API does not allow an argument named %.80q", name)
		}
	}
	return nil
}

// send finds out what the server and the model do not take, and does without that from then on.
func (a *messagesAPI) send(ctx context.Context, c *Conversation) (*Reply, error) {
	version, clears := int(a.computerVersion.Load()), !a.noClearing.Load()
	for {
		req, to := a.request(c, version, clears), a.endpoint
		if req.betas != nil {
			to.header = to.header.Clone()
			to.header.Set("Anthropic-Beta", strings.Join(req.betas, ","))
		}
		body, err := a.client.post(ctx, to, req)
		switch {
		case err == nil:
			a.computerVersion.Store(int32(version))
			a.noClearing.Store(!clears)
			return readMessage(body, c)
		case c.isBound() && rejected(err, "signature", "thinking"): // as after a change of the tools
			c.forgetThinking(0)
		case req.Context != nil && (rejected(err, "context_management") || rejected(err, "context-management")):
			clears = false
		case c.computer() != nil && version < len(computerVersions) && len(c.turns) == 0 && (rejected(err, "computer") || rejected(err, "tools")):
			version++
		default:
			return nil, err
		}
	}
}

func readMessage(body []byte, c *Conversation) (*Reply, error) {
	var m messagesResponse
	if err := decode(body, &m); err != nil {
		return nil, err
	}
	if m.Content == nil {
		return nil, errors.New("it has no content")
	}
	u := m.Usage
	r := &Reply{Usage: Usage{
		Input: int64(u.Input + u.CacheRead + u.CacheWrite), Output: int64(u.Output),
		CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite),
	}}
	r.addBlocks(c, m.Content)
	switch m.StopReason {
	case "max_tokens":
		r.Stop = CutOff
	case "tool_use", "pause_turn":
		r.Stop = Paused
	case "refusal":
		r.Stop, r.Refusal = Refused, m.StopDetails.Explanation
	case "model_context_window_exceeded":
		r.Stop = ContextFull
	case "", "end_turn", "stop_sequence":
	default:
		r.Stop, r.Refusal = Unknown, m.StopReason
	}
	return r, nil
}

// addBlocks takes the reply's text and calls from its blocks, and keeps those that the API takes back.
func (r *Reply) addBlocks(c *Conversation, blocks []block) {
	var texts []string
	for _, b := range blocks {
		switch b.Type {
		case "text":
			if strings.TrimSpace(b.Text) != "" {
				texts = append(texts, b.Text)
				r.blocks = append(r.blocks, textBlock(b.Text))
			}
		case "tool_use":
			call := r.addCall(len(c.turns), string(b.ID), b.Name, string(b.Input))
			r.blocks = append(r.blocks, block{Type: b.Type, ID: looseString(call.id), Name: call.SafeName(), Input: call.Arguments, Toolset: b.Toolset})
			call.toolset = b.Toolset
			call.toComputer(b.Toolset, c)
		case "thinking":
			r.blocks = append(r.blocks, block{Type: b.Type, Thinking: cmp.Or(b.Thinking, new("")), Signature: cmp.Or(b.Signature, new(""))})
		case "redacted_thinking":
			r.blocks = append(r.blocks, block{Type: b.Type, Data: b.Data})
		}
	}
	r.Text = strings.Join(texts, "\n")
	// A message may not end in thinking, as one that was cut off can.
	for len(r.blocks) > 0 && r.blocks[len(r.blocks)-1].isThinking() {
		r.blocks = r.blocks[:len(r.blocks)-1]
	}
	if len(r.blocks) == 0 {
		r.blocks = []block{textBlock(noReply)}
	}
}

func (a *messagesAPI) request(c *Conversation, computerVersion int, clears bool) messagesRequest {
	req := messagesRequest{
		Model: a.config.Name, MaxTokens: c.maxTokens,
		System:   []block{textBlock(c.system)},
		Messages: []message{{"user", []block{textBlock(c.opening())}}},
	}
	for _, t := range c.Tools {
		if t.Computer {
			req.offerComputer(t, computerVersion)
		} else {
			req.Tools = append(req.Tools, messagesTool{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
		}
	}
	if clears && c.isBound() {
		// Each clearing costs the cache from there on, so the server waits until it frees much.
		req.Context = fmt.Appendf(nil, `{"edits":[{"type":"clear_tool_uses_20250919","trigger":{"type":"input_tokens","value":%d},`+
			`"keep":{"type":"tool_uses","value":%d},"clear_at_least":{"type":"input_tokens","value":%d}}]}`,
			c.contextTokens/2, max(c.keepImages, recentTurns), c.contextTokens/10)
		req.betas = append(req.betas, "context-management-2025-06-27")
	}
	for _, t := range c.turns {
		req.Messages = append(req.Messages, message{"assistant", t.reply.blocks}, message{"user", answerBlocks(t)})
	}
	// A request may have four breakpoints. The system prompt's covers the tools, which come first.
	cacheThrough(req.System)
	for _, turns := range []int{c.wasSettled, c.settled, len(c.turns)} {
		cacheThrough(req.Messages[2*turns].Content)
	}
	return req
}

// cacheThrough asks the server to cache the request up to the end of the blocks.
func cacheThrough(blocks []block) { blocks[len(blocks)-1].CacheControl.Type = "ephemeral" }

// answerBlocks puts the results first, as the API demands. An error may hold only text, so its images
// follow the results, and so do all later ones: the model takes the last for the screen as it is now.
func answerBlocks(t turn) []block {
	var results, after []block
	for i, r := range t.results {
		call := t.reply.Calls[i]
		content := []block{textBlock(r.text())}
		for _, p := range r.images {
			if r.failed || len(after) > 0 {
				after = append(after, textBlock(call.caption()), imageBlock(p))
			} else {
				content = append(content, imageBlock(p))
			}
		}
		results = append(results, block{Type: "tool_result", ToolUseID: call.id, Toolset: call.toolset, Content: content, IsError: new(r.failed)})
	}
	if t.note != "" {
		after = append(after, textBlock(t.note))
	}
	return append(results, after...)
}
