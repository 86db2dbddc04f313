package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.uber.org/goleak"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeRouter has the tools echo, who, wait and steps. Any other name returns result.
type fakeRouter struct {
	result   *tool.Result
	waiting  chan waiter
	released chan router.Caller

	mu        sync.Mutex
	tools     []json.RawMessage
	listeners map[*func()]bool
}

// waiter is a running call of wait.
type waiter struct {
	ctx    context.Context
	finish chan struct{}
}

func newFakeRouter() *fakeRouter {
	return &fakeRouter{
		waiting:   make(chan waiter, 1000),
		released:  make(chan router.Caller, 10),
		listeners: map[*func()]bool{},
		tools:     []json.RawMessage{[]byte("{\n\"name\":\"echo\",\r\n\"inputSchema\":{\"type\":\"object\"}}")},
	}
}

func (f *fakeRouter) Check(c router.Caller) error {
	switch {
	case c.Agent == "nobody":
		return router.ErrUnknownAgent
	case c.Agent != "" && c.Owner == "bob" && c.Agent != "app":
		return router.ErrForbiddenAgent
	}
	return nil
}

func (f *fakeRouter) Listing(router.Caller) ([]json.RawMessage, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tools, nil
}

func (f *fakeRouter) Call(ctx context.Context, c router.Caller, r router.Request) *tool.Result {
	switch r.Name {
	case "echo":
		return tool.Text(string(r.Arguments) + string(r.Meta))
	case "who":
		c.Address = "" // which differs for each connection
		return tool.Text(string(mcpwire.Encode(c)))
	case "steps":
		for i := range 50 {
			r.Progress(tool.Progress{Progress: float64(i + 1), Total: 50})
		}
		return tool.Text("done")
	case "wait":
		w := waiter{ctx, make(chan struct{})}
		f.waiting <- w
		select {
		case <-w.finish:
			return tool.Text("finished")
		case <-ctx.Done():
			return tool.Failure(context.Cause(ctx))
		}
	}
	return f.result
}

func (f *fakeRouter) Release(c router.Caller) { f.released <- c }

func (f *fakeRouter) OnChange(listener func()) func() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listeners[&listener] = true
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.listeners, &listener)
	}
}

func (f *fakeRouter) addTool(definition string) {
	f.mu.Lock()
	f.tools = append(f.tools, json.RawMessage(definition))
	listeners := maps.Clone(f.listeners)
	f.mu.Unlock()
	for listener := range listeners {
		(*listener)()
	}
}

func newGateway(t testing.TB) (*Gateway, *fakeRouter) {
	guard, err := access.New(config.Server{Listen: "127.0.0.1:0", Auth: true, Tokens: []config.Token{
		{Name: "ann", Value: "ann-secret"},
		{Name: "bob", Value: "bob-secret"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	f := newFakeRouter()
	g := New(f, guard, hclog.NewNullLogger())
	t.Cleanup(g.Close)
	return g, f
}

func receive[T any](t testing.TB, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
	}
	return v
}

func contains(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Fatalf("got %.600s\nwant %s in it", got, want)
		}
	}
}

const (
	initialize    = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	ping          = `{"jsonrpc":"2.0","id":"p","method":"ping"}`
	cancelFirst   = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	statelessMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

// call is a tools/call with further members of params.
func call(id int, name string, params ...string) string {
	members := strings.Join(append(params, fmt.Sprintf(`"name":%q`, name)), ",")
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"tools/call","params":{%s},"id":%d}`, members, id)
}

// webClient speaks plain HTTP to a gateway.
type webClient struct {
	t       testing.TB
	url     string
	headers map[string]string
}

func serveHTTP(t testing.TB) (webClient, *fakeRouter) {
	g, f := newGateway(t)
	server := httptest.NewServer(g)
	t.Cleanup(func() {
		g.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return webClient{t, server.URL + "/mcp", map[string]string{
		"Authorization": "Bearer ann-secret",
		"Content-Type":  "application/json",
		"Accept":        "application/json, text/event-stream",
	}}, f
}

func (c webClient) with(header, value string) webClient {
	c.headers = maps.Clone(c.headers)
	c.headers[header] = value
	return c
}

func (c webClient) at(suffix string) webClient {
	c.url += suffix
	return c
}

// stateless sets the headers of a 2026-07-28 call.
func (c webClient) stateless(name string) webClient {
	return c.with("Mcp-Protocol-Version", "2026-07-28").with("Mcp-Method", "tools/call").with("Mcp-Name", name)
}

func (c webClient) open(ctx context.Context, method, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for header, value := range c.headers {
		request.Header.Set(header, value)
	}
	return http.DefaultClient.Do(request)
}

// do returns the status, the session id and the body in one string, or the error.
func (c webClient) do(ctx context.Context, method, body string) string {
	response, err := c.open(ctx, method, body)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("[%d] %s %s", response.StatusCode, response.Header.Get("Mcp-Session-Id"), text)
}

func (c webClient) post(body string) string { return c.do(c.t.Context(), http.MethodPost, body) }

func (c webClient) start(ctx context.Context, body string) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- c.do(ctx, http.MethodPost, body) }()
	return answer
}

func (c webClient) initialized() webClient {
	answer := c.post(initialize)
	contains(c.t, answer, "[200]", `"protocolVersion":"2025-06-18"`)
	return c.with("Mcp-Session-Id", strings.Fields(answer)[1])
}

// pipeClient speaks lines to a gateway.
type pipeClient struct {
	t     testing.TB
	in    *io.PipeWriter
	out   *io.PipeReader
	lines *bufio.Reader
	eof   chan struct{}
	done  chan error
	stop  context.CancelFunc
}

func serveStdio(t testing.TB) (*pipeClient, *fakeRouter) {
	g, f := newGateway(t)
	inReader, inWriter := io.Pipe()
	outReader, outWriter := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	c := &pipeClient{t, inWriter, outReader, bufio.NewReader(outReader), make(chan struct{}), make(chan error, 1), stop}
	go func() {
		c.done <- g.ServeStdio(ctx, inReader, outWriter, router.Caller{Owner: router.LocalOwner}, func() { close(c.eof) })
		outWriter.Close()
	}()
	t.Cleanup(func() {
		stop()
		inWriter.Close()
		outReader.Close()
	})
	return c, f
}

func (c *pipeClient) send(line string) {
	if _, err := io.WriteString(c.in, line+"\n"); err != nil {
		c.t.Fatal(err)
	}
}

// read returns the next line, or "" at the end.
func (c *pipeClient) read() string {
	line, _ := c.lines.ReadString('\n')
	return strings.TrimSuffix(line, "\n")
}

func (c *pipeClient) ask(line string) string {
	c.send(line)
	return c.read()
}

func (c *pipeClient) awaitEnd() {
	if err := receive(c.t, c.done); err != nil {
		c.t.Error(err)
	}
}

func (*fakeRouter) OnOfferChange(func()) func() { return func() {} }

func (*fakeRouter) Instructions(router.Caller) string { return "" }
