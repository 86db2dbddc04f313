package model

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/secret"
)

const maxReplySize = 16 << 20

// client posts JSON to a model's server, whatever its API. It follows no redirect, which would carry
// the key and the screen elsewhere, and reads nothing from the environment.
type client struct {
	transport http.RoundTripper
	secrets   *secret.Scrubber
	headers   map[string]string
	extra     mcpwire.Object // further members of each request; null takes one out
}

// endpoint is where an API takes requests, and the headers that it wants.
type endpoint struct {
	base, path string
	header     http.Header
}

// post sends a request and returns the body of a successful response.
func (c client) post(ctx context.Context, to endpoint, request any) ([]byte, error) {
	req, err := c.newRequest(ctx, to, request)
	if err != nil {
		return nil, err
	}
	res, err := c.transport.RoundTrip(req)
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(res.Body, maxReplySize+1))
		_ = res.Body.Close()
	}
	switch {
	case err != nil:
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return nil, &fault{
			text:      fmt.Sprintf("no answer came from the model's server at %s: %s", req.URL.Host, c.quote(err.Error())),
			retryable: !untrusted,
		}
	case len(body) > maxReplySize:
		return nil, &fault{text: fmt.Sprintf("the model's server sent more than %d MiB in one reply", maxReplySize>>20)}
	case res.StatusCode >= http.StatusMultipleChoices:
		return nil, c.statusFault(res, body)
	}
	return body, nil
}

func (c client) newRequest(ctx context.Context, e endpoint, request any) (*http.Request, error) {
	address, err := url.JoinPath(e.base, e.path)
	if err != nil {
		return nil, &fault{text: "model.base_url is not a URL"} // err quotes it, with any key
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, &fault{text: fmt.Sprintf("the request to the model cannot be written: %v", err)}
	}
	if c.extra != nil {
		members := mcpwire.Split(body)
		for _, m := range c.extra {
			if members.Set(m.Name, m.Value); string(m.Value) == "null" {
				members.Remove(m.Name)
			}
		}
		body = members.Raw()
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = e.header.Clone()
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "deskhost")
	for name, value := range c.headers {
		if betas := req.Header.Get(name); strings.EqualFold(name, "Anthropic-Beta") && betas != "" {
			value = betas + "," + value
		}
		req.Header.Set(name, value)
	}
	return req, nil
}

// quote makes a server's words fit for an error: one short line, without the key.
func (c client) quote(text string) string {
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(c.secrets.Replace(text)), " "))
}
