package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var errUnbound = errors.New("invalid `signature` in `thinking` block: the block is bound to a different conversation")

var legalProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

type block struct {
	Type      string          `json:"type"`
	Text      *string         `json:"text,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Toolset   string          `json:"toolset_name,omitempty"`
	UseID     string          `json:"tool_use_id,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Content   []block         `json:"content,omitempty"`
	Source    *struct {
		Type, Data string
		MIME       string `json:"media_type"`
	} `json:"source,omitempty"`
	Cache *struct{ Type string } `json:"cache_control,omitempty"`
}

type messagesRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	System    []block
	Tools     []struct {
		Type, Name, Description string
		Schema                  json.RawMessage `json:"input_schema"`
		Width                   int             `json:"display_width_px"`
		Height                  int             `json:"display_height_px"`
	}
	Context  json.RawMessage `json:"context_management"`
	Messages []struct {
		Role    string
		Content []block
	}
}

// prefix is a request up to and including one block.
type prefix struct {
	hash   string
	tokens int
	marked bool
}

func (p prefix) then(v any) prefix {
	text, _ := json.Marshal(v)
	return prefix{hash: fmt.Sprintf("%x", sha256.Sum256(append(text, p.hash...))), tokens: p.tokens + len(text)/4}
}

func (s *Server) readMessages(raw *http.Request, r *Request) (exchange, error) {
	// The version and the key, as the Go SDK and the JavaScript SDK send them.
	accepted := [][3]string{{"2023-06-01", Key, ""}, {"2026-10-21", "", "Bearer " + Key}}
	var in messagesRequest
	switch err := strictly(r.Body, &in); {
	case raw.Method != http.MethodPost || raw.URL.Path != "/v1/messages":
		return nil, fmt.Errorf("there is no %s %s", raw.Method, raw.URL.Path)
	case !slices.Contains(accepted, [3]string{raw.Header.Get("Anthropic-Version"), raw.Header.Get("X-Api-Key"), raw.Header.Get("Authorization")}):
		return nil, errors.New("x-api-key, authorization or anthropic-version is wrong")
	case err != nil:
		return nil, err
	case in.Model != Name || in.MaxTokens < 1 || len(in.Messages)%2 == 0:
		return nil, errors.New("model, max_tokens and a last message of the user's are required")
	}
	betas := raw.Header.Get("Anthropic-Beta")
	if in.Context != nil && !strings.Contains(betas, "context-management-2025-06-27") {
		return nil, errors.New("context_management needs its beta header")
	}
	for _, t := range in.Tools {
		if t.Type != "" {
			beta, isOlder := map[string]string{"computer_20251124": "computer-use-2025-11-24", "computer_20250124": "computer-use-2025-01-24"}[t.Type]
			fits := t.Type == "computer_toolset_20260801" && t.Name == "" && t.Width == 0 || isOlder && t.Name == "computer" && min(t.Width, t.Height) > 0
			if !fits || !strings.Contains(betas, beta) || r.Computer != "" {
				return nil, fmt.Errorf("a tool of type %q is unknown, is there twice, or lacks a member or its beta header", t.Type)
			}
			r.Computer = t.Type
			continue
		}
		var schema struct{ Properties map[string]any }
		if err := cmp.Or(r.addTool(t.Name, t.Schema), json.Unmarshal(t.Schema, &schema)); err != nil {
			return nil, err
		}
		for key := range schema.Properties {
			if !legalProperty.MatchString(key) {
				return nil, fmt.Errorf("property keys should match %s", legalProperty)
			}
		}
	}

	prefixes := []prefix{prefix{}.then(in.Tools)}
	extend := func(b block) {
		marked := b.Cache != nil
		b.Cache = nil
		next := prefixes[len(prefixes)-1].then(b)
		next.marked = marked
		prefixes = append(prefixes, next)
	}
	for _, b := range in.System {
		if _, err := r.readContent(b); err != nil {
			return nil, err
		}
		extend(b)
	}
	var open, used []string
	toolsets := map[string]string{}
	for i, m := range in.Messages {
		if m.Role != []string{"user", "assistant"}[i%2] || len(m.Content) == 0 {
			return nil, fmt.Errorf("messages.%d: roles must alternate, and content must not be empty", i)
		}
		if m.Role == "assistant" {
			r.Step, r.Results, r.Note = r.Step+1, nil, ""
		}
		for j, b := range m.Content {
			var err error
			switch kind := m.Role + " " + b.Type; {
			case kind == "user tool_result":
				if !slices.Contains(open, b.UseID) || b.Toolset != toolsets[b.UseID] {
					err = errors.New("a tool_result has no tool_use of its toolset in the previous message")
				}
				open = slices.DeleteFunc(open, func(id string) bool { return id == b.UseID })
				err = cmp.Or(err, r.readResult(b))
			case m.Role == "user" && len(open) > 0:
				err = errors.New("tool_result blocks must come first")
			case kind == "assistant tool_use":
				if !legalName.MatchString(b.ID) || slices.Contains(used, b.ID) || !legalName.MatchString(b.Name) || !strings.HasPrefix(string(b.Input), "{") {
					err = errors.New("a tool_use needs a unique id, a name and an object as its input")
				}
				open, used, toolsets[b.ID] = append(open, b.ID), append(used, b.ID), b.Toolset
			case kind == "assistant thinking":
				if b.Cache != nil || j == len(m.Content)-1 {
					err = errors.New("a thinking block cannot be cached, nor end a message")
				} else if b.Signature != prefixes[len(prefixes)-1].then(b.Thinking).hash {
					err = errUnbound
				}
			case kind == "assistant text" || m.Role == "user":
				var text string
				if text, err = r.readContent(b); i == 0 {
					r.Task += text
				} else if m.Role == "user" {
					r.Note += text
				}
			default:
				err = fmt.Errorf("unexpected %s block", kind)
			}
			if err != nil {
				return nil, fmt.Errorf("messages.%d.content.%d: %w", i, j, err)
			}
			extend(b)
		}
		if m.Role == "user" && len(open) > 0 {
			return nil, fmt.Errorf("messages.%d: tool_use ids were found without tool_result blocks: %v", i-1, open)
		}
	}
	if len(r.Images) > 100 {
		return nil, errors.New("a request may have 100 images")
	}
	usage, err := s.useCache(prefixes)
	return func(reply Reply) any { return s.message(reply, r.Computer, prefixes[len(prefixes)-1], usage) }, err
}

func (r *Request) readContent(b block) (text string, err error) {
	switch {
	case b.Type == "image" && b.Source != nil && b.Source.Type == "base64":
		return "", r.addImage(b.Source.MIME, b.Source.Data)
	case b.Type != "text" || b.Text == nil || strings.TrimSpace(*b.Text) == "":
		return "", errors.New("content must be an image, or text that is not blank")
	}
	return *b.Text, nil
}

func (r *Request) readResult(b block) error {
	result := Result{Failed: b.IsError}
	for _, inner := range b.Content {
		text, err := r.readContent(inner)
		if err != nil {
			return err
		}
		if b.IsError && inner.Type != "text" {
			return errors.New("a tool_result with is_error may hold only text")
		}
		result.Text += text
	}
	r.Results = append(r.Results, result)
	return nil
}

// useCache writes at each breakpoint, and reads the longest entry within 20 blocks before one.
func (s *Server) useCache(prefixes []prefix) (usage object, err error) {
	var marks []prefix
	read := 0
	for i, p := range prefixes {
		if !p.marked {
			continue
		}
		marks = append(marks, p)
		for _, earlier := range prefixes[max(0, i-19) : i+1] {
			if s.cache[earlier.hash] {
				read = max(read, earlier.tokens)
			}
		}
	}
	if len(marks) > 4 {
		return nil, fmt.Errorf("at most 4 blocks may have cache_control, and %d do", len(marks))
	}
	cached := read
	for _, p := range marks {
		s.cache[p.hash], cached = true, p.tokens
	}
	return object{
		"input_tokens": prefixes[len(prefixes)-1].tokens - cached, "output_tokens": OutputTokens,
		"cache_read_input_tokens": read, "cache_creation_input_tokens": cached - read,
	}, nil
}

func (s *Server) message(reply Reply, computer string, history prefix, usage object) object {
	m := object{"id": s.newID("msg_"), "type": "message", "role": "assistant", "model": Name, "stop_reason": "end_turn", "usage": usage}
	content := []block{}
	if reply.Thinking != "" {
		content = append(content, block{Type: "thinking", Thinking: reply.Thinking, Signature: history.then(reply.Thinking).hash})
	}
	if reply.Text != "" {
		content = append(content, block{Type: "text", Text: &reply.Text})
	}
	for _, call := range reply.Calls {
		input := json.RawMessage(call.Arguments)
		if !json.Valid(input) {
			input, _ = json.Marshal(call.Arguments) // as servers do that put another model behind this API
		}
		use := block{Type: "tool_use", ID: s.newID("toolu_"), Name: call.Name, Input: input}
		if call.Name == Native && strings.Contains(computer, "toolset") {
			var members object
			_ = json.Unmarshal(input, &members)
			use.Name, use.Toolset = fmt.Sprint(members["action"]), "computer"
			delete(members, "action")
			use.Input, _ = json.Marshal(members)
		} else if call.Name == Native {
			use.Name = "computer"
		}
		content, m["stop_reason"] = append(content, use), "tool_use"
	}
	if m["content"] = content; reply.CutOff {
		m["stop_reason"] = "max_tokens"
	} else if reply.Refusal != "" {
		m["stop_reason"], m["stop_details"] = "refusal", object{"type": "refusal", "explanation": reply.Refusal}
	}
	return m
}
