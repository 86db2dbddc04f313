// Package access decides who may use the host over HTTP: it opens the listener,
// turns away other sites' pages, and tells from a bearer token who is asking.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
)

// Identity is what a token stands for.
type Identity struct {
	Owner string // the token's name, or router.LocalOwner
	// Valid ends, with ErrRevoked as its cause, when a reload removes the token or changes its value.
	Valid context.Context
}

// Guard checks requests against a server block, which a reload can change.
type Guard struct {
	server config.Server // as the host was started
	rules  atomic.Pointer[rules]
}

// New returns the guard of a server block. With auth on and no token declared, it uses Token.
func New(server config.Server) (*Guard, error) {
	g := &Guard{server: server}
	g.rules.Store(new(rules))
	apply, err := g.Plan(server)
	if err != nil {
		return nil, err
	}
	apply()
	return g, nil
}

// Identify returns what token stands for. With auth off, anything stands for the local owner.
func (g *Guard) Identify(token string) (who Identity, ok bool) {
	if !g.server.Auth {
		return Identity{router.LocalOwner, context.Background()}, true
	}
	if token == "" {
		return Identity{}, false
	}
	digest := sha256.Sum256([]byte(token))
	for _, c := range g.rules.Load().tokens {
		if subtle.ConstantTimeCompare(digest[:], c.digest[:]) == 1 {
			who, ok = c.Identity, true
		}
	}
	return who, ok
}

// Authenticate identifies the request's bearer token, and admits its connection. If it cannot, it has answered.
func (g *Guard) Authenticate(w http.ResponseWriter, r *http.Request) (Identity, bool) {
	token := Bearer(r)
	if who, ok := g.Identify(token); ok {
		return who, Admit(w, r, who.Owner)
	}
	challenge, problem := `Bearer realm="deskhost"`, "no token was sent"
	if token != "" {
		challenge, problem = challenge+`, error="invalid_token"`, "this token is not one of the host's"
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, problem+`; send the header "Authorization: Bearer TOKEN"; `+g.rules.Load().hint, http.StatusUnauthorized)
	return Identity{}, false
}

// Require hands next only the requests that Authenticate accepts.
func (g *Guard) Require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, ok := g.Authenticate(w, r); ok {
			next.ServeHTTP(w, r)
		}
	})
}

// Shared reports whether the host has more than one token, and so users to keep apart.
func (g *Guard) Shared() bool { return len(g.rules.Load().tokens) > 1 }

// FirstToken returns a token that the server accepts, or "" if it needs none.
func (g *Guard) FirstToken() string { return g.rules.Load().first }

// Bearer returns the token in the request's Authorization header, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// SameSite answers 403 to a request with a foreign Host or Origin, and hands the others to next.
func (g *Guard) SameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := g.rules.Load().site.check(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
