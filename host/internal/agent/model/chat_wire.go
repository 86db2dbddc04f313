package model

import "encoding/json"

// The parts of OpenAI's Chat Completions that the host uses.

type chatRequest struct {
	Model               string        `json:"model"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitempty"`
	MaxTokens           int           `json:"max_tokens,omitempty"` // its older name
	Tools               []chatTool    `json:"tools,omitempty"`
	Messages            []chatMessage `json:"messages"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatMessage struct {
	Role       string     `json:"role"`
	Content    any        `json:"content,omitempty"` // a string or []chatPart
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	chatReasoning
}

// chatReasoning is no part of OpenAI's API. Servers that send a model's reasoning in these members refuse a history without it.
type chatReasoning struct {
	Reasoning        opaque `json:"reasoning,omitempty"`
	ReasoningContent opaque `json:"reasoning_content,omitempty"`
	ReasoningDetails opaque `json:"reasoning_details,omitempty"`
	ExtraContent     opaque `json:"extra_content,omitempty"`
}

type chatPart struct {
	Type     string    `json:"type"`
	Text     string    `json:"text,omitempty"`
	ImageURL chatImage `json:"image_url,omitzero"`
}

type chatImage struct {
	URL string `json:"url"`
}

type chatCall struct {
	ID           looseString      `json:"id"`
	Type         string           `json:"type"`
	Function     chatFunctionCall `json:"function"`
	ExtraContent opaque           `json:"extra_content,omitempty"` // as in chatReasoning
}

type chatFunctionCall struct {
	Name      string      `json:"name"`
	Arguments looseString `json:"arguments"`
}

type chatResponse struct {
	Choices []chatChoice `json:"choices"`
	Usage   struct {
		Input   tokens `json:"prompt_tokens"`
		Output  tokens `json:"completion_tokens"`
		Details struct {
			CacheRead  tokens `json:"cached_tokens"`
			CacheWrite tokens `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type chatChoice struct {
	FinishReason string `json:"finish_reason"`
	Message      *struct {
		Content   chatText   `json:"content"`
		Refusal   string     `json:"refusal"`
		ToolCalls []chatCall `json:"tool_calls"`
		chatReasoning
	} `json:"message"`
}

func (c chatChoice) failed() bool { return c.Message == nil || c.FinishReason == "error" }

// chatText is a reply's content, which some servers send as a list of parts.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if decode(data, &parts) != nil || parts == nil {
		return (*looseString)(t).UnmarshalJSON(data)
	}
	for _, part := range parts {
		if part.Type == "text" {
			*t += chatText(part.Text)
		}
	}
	return nil
}
