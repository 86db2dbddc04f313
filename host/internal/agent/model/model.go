package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/secret"
)

const (
	replyTimeout = time.Hour

	retries          = 5 // about 15 s
	rateLimitRetries = 8 // about 90 s, since most limits are per minute
	firstPause       = 500 * time.Millisecond
	longestPause     = 30 * time.Second
	longestHint      = 10 * time.Minute

	shortestKey = 4 // a shorter one is a placeholder, and hiding it would blank out ordinary words
)

// ErrStopped says that Ask was told to stop while it waited to send a request.
var ErrStopped = errors.New("stopped before the model was asked")

// api is one protocol. It writes a conversation as a request, posts it with the client, and reads the reply.
type api interface {
	send(context.Context, *Conversation) (*Reply, error)
	check(Tool) error
}

// Model is the configured model. All tasks share it, and so its rate limit.
type Model struct {
	config config.Model
	client client
	api    api

	mu        sync.Mutex
	notBefore time.Time // the end of the rate limit, by the server's hint
}

// New returns a model without contacting it. A nil transport takes the configuration's proxy, and never the environment's.
func New(settings config.Model, transport http.RoundTripper) *Model {
	settings.APIKey = strings.TrimSpace(settings.APIKey)
	if transport == nil {
		direct := http.DefaultTransport.(*http.Transport).Clone()
		direct.Proxy = nil
		if proxy, err := url.Parse(settings.Proxy); err == nil && settings.Proxy != "" {
			direct.Proxy = http.ProxyURL(proxy)
		}
		transport = direct
	}
	m := &Model{config: settings, client: client{transport: transport, headers: settings.Headers, extra: mcpwire.Split([]byte(settings.Extra))}}
	m.client.secrets = secret.New(secret.InEnv(settings.Headers)...)
	if len(settings.APIKey) >= shortestKey {
		m.client.secrets = m.client.secrets.With(secret.Secret{Value: settings.APIKey, Label: "[api_key]"})
	}
	if settings.API == "anthropic" {
		m.api = newMessagesAPI(settings, m.client)
	} else {
		m.api = newOpenAI(settings, m.client)
	}
	return m
}

// Start begins a conversation.
func (m *Model) Start(system, task string) *Conversation {
	return &Conversation{
		system: system, task: task, keepImages: m.config.KeepImages,
		maxTokens: m.config.MaxTokens, growTokens: m.config.GrowTokens, contextTokens: cmp.Or(m.config.ContextTokens, math.MaxInt32),
	}
}

// Check says why the API would refuse every request that offers the tool.
func (m *Model) Check(t Tool) error { return m.api.check(t) }

// Ask returns the next reply, trying again after retryable faults. It tells report of each wait,
// and gives the wait up when stop is closed.
func (m *Model) Ask(ctx context.Context, c *Conversation, stop <-chan struct{}, report func(string)) (*Reply, error) {
	var pause time.Duration
	for attempt := 0; ; attempt++ {
		if err := m.wait(ctx, pause, stop, report); err != nil {
			return nil, err
		}
		reply, err := m.Try(ctx, c)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var f *fault
		if !errors.As(err, &f) {
			return nil, err
		}
		limit := retries
		if f.status == http.StatusTooManyRequests {
			limit = rateLimitRetries
		}
		switch {
		case !f.retryable:
			return nil, f
		case f.hint > longestHint:
			return nil, fmt.Errorf("%w; it asks for a wait of %s, so try again then", f, f.hint.Round(time.Second))
		case attempt >= limit:
			return nil, fmt.Errorf("%w; gave up after %d tries", f, attempt+1)
		}
		if pause = f.hint; pause <= 0 {
			pause = min(firstPause<<attempt, longestPause)
			pause -= rand.N(pause / 4)
		} else if f.status == http.StatusTooManyRequests {
			m.holdBack(pause)
		}
	}
}

// Try asks without waiting or trying again, but for a history that has to be made smaller.
func (m *Model) Try(ctx context.Context, c *Conversation) (*Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	reply, err := m.api.send(ctx, c)
	for (isTooLong(err) || err == nil && reply.Stop == ContextFull) && c.shrink() {
		reply, err = m.api.send(ctx, c)
	}
	if err != nil && ctx.Err() != nil {
		return nil, &fault{text: fmt.Sprintf("the model did not answer within %s", replyTimeout)}
	}
	if _, isFault := errors.AsType[*fault](err); err != nil && !isFault {
		return nil, fmt.Errorf("the model's server sent no usable reply (%s); check model.base_url, and that it speaks the %s API",
			m.client.quote(err.Error()), m.config.API)
	}
	return reply, err
}

// holdBack keeps every task from asking for a while, and returns how long that is from now.
func (m *Model) holdBack(pause time.Duration) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if until := time.Now().Add(pause); pause > 0 && until.After(m.notBefore) {
		m.notBefore = until
	}
	return time.Until(m.notBefore)
}

func (m *Model) wait(ctx context.Context, pause time.Duration, stop <-chan struct{}, report func(string)) error {
	for pause = max(pause, m.holdBack(0)); pause > 0; pause = m.holdBack(0) {
		report(fmt.Sprintf("the model's server is busy or out of reach; asking after %s", pause.Round(100*time.Millisecond)))
		select {
		case <-time.After(pause):
		case <-stop:
			return ErrStopped
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	report("waiting for the model")
	return nil
}
