package mount

import (
	"context"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Login is the host's OAuth login to a server.
type Login interface {
	// Token returns nothing if there is no login, and if it can, another token than the rejected one.
	Token(ctx context.Context, rejected string) (string, error)
	// Lacks notes the scopes that the server has demanded.
	Lacks(ctx context.Context, scopes []string) error
}

// authorized delivers a request with the login's token. A request that is turned away for its token has not run, and is sent once more with a new one.
func (w *httpLink) authorized(req *http.Request) (*http.Response, error) {
	c := w.conn
	if c.login == nil || req.Header.Get("Authorization") != "" {
		return deliver(w.network, req)
	}
	sign := func(rejected string) string {
		token, err := c.login.Token(req.Context(), rejected)
		if err != nil && req.Context().Err() == nil {
			c.log.Warn("the login could not be renewed", "error", err)
			if x, ok := req.Context().Value(exchangeKey{}).(*exchange); ok {
				x.unrenewed.Store(&err)
			}
		}
		if token != "" {
			c.token.Store(&token)
			req.Header.Set("Authorization", "Bearer "+token)
		}
		return token
	}
	token := sign("")
	resp, err := deliver(w.network, req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized && token != "" {
		if req = req.Clone(req.Context()); sign(token) == token {
			return resp, nil
		}
		_ = resp.Body.Close()
		if req.GetBody != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
		resp, err = deliver(w.network, req)
	}
	if err == nil && (resp.StatusCode == http.StatusForbidden || resp.StatusCode == http.StatusUnauthorized && token == "") {
		c.noteScopes(req.Context(), resp)
	}
	return resp, err
}

func (c *Conn) noteScopes(ctx context.Context, resp *http.Response) {
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if scopes := strings.Fields(challenge.Params["scope"]); len(scopes) > 0 {
			if err := c.login.Lacks(ctx, scopes); err != nil {
				c.log.Warn("could not note the scopes that the server wants", "error", err)
			}
		}
	}
}
