// Package sdktest calls a plugin's tools from a test. The plugin runs in the
// test's process, behind the same gRPC service, checks and limits as under a host.
package sdktest

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/deskhost/deskhost/sdk"
	"github.com/deskhost/deskhost/sdk/wire"
)

// Client stands in for the host. It is safe for concurrent use.
type Client struct {
	config any
	meta   any
	caller sdk.Caller
	others []*Client
	names  []string // of its tools
	wire   wire.PluginClient
}

// Option sets up a Client.
type Option struct{ apply func(*Client) }

// Config gives the plugin a config, in any form that Call takes for arguments.
func Config(config any) Option { return Option{func(c *Client) { c.config = config }} }

// Caller sets what sdk.CallerOf returns in every call.
func Caller(caller sdk.Caller) Option { return Option{func(c *Client) { c.caller = caller }} }

// Meta sets the _meta of every call, in any form that Call takes for arguments.
func Meta(meta any) Option { return Option{func(c *Client) { c.meta = meta }} }

// Start serves and configures p until the end of the test, which fails if p does not start.
func Start(t testing.TB, p *sdk.Plugin, options ...Option) *Client {
	t.Helper()
	c, err := TryStart(t, p, options...)
	if err != nil {
		t.Fatalf("starting the plugin: %v", err)
	}
	return c
}

// TryStart is Start for a config that the plugin may refuse.
func TryStart(t testing.TB, p *sdk.Plugin, options ...Option) (*Client, error) {
	t.Helper()
	c := new(Client)
	for _, option := range options {
		option.apply(c)
	}
	config, err := encode(c.config)
	if err != nil {
		return nil, err
	}

	listener := bufconn.Listen(256 << 10)
	server := wire.NewServer(nil)
	wire.RegisterPluginServer(server, p.Service())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	conn, err := grpc.NewClient("passthrough:///plugin", append(wire.DialOptions(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
	)...)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = conn.Close() })
	c.wire = wire.NewPluginClient(conn)
	described, err := c.wire.Describe(t.Context(), &wire.DescribeRequest{Config: config})
	if err != nil {
		return nil, errors.New(status.Convert(err).Message())
	}
	for _, definition := range described.GetTools() {
		var tool struct{ Name string }
		if err := json.Unmarshal(definition, &tool); err != nil {
			return nil, err
		}
		c.names = append(c.names, tool.Name)
	}
	return c, nil
}

// Result is what a host receives for one call.
type Result struct {
	Text       string // the text blocks, one a line
	Images     []sdk.Image
	Structured json.RawMessage
	IsError    bool
	Progress   []Progress
	Meta       map[string]json.RawMessage // what the handler gave to sdk.SetMeta
}

// Progress is one report from sdk.Progress.
type Progress struct {
	Done, Total float64
	Message     string
}

// Decode unmarshals the structured content. It fails the test on an error result.
func (r Result) Decode(t testing.TB, into any) {
	t.Helper()
	if r.IsError {
		t.Fatalf("the tool failed: %s", r.Text)
	}
	if err := json.Unmarshal(r.Structured, into); err != nil {
		t.Fatalf("decoding the structured content of %.200q: %v", r.Text, err)
	}
}

// Call runs a tool. Arguments are nil, JSON in a string, or a value to marshal.
// A tool's failure is a Result; the test fails only if no result comes.
func (c *Client) Call(t testing.TB, tool string, arguments any) Result {
	t.Helper()
	result, err := c.CallContext(context.Background(), tool, arguments)
	if err != nil {
		t.Fatalf("calling %s: %v", tool, err)
	}
	return result
}

// CallContext is Call for other goroutines, and for cancelling: when ctx ends, so
// does the handler's context, and CallContext returns what the handler then returns.
func (c *Client) CallContext(ctx context.Context, tool string, arguments any) (Result, error) {
	raw, err := encode(arguments)
	if err != nil {
		return Result{}, err
	}
	meta, err := encode(c.meta)
	if err != nil {
		return Result{}, err
	}
	var result Result
	request := &wire.CallRequest{Tool: tool, Arguments: raw, Meta: meta, Caller: c.wireCaller()}
	reply, err := wire.InvokeServing(ctx, nil, c.wire, request, func(p *wire.Progress) {
		result.Progress = append(result.Progress, Progress{p.GetDone(), p.GetTotal(), p.GetMessage()})
	}, c.serve)
	if err != nil {
		return Result{}, err
	}
	var lines []string
	for _, block := range reply.GetContent() {
		if image := block.GetImage(); image != nil {
			result.Images = append(result.Images, sdk.Image{MIME: image.GetMime(), Data: image.GetData()})
		} else {
			lines = append(lines, block.GetText())
		}
	}
	result.Text, result.Structured, result.IsError = strings.Join(lines, "\n"), reply.GetStructured(), reply.GetIsError()
	if raw := reply.GetMeta(); len(raw) > 0 {
		err = json.Unmarshal(raw, &result.Meta)
	}
	return result, err
}

func encode(value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(value), nil
	}
	return json.Marshal(value)
}
