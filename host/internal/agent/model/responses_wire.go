package model

import "encoding/json"

// The parts of OpenAI's Responses API that the host uses.

type responsesRequest struct {
	Model           string          `json:"model"`
	Instructions    string          `json:"instructions"`
	MaxOutputTokens int             `json:"max_output_tokens"`
	Store           bool            `json:"store"`
	Tools           []responsesTool `json:"tools,omitempty"`
	Input           []any           `json:"input"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Strict      *bool           `json:"strict,omitempty"` // which would make every argument required
}

type inputMessage struct {
	Type    string `json:"type"`
	Role    string `json:"role"`
	Content string `json:"content"`
}

func userText(text string) inputMessage { return inputMessage{"message", "user", text} }

type inputPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

type functionCall struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type callOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"`
}

// outputItem is a piece of a response. Its type says which members it has.
type outputItem struct {
	Type, ID string
	// reasoning
	EncryptedContent string `json:"encrypted_content"`
	// message
	Phase   string
	Content []struct{ Text, Refusal string }
	// function_call and computer_call
	CallID       string `json:"call_id"`
	Name         string
	Arguments    looseString
	Action       json.RawMessage
	Actions      []json.RawMessage
	SafetyChecks []struct{ Code, Message string } `json:"pending_safety_checks"`
}

type responsesResponse struct {
	Status     string
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Output     []json.RawMessage
	Usage      struct {
		Input   tokens `json:"input_tokens"`
		Output  tokens `json:"output_tokens"`
		Details struct {
			CacheRead  tokens `json:"cached_tokens"`
			CacheWrite tokens `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	}
}
