package hosttest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Client is a connected official MCP client.
type Client struct {
	*mcp.ClientSession
	transport *http.Transport
}

// Disconnect ends the session and closes the client's connections.
func (c *Client) Disconnect() {
	_ = c.Close()
	c.transport.CloseIdleConnections()
}

// Dial says how a client connects. The zero value uses the generated token and the newest revision.
type Dial struct {
	Path     string // after /mcp, such as "/app_agent" or "?session=a"
	Token    string
	Revision string // such as "2025-06-18", which has transport sessions
	Options  *mcp.ClientOptions
	Roots    []string // URIs
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

// Connect connects over HTTP until the test ends.
func (h *Host) Connect(t testing.TB, dial ...Dial) *Client {
	t.Helper()
	d := append(dial, Dial{})[0]
	transport := &http.Transport{MaxIdleConnsPerHost: 32}
	t.Cleanup(transport.CloseIdleConnections)
	c := connect(t, d, &mcp.StreamableClientTransport{
		Endpoint:   h.URL + d.Path,
		HTTPClient: &http.Client{Transport: bearer{cmp.Or(d.Token, h.Token), transport}},
		MaxRetries: -1,
	})
	c.transport = transport
	return c
}

// ConnectStdio starts a prepared host with --stdio and further flags, as its client.
func (h *Host) ConnectStdio(t testing.TB, d Dial, flags ...string) *Client {
	t.Helper()
	h.cmd = h.Command(t, append([]string{"run", h.Config, "--stdio"}, flags...)...)
	return connect(t, d, &mcp.CommandTransport{Command: h.cmd, TerminateDuration: Patience})
}

func connect(t testing.TB, d Dial, transport mcp.Transport) *Client {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "hosttest", Version: "1"}, d.Options)
	for _, uri := range d.Roots {
		client.AddRoots(&mcp.Root{URI: uri}) //nolint:staticcheck // servers still use them
	}
	session, err := client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: d.Revision})
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{ClientSession: session}
}

// Args are the arguments of a call.
type Args = map[string]any

// Result is a tool's result, sorted by kind of block.
type Result struct {
	Text    string // the text blocks, one a line
	Images  []*mcp.ImageContent
	IsError bool
	Raw     *mcp.CallToolResult
}

// Do calls a tool. It is safe outside the test's goroutine; the error is the protocol's, not the tool's.
func (c *Client) Do(ctx context.Context, name string, args Args) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	if args == nil {
		args = Args{}
	}
	params := &mcp.CallToolParams{Name: name, Arguments: args}
	params.SetProgressToken(name)
	raw, err := c.CallTool(ctx, params)
	if err != nil {
		return Result{}, err
	}
	r := Result{IsError: raw.IsError, Raw: raw}
	var lines []string
	for _, block := range raw.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			lines = append(lines, block.Text)
		case *mcp.ImageContent:
			r.Images = append(r.Images, block)
		}
	}
	r.Text = strings.Join(lines, "\n")
	return r, nil
}

// Go makes a call in the background. A protocol error arrives as an error result.
func (c *Client) Go(ctx context.Context, name string, args Args) <-chan Result {
	done := make(chan Result, 1)
	go func() {
		r, err := c.Do(ctx, name, args)
		if err != nil {
			r = Result{IsError: true, Text: "protocol error: " + err.Error()}
		}
		done <- r
	}()
	return done
}

// Try calls a tool that may fail.
func (c *Client) Try(t testing.TB, name string, args Args) Result {
	t.Helper()
	r, err := c.Do(t.Context(), name, args)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return r
}

// Call calls a tool that must succeed.
func (c *Client) Call(t testing.TB, name string, args Args) Result {
	t.Helper()
	r := c.Try(t, name, args)
	if r.IsError {
		t.Fatalf("%s %v failed: %s", name, args, r.Text)
	}
	return r
}

// Fail calls a tool that must fail with a text that holds each of want.
func (c *Client) Fail(t testing.TB, name string, args Args, want ...string) Result {
	t.Helper()
	r := c.Try(t, name, args)
	r.WantError(t, want...)
	return r
}

// WantError checks that the result is an error whose text holds each of want.
func (r Result) WantError(t testing.TB, want ...string) {
	t.Helper()
	if !r.IsError {
		t.Fatalf("the call succeeded, with %q; want an error with %q", r.Text, want)
	}
	Contains(t, r.Text, want...)
}

// Decode reads the JSON at the start of the result's text.
func (r Result) Decode(t testing.TB, into any) {
	t.Helper()
	if err := json.NewDecoder(strings.NewReader(r.Text)).Decode(into); err != nil {
		t.Fatalf("%v in %q", err, r.Text)
	}
}

// ToolNames returns the listed names.
func (c *Client) ToolNames(t testing.TB) (names []string) {
	t.Helper()
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// Contains checks that text holds each of want.
func Contains(t testing.TB, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
