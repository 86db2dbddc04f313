package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/router"
)

// ErrRevoked cancels what a token is doing when a reload takes it away.
var ErrRevoked = errors.New("the token has been revoked; a call that was running may have been done in part")

// rules are the part of a server block that can change while the host runs.
type rules struct {
	site   site
	tokens []credential
	first  string // the value of the first token
	hint   string // where a refused client finds a token
}

// credential keeps a digest, so that comparing takes the same time whatever the lengths.
type credential struct {
	Identity
	digest [sha256.Size]byte
	revoke context.CancelCauseFunc
}

func (c credential) is(other credential) bool {
	return c.Owner == other.Owner && c.digest == other.digest
}

// Plan reads the certificate of a new server block. apply puts its tokens, names and certificate in force,
// and returns a line for each change. The address, auth and whether there is TLS stay as they were at the start.
func (g *Guard) Plan(server config.Server) (apply func() []string, err error) {
	old, next := g.rules.Load(), new(rules)
	if (server.TLS == nil) == (g.server.TLS == nil) {
		server.Listen = g.server.Listen
		if next.site, err = newSite(server); err != nil {
			return nil, err
		}
	} else {
		next.site = old.site
	}
	if g.server.Auth {
		if err := next.readTokens(server.Tokens, old.tokens); err != nil {
			return nil, err
		}
	}
	return func() []string {
		g.rules.Store(next)
		report := next.site.changesFrom(old.site)
		for _, c := range old.tokens {
			if !slices.ContainsFunc(next.tokens, c.is) {
				c.revoke(ErrRevoked)
				report = append(report, fmt.Sprintf("revoked the old value of token %q", c.Owner))
			}
		}
		return report
	}, nil
}

// readTokens keeps the credentials that have not changed, and so all that they hold open.
func (r *rules) readTokens(tokens []config.Token, old []credential) error {
	r.hint = "the tokens are in the server block of the host's configuration"
	if len(tokens) == 0 {
		value, err := Token()
		if err != nil {
			return err
		}
		tokens = []config.Token{{Name: router.LocalOwner, Value: value}}
		r.hint = "`host client-config CLIENT` prints a snippet with the token"
	}
	r.first = tokens[0].Value
	for _, t := range tokens {
		c := credential{Identity: Identity{Owner: t.Name}, digest: sha256.Sum256([]byte(t.Value))}
		if i := slices.IndexFunc(old, c.is); i >= 0 {
			c = old[i]
		} else {
			c.Valid, c.revoke = context.WithCancelCause(context.Background())
		}
		r.tokens = append(r.tokens, c)
	}
	return nil
}
