package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

func callerOf(t *testing.T, answer string) (caller router.Caller) {
	t.Helper()
	var response struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal([]byte(answer[strings.Index(answer, "{"):]), &response); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(response.Result.Content[0].Text), &caller); err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestEachHandshakeRevisionIsAgreed(t *testing.T) {
	c, _ := serveHTTP(t)
	for _, version := range mcp.LegacyProtocolVersions() {
		contains(t, c.post(strings.Replace(initialize, "2025-06-18", version, 1)), `"protocolVersion":"`+version, `"listChanged":true`)
	}
}

func TestTokenAndURLMakeTheCaller(t *testing.T) {
	c, _ := serveHTTP(t)
	for _, test := range []struct {
		client webClient
		want   router.Caller
	}{
		{c.at("/"), router.Caller{Owner: "ann"}},
		{c.with("Authorization", "Bearer bob-secret"), router.Caller{Owner: "bob"}},
		{c.at("/app/a%2Fb.exe"), router.Caller{Owner: "ann", Agents: []string{"app"}, Agent: "app", Root: "a/b.exe"}},
		{c.at("?session=my+one").initialized(), router.Caller{Owner: "ann", Session: "my one"}},
	} {
		if diff := cmp.Diff(test.want, callerOf(t, test.client.post(call(1, "who")))); diff != "" {
			t.Errorf("%s: %s", test.client.url, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	c, _ := serveHTTP(t)
	echo := call(1, "echo", statelessMeta)
	for want, got := range map[string]string{
		"[401]  no token":           c.with("Authorization", "").post(ping),
		"[403]  pages of":           c.with("Origin", "https://other.example").post(ping),
		"[403]  forbidden agent":    c.with("Authorization", "Bearer bob-secret").at("/other").post(ping),
		"[404]  unknown agent":      c.at("/nobody").post(ping),
		"[404]  MCP is served at":   c.at("/a/b/c").post(ping),
		"[404]  this transport":     c.with("Mcp-Session-Id", "invented").post(ping),
		"[400]  the URL's query":    c.at("?session=%zz").post(ping),
		"[405]  this is an MCP":     c.do(t.Context(), http.MethodGet, ""),
		"[415]":                     c.with("Content-Type", "text/plain").post(ping),
		"[413]":                     c.post(call(1, strings.Repeat("x", maxMessage))),
		`"requested":"2020-01-01"`:  c.with("Mcp-Protocol-Version", "2020-01-01").post(ping),
		"must repeat the revision":  c.post(echo),
		"_meta needs the revision":  c.stateless("echo").post(call(1, "echo")),
		`"id":"p","error"`:          c.stateless("echo").post("[" + cancelFirst + "," + ping + "]"),
		"does not match body value": c.stateless("who").post(echo),
	} {
		contains(t, got, want)
	}
}

func TestOversizedBodyOfUnknownLengthIsRefused(t *testing.T) {
	g, _ := newGateway(t)
	request := postRequest(io.MultiReader(strings.NewReader(call(1, strings.Repeat("x", maxMessage)))))
	recorder := httptest.NewRecorder()
	g.ServeHTTP(recorder, request)
	contains(t, recorder.Body.String(), "the limit is 16 MiB")
}

func postRequest(body io.Reader) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", body)
	request.Header.Set("Authorization", "Bearer ann-secret")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	return request
}

func TestParameterHeadersFollowTheToolList(t *testing.T) {
	c, f := serveHTTP(t)
	c, f.result = c.stateless("placed"), tool.Text("ran")
	body := call(1, "placed", statelessMeta, `"arguments":{"region":"north"}`)
	contains(t, c.post(body), "ran")
	f.addTool(`{"name":"placed","inputSchema":{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}}`)
	contains(t, c.post(body), "[400]", "missing header")
	contains(t, c.with("Mcp-Param-Region", "south").post(body), "[400]")
	contains(t, c.with("Mcp-Param-Region", "north").post(body), "ran")
}

func TestAnotherTokenCannotTouchASession(t *testing.T) {
	c, f := serveHTTP(t)
	ann := c.initialized()
	answer := ann.start(t.Context(), call(1, "wait"))
	running := receive(t, f.waiting)

	bob := ann.with("Authorization", "Bearer bob-secret")
	contains(t, bob.post(call(2, "who")), "[404]")
	contains(t, bob.post(cancelFirst), "[404]")
	contains(t, bob.do(t.Context(), http.MethodGet, ""), "[404]")
	contains(t, bob.do(t.Context(), http.MethodDelete, ""), "[404]")

	close(running.finish)
	contains(t, receive(t, answer), "finished")
}

func TestCancellationReachesOnlyTheClientsOwnCall(t *testing.T) {
	c, f := serveHTTP(t)
	first, second := c.initialized(), c.initialized()
	answer := first.start(t.Context(), call(1, "wait"))
	inSession := receive(t, f.waiting)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	c.stateless("wait").start(ctx, call(1, "wait", statelessMeta))
	stateless := receive(t, f.waiting)

	for _, other := range []webClient{second, c, c.stateless("")} {
		contains(t, other.post(cancelFirst), "[202]")
	}
	contains(t, first.post(strings.Replace(cancelFirst, "1", `"1"`, 1)), "[202]")
	if inSession.ctx.Err() != nil || stateless.ctx.Err() != nil {
		t.Fatal("a call was cancelled by someone else, or by another id")
	}

	first.post(cancelFirst)
	contains(t, receive(t, answer), "the client cancelled")
	hangUp()
	receive(t, stateless.ctx.Done())
}

func TestDeleteCancelsCallsAndReleasesTheImplicitSession(t *testing.T) {
	c, f := serveHTTP(t)
	first, second := c.initialized(), c.initialized()
	caller := callerOf(t, first.post(call(1, "who")))
	if !caller.Implicit || caller.Session == callerOf(t, second.post(call(1, "who"))).Session {
		t.Fatalf("%+v is not a session of its own", caller)
	}
	answer := first.start(t.Context(), call(1, "wait"))
	receive(t, f.waiting)

	contains(t, first.do(t.Context(), http.MethodDelete, ""), "[200]")
	contains(t, receive(t, answer), "closed its transport session")
	if diff := cmp.Diff(caller, receive(t, f.released)); diff != "" {
		t.Error(diff)
	}
	contains(t, first.post(ping), "[404]")
	contains(t, second.post(ping), "[200]")
}

func TestProgressPrecedesTheResultOverHTTP(t *testing.T) {
	c, _ := serveHTTP(t)
	body := call(1, "steps", `"_meta":{"progressToken":9007199254740993}`)
	before, _, done := strings.Cut(c.post(body), `"result"`)
	if n := strings.Count(before, `"progressToken":9007199254740993`); n != 50 || !done {
		t.Errorf("%d reports before the result, want 50", n)
	}
	contains(t, c.with("Accept", "application/json").post(body), `[200]  {"jsonrpc":"2.0","id":1,"result"`)
}

func TestChangeIsAnnouncedOnTheNewestStream(t *testing.T) {
	c, f := serveHTTP(t)
	c = c.initialized()
	var streams []io.Reader
	for range 2 {
		response, err := c.open(t.Context(), http.MethodGet, "")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		streams = append(streams, response.Body)
	}
	if _, err := io.ReadAll(streams[0]); err != nil {
		t.Fatal(err)
	}
	f.addTool(`{"name":"new"}`)
	event, _ := bufio.NewReader(streams[1]).ReadString('}')
	contains(t, event, "notifications/tools/list_changed")
}

func TestClientWithoutAStreamHearsOfAChangeWithItsNextCall(t *testing.T) {
	c, f := serveHTTP(t)
	c = c.initialized()
	f.addTool(`{"name":"new"}`)
	contains(t, c.post(call(1, "echo")), "notifications/tools/list_changed", `"result"`)
	contains(t, c.post(call(2, "echo")), `[200]  {"jsonrpc":"2.0","id":2`)
}

func TestCloseEndsStreamsButNotCalls(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g, f := newGateway(t)
		s, _ := g.sessions.open("ann")
		get := postRequest(nil)
		get.Method = http.MethodGet
		get.Header.Set("Mcp-Session-Id", s.id)
		listen := postRequest(strings.NewReader(`{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + statelessMeta + `}}`))
		listen.Header.Set("Mcp-Protocol-Version", "2026-07-28")
		listen.Header.Set("Mcp-Method", "subscriptions/listen")
		stream, subscription := record(g, get), record(g, listen)
		answer := record(g, postRequest(strings.NewReader(call(1, "wait"))))
		synctest.Wait()
		f.addTool(`{"name":"new"}`)
		synctest.Wait()

		g.Close()
		contains(t, receive(t, stream), "list_changed")
		contains(t, receive(t, subscription), "acknowledged", `list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":7}}`, `"id":7,"result"`)
		contains(t, receive(t, record(g, postRequest(strings.NewReader(initialize)))), "shutting down")
		close(receive(t, f.waiting).finish)
		contains(t, receive(t, answer), "finished")
	})
}

func record(g *Gateway, request *http.Request) <-chan string {
	body := make(chan string, 1)
	go func() {
		recorder := httptest.NewRecorder()
		g.ServeHTTP(recorder, request)
		body <- recorder.Body.String()
	}()
	return body
}

func TestSessionExpiresOnlyWhenIdle(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g, f := newGateway(t)
		s, _ := g.sessions.open("ann")
		request := postRequest(strings.NewReader(call(1, "wait")))
		request.Header.Set("Mcp-Session-Id", s.id)
		answer := record(g, request)

		time.Sleep(sessionTTL + time.Hour)
		close(receive(t, f.waiting).finish)
		body := receive(t, answer)
		contains(t, body, "finished")
		if n, want := strings.Count(body, ": waiting"), int(sessionTTL/keepAlive); n < want {
			t.Errorf("%d signs of life during the call, want at least %d", n, want)
		}

		time.Sleep(sessionTTL - time.Second)
		if len(f.released) > 0 {
			t.Fatal("released early")
		}
		if got := receive(t, f.released); got.Session != s.implicit || g.sessions.hold("ann", s.id) != nil {
			t.Errorf("released %+v, and the session should be gone", got)
		}
		if len(f.listeners) != 1 {
			t.Errorf("%d listeners, want only the gateway's own", len(f.listeners))
		}
	})
}

func TestAtTheLimitTheLongestIdleSessionGoes(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g, f := newGateway(t)
		bobs, _ := g.sessions.open("bob")
		var anns []*session
		for range maxSessions {
			s, _ := g.sessions.open("ann")
			anns = append(anns, s)
			time.Sleep(time.Millisecond)
		}
		g.sessions.hold("ann", anns[0].id)
		if _, err := g.sessions.open("ann"); err != nil {
			t.Fatal(err)
		}
		if got := receive(t, f.released); got.Session != anns[1].implicit || g.sessions.hold("bob", bobs.id) == nil {
			t.Errorf("released %+v, want ann's oldest that is not in use", got)
		}
	})
}
