package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

type responsesRequest struct {
	Model, Instructions string
	MaxOutputTokens     int `json:"max_output_tokens"`
	Store               *bool
	Tools               []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
	Input []inputItem
}

type inputItem struct {
	Type, ID, Role, Status, Name, Arguments string
	CallID                                  string          `json:"call_id"`
	Encrypted                               string          `json:"encrypted_content"`
	Checks                                  json.RawMessage `json:"pending_safety_checks"`
	Content, Summary, Output, Actions       json.RawMessage
}

func (s *Server) readResponses(raw *http.Request, r *Request) (exchange, error) {
	var in responsesRequest
	switch err := strictly(r.Body, &in); {
	case raw.Method != http.MethodPost || raw.URL.Path != "/v1/responses":
		return nil, fmt.Errorf("there is no %s %s", raw.Method, raw.URL.Path)
	case raw.Header.Get("Authorization") != "Bearer "+Key:
		return nil, errors.New("the key is wrong")
	case err != nil:
		return nil, err
	case in.Model != Name || len(in.Input) == 0 || in.MaxOutputTokens < 16 || in.Store == nil || *in.Store:
		return nil, errors.New("model, input, max_output_tokens of 16 or more, and store: false are required")
	}
	for _, t := range in.Tools {
		if t.Type == "computer" && t.Name == "" && r.Computer == "" {
			r.Computer = t.Type
		} else if err := r.addTool(t.Name, t.Parameters); err != nil || t.Type != "function" || t.Strict == nil || *t.Strict {
			return nil, cmp.Or(err, errors.New("a tool must be a function, and a strict one must require all its arguments"))
		}
	}
	open := map[string]string{} // the type of output that each call waits for
	p, read, byModel := prefix{}.then(in.Tools), 0, false
	for i, item := range in.Input {
		wasByModel := byModel
		if byModel = item.Role != "user" && !strings.HasSuffix(item.Type, "_output"); byModel && !wasByModel {
			r.Step, r.Results, r.Note = r.Step+1, nil, ""
		}
		err := s.readItem(r, item, open)
		if thought := s.thoughts[item.ID]; thought != "" && in.Input[i-1].Encrypted != thought {
			err = errors.New("the item was provided without its required reasoning item")
		}
		if item.Type == "reasoning" && (i == len(in.Input)-1 || s.thoughts[in.Input[i+1].ID] != item.Encrypted) {
			err = errors.New("a reasoning item was provided without its required following item")
		}
		if err != nil {
			return nil, fmt.Errorf("input[%d]: %w", i, err)
		}
		if p = p.then(item); s.cache[p.hash] {
			read = p.tokens
		}
		s.cache[p.hash] = true
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("no tool output was found for %v", open)
	}
	usage := object{"input_tokens": p.tokens, "output_tokens": OutputTokens, "input_tokens_details": object{"cached_tokens": read}}
	return func(reply Reply) any { return s.response(reply, usage) }, nil
}

func (*Server) readItem(r *Request, item inputItem, open map[string]string) error {
	switch item.Type {
	case "reasoning":
	case "message":
		var text string
		if _ = json.Unmarshal(item.Content, &text); item.Role == "user" && r.Step == 1 {
			r.Task += text
		} else if item.Role == "user" {
			r.Note += text
		}
	case "function_call", "computer_call":
		isObject := json.Unmarshal([]byte(item.Arguments), new(object)) == nil
		if item.CallID == "" || open[item.CallID] != "" || item.Type == "function_call" && (!isObject || !legalName.MatchString(item.Name)) {
			return errors.New("a call needs a unique call_id, a legal name and an object as its arguments")
		}
		open[item.CallID] = item.Type + "_output"
	case open[item.CallID]:
		delete(open, item.CallID)
		return r.readOutput(item)
	default:
		return fmt.Errorf("an item of type %q is unknown, or answers no call", item.Type)
	}
	return nil
}

func (r *Request) readOutput(item inputItem) error {
	output, imageType := item.Output, "input_image"
	if item.Type == "computer_call_output" {
		output, imageType = []byte("["+string(output)+"]"), "computer_screenshot"
	}
	var parts []struct {
		Type, Text string
		URL        string `json:"image_url"`
	}
	if err := strictly(output, &parts); err != nil {
		return err
	}
	text := ""
	for _, part := range parts {
		mime, data, _ := strings.Cut(strings.TrimPrefix(part.URL, "data:"), ";base64,")
		if part.Type == "input_text" && imageType == "input_image" {
			text += part.Text
		} else if err := r.addImage(mime, data); err != nil || part.Type != imageType {
			return cmp.Or(err, fmt.Errorf("a part of type %q is not allowed there", part.Type))
		}
	}
	r.Results = append(r.Results, Result{Text: text, Failed: strings.HasPrefix(text, "Error: ")})
	return nil
}

func (s *Server) response(reply Reply, usage object) object {
	output := []object{}
	if reply.Text != "" || reply.Refusal != "" {
		part := object{"type": "output_text", "text": reply.Text, "annotations": []any{}}
		if reply.Refusal != "" {
			part = object{"type": "refusal", "refusal": reply.Refusal}
		}
		output = append(output, object{"type": "message", "id": s.newID("msg_"), "role": "assistant", "status": "completed", "content": []object{part}})
	}
	for _, call := range reply.Calls {
		item := object{"type": "function_call", "id": s.newID("fc_"), "call_id": s.newID("call_"), "name": call.Name, "arguments": call.Arguments}
		if call.Name == Native {
			item = object{
				"type": "computer_call", "id": item["id"], "call_id": item["call_id"], "status": "completed",
				"actions": []json.RawMessage{[]byte(call.Arguments)}, "pending_safety_checks": []any{},
			}
		}
		output = append(output, item)
	}
	if reply.Thinking != "" {
		if len(output) > 0 {
			s.thoughts[output[0]["id"].(string)] = reply.Thinking
		}
		output = append([]object{{"type": "reasoning", "id": s.newID("rs_"), "summary": []any{}, "encrypted_content": reply.Thinking}}, output...)
	}
	res := object{"id": s.newID("resp_"), "object": "response", "model": Name, "status": "completed", "output": output, "usage": usage}
	if reply.CutOff {
		res["status"], res["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return res
}
