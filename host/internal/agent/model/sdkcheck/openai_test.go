package sdkcheck

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
)

func TestOpenAIsSDKWritesAndReadsTheSame(t *testing.T) {
	eachExchange(t, "openai", func(t *testing.T, e exchange) {
		client := &spy{exchange: e}
		service := openai.NewChatCompletionService(option.WithEnvironmentProduction(), option.WithHTTPClient(client),
			option.WithAPIKey(strings.TrimPrefix(e.Headers["Authorization"], "Bearer ")))
		completion, err := service.New(t.Context(), decode[openai.ChatCompletionNewParams](t, e.Request))
		if err != nil {
			t.Fatal(err)
		}
		// The host sends these only to a server that sent them.
		client.checkSent(t, "reasoning_content", "reasoning_details", "extra_content")
		if e.Read != nil {
			check(t, "reply", readCompletion(completion), e.Read)
		}
	})
}

func TestOpenAIsSDKWritesTheSameResponsesRequest(t *testing.T) {
	eachExchange(t, "responses", func(t *testing.T, e exchange) {
		client := &spy{exchange: e}
		service := responses.NewResponseService(option.WithEnvironmentProduction(), option.WithHTTPClient(client),
			option.WithAPIKey(strings.TrimPrefix(e.Headers["Authorization"], "Bearer ")))
		request := decode[responses.ResponseNewParams](t, e.Request)
		// Three of the SDK's input types are a "message", and its decoder takes the first.
		for i, raw := range decode[struct{ Input []json.RawMessage }](t, e.Request).Input {
			if item := decode[struct{ Role, ID string }](t, raw); item.Role == "assistant" && item.ID != "" {
				request.Input.OfInputItemList[i] = responses.ResponseInputItemUnionParam{OfOutputMessage: new(decode[responses.ResponseOutputMessageParam](t, raw))}
			}
		}
		response, err := service.New(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		client.checkSent(t)
		check(t, "text", response.OutputText(), e.Read.Text)
		check(t, "tokens", response.Usage.InputTokens, e.Read.Usage.Input)
	})
}

func readCompletion(c *openai.ChatCompletion) *reading {
	stops := map[string]string{"length": "cut off", "tool_calls": "paused", "content_filter": "refused"}
	m, u := c.Choices[0].Message, c.Usage
	r := &reading{
		Text: m.Content, Stop: cmp.Or(stops[c.Choices[0].FinishReason], "finished"), Refusal: m.Refusal,
		Usage: usage{u.PromptTokens, u.CompletionTokens, u.PromptTokensDetails.CachedTokens, u.PromptTokensDetails.CacheWriteTokens},
	}
	// Some compatible servers send parts, which the SDK leaves as they came.
	var parts []openai.ChatCompletionContentPartText
	if json.Unmarshal([]byte(m.JSON.Content.Raw()), &parts) == nil && len(parts) == 1 {
		r.Text = parts[0].Text
	}
	if m.Refusal != "" {
		r.Stop = "refused"
	}
	for _, call := range m.ToolCalls {
		r.addCall(call.Function.Name, call.Function.Arguments)
	}
	return r
}
