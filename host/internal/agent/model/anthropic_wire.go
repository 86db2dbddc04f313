package model

import "encoding/json"

// The parts of Anthropic's Messages API that the host uses.

type messagesRequest struct {
	Model     string          `json:"model"`
	MaxTokens int             `json:"max_tokens"`
	System    []block         `json:"system"`
	Tools     []messagesTool  `json:"tools,omitempty"`
	Messages  []message       `json:"messages"`
	Context   json.RawMessage `json:"context_management,omitempty"`

	betas []string // for the header
}

type messagesTool struct {
	Type        string          `json:"type,omitempty"` // of one of the maker's own
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
	Width       int             `json:"display_width_px,omitempty"`
	Height      int             `json:"display_height_px,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is a piece of a message, in either direction. Its type says which members it has.
type block struct {
	Type         string       `json:"type"`
	CacheControl cacheControl `json:"cache_control,omitzero"`

	// text
	Text string `json:"text,omitempty"`
	// image
	Source imageSource `json:"source,omitzero"`
	// tool_use
	ID    looseString     `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	// tool_use and tool_result
	Toolset string `json:"toolset_name,omitempty"`
	// tool_result
	ToolUseID string  `json:"tool_use_id,omitempty"`
	Content   []block `json:"content,omitempty"`
	IsError   *bool   `json:"is_error,omitempty"`
	// thinking, which needs both even if they are empty
	Thinking  *string `json:"thinking,omitempty"`
	Signature *string `json:"signature,omitempty"`
	// redacted_thinking
	Data string `json:"data,omitempty"`
}

type cacheControl struct {
	Type string `json:"type"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

func textBlock(text string) block { return block{Type: "text", Text: text} }

func imageBlock(p picture) block {
	return block{Type: "image", Source: imageSource{Type: "base64", MediaType: p.mime, Data: p.base64}}
}

func (b block) isThinking() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

type messagesResponse struct {
	Content     []block `json:"content"`
	StopReason  string  `json:"stop_reason"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
	Usage struct {
		Input      tokens `json:"input_tokens"` // without those of the cache
		Output     tokens `json:"output_tokens"`
		CacheRead  tokens `json:"cache_read_input_tokens"`
		CacheWrite tokens `json:"cache_creation_input_tokens"`
	} `json:"usage"`
}
