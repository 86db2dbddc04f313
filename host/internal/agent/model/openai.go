package model

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/config"
)

const openAIHost = "api.openai.com"

// openAI speaks one of two APIs. Unless the configuration says which, it takes the other when a server points there.
type openAI struct {
	chat         *chatAPI
	responses    *responsesAPI
	fixed        bool
	useResponses atomic.Bool
}

func newOpenAI(settings config.Model, c client) *openAI {
	base, header := cmp.Or(settings.BaseURL, "https://"+openAIHost+"/v1"), http.Header{}
	if settings.APIKey != "" {
		header.Set("Authorization", "Bearer "+settings.APIKey)
	}
	a := &openAI{
		chat:      &chatAPI{config: settings, client: c, endpoint: endpoint{base, "chat/completions", header}},
		responses: &responsesAPI{config: settings, client: c, endpoint: endpoint{base, "responses", header}},
		fixed:     settings.Protocol != "",
	}
	u, err := url.Parse(base)
	a.useResponses.Store(settings.Protocol == "responses" || !a.fixed && err == nil && u.Hostname() == openAIHost)
	return a
}

func (*openAI) check(Tool) error { return nil }

func (a *openAI) send(ctx context.Context, c *Conversation) (*Reply, error) {
	useResponses := a.useResponses.Load()
	first, other, hint := a.chat.send, a.responses.send, "responses"
	if useResponses {
		first, other, hint = other, first, "not supported"
	}
	reply, err := first(ctx, c)
	if a.fixed || len(c.turns) > 0 || !mentions(err, hint) {
		return reply, err
	}
	reply, otherErr := other(ctx, c)
	if mentions(otherErr) {
		return nil, err
	} else if otherErr == nil {
		a.useResponses.Store(!useResponses)
	}
	return reply, otherErr
}
