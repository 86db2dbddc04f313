package sdkcheck

import (
	"cmp"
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
		response, err := service.New(t.Context(), decode[responses.ResponseNewParams](t, e.Request))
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
	if m.Refusal != "" {
		r.Stop = "refused"
	}
	for _, call := range m.ToolCalls {
		r.addCall(call.Function.Name, call.Function.Arguments)
	}
	return r
}
