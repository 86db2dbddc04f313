package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/config"
)

// responsesAPI is OpenAI's Responses API. The server is asked to store nothing, so each request has the whole history.
type responsesAPI struct {
	config     config.Model
	client     client
	endpoint   endpoint
	noComputer atomic.Bool // the model has no computer tool of its own
}

func (a *responsesAPI) send(ctx context.Context, c *Conversation) (*Reply, error) {
	native := c.computer() != nil && !a.noComputer.Load()
	body, err := a.client.post(ctx, a.endpoint, a.request(c, native))
	if native && len(c.turns) == 0 && rejected(err, "computer") {
		body, err = a.client.post(ctx, a.endpoint, a.request(c, false))
		a.noComputer.Store(err == nil)
	}
	if err != nil {
		return nil, err
	}
	return readResponse(body, c)
}

func readResponse(body []byte, c *Conversation) (*Reply, error) {
	var res responsesResponse
	if err := decode(body, &res); err != nil {
		return nil, err
	}
	if res.Output == nil || res.Status == "failed" {
		return nil, errors.New(errorMessage(body))
	}
	u := res.Usage
	r := &Reply{Usage: Usage{Input: int64(u.Input), Output: int64(u.Output), CacheRead: int64(u.Details.CacheRead), CacheWrite: int64(u.Details.CacheWrite)}}
	whole := 0 // a reasoning item may go back only with the item that it led to
	for _, raw := range res.Output {
		var item outputItem
		if err := decode(raw, &item); err != nil {
			return nil, err
		}
		if kept := r.addItem(item, raw, c); kept != nil {
			if r.items = append(r.items, kept); item.Type != "reasoning" {
				whole = len(r.items)
			}
		}
	}
	if r.items = r.items[:whole]; whole == 0 {
		r.items = []any{inputMessage{"message", "assistant", noReply}}
	}
	switch reason := res.Incomplete.Reason; {
	case r.Refusal != "" || reason == "content_filter":
		r.Stop = Refused
	case reason == "max_output_tokens":
		r.Stop = CutOff
	case res.Status != "completed":
		r.Stop, r.Refusal = Unknown, strings.TrimSpace(res.Status+" "+reason)
	case r.Stop != Paused || len(r.Calls) > 0:
		r.Stop = Finished
	}
	return r, nil
}

// addItem takes the reply's text or a call from an item, and returns what goes back with the history, or nil.
func (r *Reply) addItem(item outputItem, raw json.RawMessage, c *Conversation) any {
	switch item.Type {
	case "reasoning":
		if item.EncryptedContent != "" { // its id alone means nothing to a server that has stored nothing
			return raw
		}
	case "message":
		for _, part := range item.Content {
			r.Text, r.Refusal = strings.TrimSpace(r.Text+"\n"+part.Text), r.Refusal+part.Refusal
		}
		if r.Stop = Finished; item.Phase == "commentary" { // a word on the way, and no answer
			r.Stop = Paused
		}
		return raw
	case "function_call":
		call := r.addCall(len(c.turns), item.CallID, item.Name, string(item.Arguments))
		return functionCall{Type: item.Type, ID: item.ID, CallID: call.id, Name: call.SafeName(), Arguments: string(call.Arguments)}
	case "computer_call":
		if len(item.Actions) == 0 {
			item.Actions = []json.RawMessage{item.Action}
		}
		arguments, _ := json.Marshal(map[string]any{"actions": item.Actions}) // they came as JSON
		r.addCall(len(c.turns), item.CallID, cmp.Or(c.computer(), &Tool{Name: "computer"}).Name, string(arguments)).native = true
		for _, check := range item.SafetyChecks {
			r.Refusal += fmt.Sprintf("its maker wants a person to confirm the next action (%s). ", cmp.Or(check.Message, check.Code))
		}
		return raw
	}
	return nil
}

func (a *responsesAPI) request(c *Conversation, native bool) responsesRequest {
	req := responsesRequest{Model: a.config.Name, Instructions: c.system, MaxOutputTokens: c.maxTokens, Input: []any{userText(c.opening())}}
	for _, t := range c.Tools {
		if t.Computer && native {
			req.Tools = append(req.Tools, responsesTool{Type: "computer"})
		} else {
			req.Tools = append(req.Tools, responsesTool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.Schema, Strict: new(false)})
		}
	}
	for _, t := range c.turns {
		req.Input = append(append(req.Input, t.reply.items...), answerItems(t)...)
	}
	return req
}

// answerItems sends a computer call's words after the outputs, as the user's: its own output is a picture and nothing else.
func answerItems(t turn) (items []any) {
	var after []any
	for i, r := range t.results {
		call, text := t.reply.Calls[i], r.text()
		if r.failed {
			text = "Error: " + text
		}
		if call.native {
			screen := blankScreen()
			if len(r.images) > 0 {
				screen = r.images[len(r.images)-1]
			}
			items = append(items, callOutput{"computer_call_output", call.id, inputPart{Type: "computer_screenshot", ImageURL: screen.url()}})
			after = append(after, userText("The computer tool says ("+call.id+"): "+text))
			continue
		}
		parts := []inputPart{{Type: "input_text", Text: text}}
		for _, p := range r.images {
			parts = append(parts, inputPart{Type: "input_image", ImageURL: p.url()})
		}
		items = append(items, callOutput{"function_call_output", call.id, parts})
	}
	if t.note != "" {
		after = append(after, userText(t.note))
	}
	return append(items, after...)
}

// blankScreen stands for a picture that has been dropped, or could not be taken.
var blankScreen = sync.OnceValue(func() picture {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 32, 32)))
	return picture{mime: "image/png", base64: base64.StdEncoding.EncodeToString(data.Bytes())}
})
