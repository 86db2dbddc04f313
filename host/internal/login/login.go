package login

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// consentTime is how long a person has in the browser.
const consentTime = 10 * time.Minute

// Options are those of one login.
type Options struct {
	Headers map[string]string // that the server wants with each request
	// ClientID is of a client registered beforehand, or the URL of a client's metadata. Without it the host registers itself.
	ClientID, ClientSecret string
	Scopes                 []string // beyond those that the server names
	Port                   int      // of the address that the browser comes back to; 0 for any

	// Show gives a person the link to open.
	Show func(link string)
	// Pasted holds the address at which the browser ended, if that runs on another machine.
	Pasted io.Reader
}

// SignIn finds the authorization server, has a person consent there, and saves the tokens.
func (s *Saved) SignIn(ctx context.Context, o Options) error {
	probe, challenge, err := s.challenge(ctx, o.Headers)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(o.Port)))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	earlier, _ := s.read() // a damaged file is replaced
	var fresh grant
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: patience},
		ScopeFilter: func(named []string) []string { return union(named, earlier.Scopes, o.Scopes) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			link, err := url.Parse(args.URL)
			if err != nil {
				return nil, err
			}
			fresh.Resource = link.Query().Get("resource")
			return awaitConsent(ctx, listener, link, o)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			fresh = grant{formatVersion, fresh.Resource, c.Endpoint.TokenURL, c.ClientID, c.ClientSecret, c.Endpoint.AuthStyle, c.Scopes, *token}
			return oauth2.StaticTokenSource(token), nil
		},
	}
	o.identify(settings)
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	err = withoutBody(handler.Authorize(ctx, probe, &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge.Header, Body: http.NoBody}))
	if err != nil && strings.Contains(err.Error(), "<") { // the library quotes error pages
		words, _, _ := strings.Cut(err.Error(), "<")
		err = errors.New(strings.TrimRight(words, ": \n"))
	}
	switch {
	case err != nil && challenge.StatusCode != http.StatusUnauthorized:
		return fmt.Errorf("the server does not ask for a login (it answers HTTP %d), and none could be made: %w", challenge.StatusCode, err)
	case err != nil && strings.Contains(err.Error(), "regist") && o.ClientID == "":
		return fmt.Errorf("%w; register a client with the server's maker, and pass its --client-id", err)
	case err != nil:
		return err
	}
	return s.change(ctx, func(g *grant, _ error) error {
		*g = fresh
		return nil
	})
}

func (o Options) identify(settings *auth.AuthorizationCodeHandlerConfig) {
	switch {
	case o.ClientID == "":
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Deskhost", RedirectURIs: []string{settings.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	case o.ClientSecret != "":
		settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: o.ClientSecret}}
	case strings.HasPrefix(o.ClientID, "https://"):
		settings.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: o.ClientID}
	default:
		settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID}
	}
}

// challenge asks the server without a token, since its refusal says where to get one.
func (s *Saved) challenge(ctx context.Context, headers map[string]string) (*http.Request, *http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return nil, nil, errors.New("the plugin's url is not an address")
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	client := http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil { // which quotes the URL, and that may hold a key
		return nil, nil, fmt.Errorf("cannot reach the server at %s: %w", req.URL.Host, errors.Unwrap(err))
	}
	return req, resp, resp.Body.Close()
}

// awaitConsent returns what the browser brings back. A request without this login's state is turned away, and does not end it.
func awaitConsent(ctx context.Context, listener net.Listener, link *url.URL, o Options) (*auth.AuthorizationResult, error) {
	came := make(chan url.Values, 1)
	take := func(query url.Values) bool {
		ours := query.Get("state") == link.Query().Get("state")
		if ours {
			select {
			case came <- query:
			default:
			}
		}
		return ours
	}
	server := &http.Server{ReadHeaderTimeout: patience, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !take(r.URL.Query()) {
			http.Error(w, "This is not the answer to the sign-in that is waiting.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "You can close this page. The terminal says how the sign-in went.\n")
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	go func() {
		for lines := bufio.NewScanner(o.Pasted); lines.Scan(); {
			if pasted, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil {
				take(pasted.Query())
			}
		}
	}()
	o.Show(link.String())

	select {
	case query := <-came:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the sign-in was refused: %.200q", cmp.Or(query.Get("error_description"), query.Get("error")))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
	case <-time.After(consentTime):
		return nil, fmt.Errorf("nobody signed in within %s", consentTime)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
