package model

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/config"
)

// chatAPI is OpenAI's Chat Completions, which many other servers speak too.
type chatAPI struct {
	config        config.Model
	client        client
	endpoint      endpoint
	usesMaxTokens atomic.Bool // the server knows max_tokens, and not its successor
}

func (a *chatAPI) send(ctx context.Context, c *Conversation) (*Reply, error) {
	usesMaxTokens := a.usesMaxTokens.Load()
	body, err := a.client.post(ctx, a.endpoint, a.request(c, usesMaxTokens))
	if !usesMaxTokens && rejected(err, "max_completion_tokens") {
		// If the older name is refused too, it was the value that was wrong, as the first error says.
		if secondBody, secondErr := a.client.post(ctx, a.endpoint, a.request(c, true)); !rejected(secondErr) {
			body, err = secondBody, secondErr
			a.usesMaxTokens.Store(err == nil)
		}
	}
	if err != nil {
		return nil, err
	}
	return readCompletion(body, len(c.turns))
}

func readCompletion(body []byte, step int) (*Reply, error) {
	var c chatResponse
	if err := decode(body, &c); err != nil {
		return nil, err
	}
	if len(c.Choices) == 0 || c.Choices[0].failed() {
		// Gateways send their upstream's error with status 200.
		return nil, errors.New(errorMessage(body))
	}
	m, u := c.Choices[0].Message, c.Usage
	r := &Reply{
		Text: string(m.Content), Refusal: m.Refusal, reasoning: m.chatReasoning,
		Usage: Usage{
			Input: int64(u.Input), Output: int64(u.Output),
			CacheRead: int64(u.Details.CacheRead), CacheWrite: int64(u.Details.CacheWrite),
		},
	}
	for _, sent := range m.ToolCalls {
		call := r.addCall(step, string(sent.ID), sent.Function.Name, string(sent.Function.Arguments))
		call.extraContent = sent.ExtraContent
	}
	switch reason := c.Choices[0].FinishReason; {
	case reason == "content_filter" || r.Refusal != "":
		r.Stop = Refused
	case reason == "length":
		r.Stop = CutOff
	case reason == "tool_calls":
		r.Stop = Paused
	case !slices.Contains([]string{"", "stop", "end_turn", "eos", "eos_token", "stop_sequence"}, strings.ToLower(reason)): // as compatible servers say it
		r.Stop, r.Refusal = Unknown, reason
	}
	return r, nil
}

// request asks for no caching: servers that have it match a prefix by themselves, and others refuse the settings.
func (a *chatAPI) request(c *Conversation, usesMaxTokens bool) chatRequest {
	req := chatRequest{Model: a.config.Name, Messages: []chatMessage{{Role: "system", Content: c.system}, {Role: "user", Content: c.opening()}}}
	if usesMaxTokens {
		req.MaxTokens = c.maxTokens
	} else {
		req.MaxCompletionTokens = c.maxTokens
	}
	for _, t := range c.Tools {
		req.Tools = append(req.Tools, chatTool{"function", chatFunction{t.Name, t.Description, t.Schema}})
	}
	for _, t := range c.turns {
		req.Messages = append(req.Messages, assistantMessage(t.reply))
		req.Messages = append(req.Messages, answerMessages(t)...)
	}
	return req
}

func assistantMessage(r *Reply) chatMessage {
	m := chatMessage{Role: "assistant", chatReasoning: r.reasoning}
	if strings.TrimSpace(r.Text) != "" {
		m.Content = r.Text
	} else if len(r.Calls) == 0 {
		m.Content = noReply
	}
	for _, call := range r.Calls {
		m.ToolCalls = append(m.ToolCalls, chatCall{
			ID: looseString(call.id), Type: "function", ExtraContent: call.extraContent,
			Function: chatFunctionCall{call.SafeName(), looseString(call.Arguments)},
		})
	}
	return m
}

// answerMessages sends the images after the last result, as the user's: a tool's message holds only text.
func answerMessages(t turn) (messages []chatMessage) {
	var images []chatPart
	for i, r := range t.results {
		call, text := t.reply.Calls[i], r.text()
		if r.failed {
			text = "Error: " + text
		}
		messages = append(messages, chatMessage{Role: "tool", Content: text, ToolCallID: call.id})
		for _, p := range r.images {
			images = append(images,
				chatPart{Type: "text", Text: call.caption()},
				chatPart{Type: "image_url", ImageURL: chatImage{p.url()}})
		}
	}
	if len(images) > 0 {
		messages = append(messages, chatMessage{Role: "user", Content: images})
	}
	if t.note != "" {
		messages = append(messages, chatMessage{Role: "user", Content: t.note})
	}
	return messages
}
