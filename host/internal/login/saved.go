// Package login signs the host in to remote MCP servers with OAuth, and keeps and renews their tokens.
package login

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/deskhost/deskhost/host/internal/config"
)

const (
	formatVersion = 1
	// patience bounds one request to an authorization server.
	patience = 30 * time.Second
)

// grant is what a login file holds.
type grant struct {
	Version      int              `json:"version"`
	Resource     string           `json:"resource"`
	TokenURL     string           `json:"token_url"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Scopes       []string         `json:"scopes,omitempty"` // to ask for at the next login
	Token        oauth2.Token     `json:"token"`
}

// Saved is the login to one server, which may not exist. Each use reads its file, so all hosts of a user share it.
type Saved struct{ address, path string }

// For returns the login to the server at an address. A token is never sent to another.
func For(address string) (*Saved, error) {
	state, err := config.StateDir()
	sum := sha256.Sum256([]byte(address))
	return &Saved{address, filepath.Join(state, "logins", fmt.Sprintf("%x.json", sum[:16]))}, err
}

// read returns the zero grant if there is none.
func (s *Saved) read() (g grant, err error) {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return g, nil
	} else if err != nil {
		return g, err
	}
	if json.Unmarshal(data, &g) != nil || g.Version != formatVersion {
		return grant{}, fmt.Errorf("%s is damaged, or of a later release; sign in again", s.path)
	}
	return g, nil
}

// change rewrites the file under a lock: a refresh token may be good for one use only.
func (s *Saved) change(ctx context.Context, edit func(*grant, error) error) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	g, err := s.read()
	if err := edit(&g, err); err != nil {
		return err
	}
	data, err := json.MarshalIndent(g, "", "  ")
	if err != nil {
		return err
	}
	return maybe.WriteFile(s.path, append(data, '\n'), 0o600)
}

// Token returns the access token, or nothing without a login. One that has expired, or is the rejected one, is renewed first.
func (s *Saved) Token(ctx context.Context, rejected string) (string, error) {
	isDue := func(g *grant) bool {
		return g.Token.RefreshToken != "" && (!g.Token.Valid() || g.Token.AccessToken == rejected)
	}
	g, err := s.read()
	if err != nil || !isDue(&g) {
		return g.Token.AccessToken, err
	}
	err = s.change(ctx, func(now *grant, err error) error {
		if err == nil && isDue(now) {
			err = now.renew(context.WithoutCancel(ctx)) // or the new token would be lost with the old one spent
		}
		g = *now
		return err
	})
	return g.Token.AccessToken, err
}

func (g *grant) renew(ctx context.Context) error {
	// oauth2.Config cannot name the resource in a refresh, as MCP demands.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: patience}))
	if err != nil {
		return withoutBody(err)
	}
	g.Token = *token
	return nil
}

// withoutBody leaves out a token endpoint's own words, which may repeat what it was sent.
func withoutBody(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the authorization server refused a token: HTTP %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return err
}

// Lacks notes scopes that the server has demanded, so that the next login asks for them.
func (s *Saved) Lacks(ctx context.Context, scopes []string) error {
	return s.change(ctx, func(g *grant, err error) error {
		g.Version, g.Scopes = formatVersion, union(g.Scopes, scopes)
		return err
	})
}

// Forget deletes the login. It does not revoke the tokens.
func (s *Saved) Forget() error {
	err := os.Remove(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no login to that server")
	}
	return err
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
