package sdkcheck

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

func TestAnthropicsSDKWritesAndReadsTheSame(t *testing.T) {
	eachExchange(t, "anthropic", func(t *testing.T, e exchange) {
		client := &spy{exchange: e}
		service := anthropic.NewMessageService(option.WithEnvironmentProduction(), option.WithHTTPClient(client),
			option.WithAPIKey(e.Headers["X-Api-Key"]), option.WithRequestTimeout(time.Hour), option.WithoutOpenTelemetry())
		if beta := e.Headers["Anthropic-Beta"]; beta != "" {
			betas := anthropic.NewBetaMessageService(service.Options...)
			if _, err := betas.New(t.Context(), decode[anthropic.BetaMessageNewParams](t, e.Request), option.WithHeader("Anthropic-Beta", beta), option.WithQueryDel("beta")); err != nil {
				t.Fatal(err)
			}
			client.checkSent(t)
			check(t, "reply", readMessage(new(decode[anthropic.Message](t, e.Response))), e.Read)
			return
		}
		message, err := service.New(t.Context(), decode[anthropic.MessageNewParams](t, e.Request))
		if err != nil {
			t.Fatal(err)
		}
		client.checkSent(t)
		if e.Read != nil {
			check(t, "reply", readMessage(message), e.Read)
		}
	})
}

func readMessage(m *anthropic.Message) *reading {
	stops := map[anthropic.StopReason]string{
		anthropic.StopReasonMaxTokens:                  "cut off",
		anthropic.StopReasonToolUse:                    "paused",
		anthropic.StopReasonPauseTurn:                  "paused",
		anthropic.StopReasonRefusal:                    "refused",
		anthropic.StopReasonModelContextWindowExceeded: "context full",
	}
	u := m.Usage
	r := &reading{
		Stop: cmp.Or(stops[m.StopReason], "finished"), Refusal: m.StopDetails.Explanation,
		Usage: usage{u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, u.OutputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens},
	}
	var texts []string
	for _, block := range m.Content {
		switch block := block.AsAny().(type) {
		case anthropic.TextBlock:
			if strings.TrimSpace(block.Text) != "" {
				texts = append(texts, block.Text)
			}
		case anthropic.ToolUseBlock:
			if strings.Contains(block.RawJSON(), `"toolset_name":"computer"`) { // the host makes it an action of the golden files' tool
				block.Name, block.Input = "look", fmt.Appendf(nil, `{"action":%q,%s`, block.Name, block.Input[1:])
			}
			r.addCall(block.Name, string(block.Input))
		}
	}
	r.Text = strings.Join(texts, "\n")
	return r
}
