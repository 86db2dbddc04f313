package console

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const (
	annToken = "token-of-ann-0123456789"
	bobToken = "token-of-bob-0123456789"
	camera   = `plugin "data_collection" "screenshot" { builtin = "screenshot" }` + "\n"
)

// fetch takes headers as names and values in turn.
func fetch(t testing.TB, method, url, body string, headers ...string) (*http.Response, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(text)
}

func signIn(t testing.TB, base, kind, secret string) (key string) {
	t.Helper()
	var out struct{ Key string }
	if _, text := fetch(t, "POST", base+"/console/sign-in", `{"`+kind+`":"`+secret+`"}`); json.Unmarshal([]byte(text), &out) != nil {
		t.Fatalf("signing in: %s", text)
	}
	return out.Key
}

// A socket reads all the time, as a browser does, and so answers the host's pings.
type socket struct {
	t        testing.TB
	conn     *websocket.Conn
	messages chan string
	err      error // why messages was closed
}

func dial(t testing.TB, base string, hello Args) *socket {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*Patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, base+"/console/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	s := &socket{t: t, conn: conn, messages: make(chan string, 1000)}
	go func() {
		defer close(s.messages)
		for {
			var message []byte
			if _, message, s.err = conn.Read(ctx); s.err != nil {
				return
			}
			if !strings.HasPrefix(string(message), `{"now":`) {
				s.messages <- string(message)
			}
		}
	}()
	s.send(hello)
	return s
}

func (s *socket) send(message Args) {
	s.t.Helper()
	if err := wsjson.Write(s.t.Context(), s.conn, message); err != nil {
		s.t.Fatal(err)
	}
}

// until returns the first message that holds text.
func (s *socket) until(text string) string {
	s.t.Helper()
	for message := range s.messages {
		if strings.Contains(message, text) {
			return message
		}
	}
	s.t.Fatalf("waiting for %s: %v", text, s.err)
	return ""
}

// closes checks that the next thing to arrive is the end of the connection.
func (s *socket) closes(want websocket.StatusCode) {
	s.t.Helper()
	if message, more := <-s.messages; more {
		s.t.Fatalf("got %q, want the close status %d", message, want)
	} else if websocket.CloseStatus(s.err) != want {
		s.t.Fatalf("got %v, want the close status %d", s.err, want)
	}
}

func TestTokensAndSitesAreKeptApart(t *testing.T) {
	h := Start(t, camera+Declare(t, "fix", "")+`
server {
  listen = "127.0.0.1:0"
  token "ann" { value = "`+annToken+`" }
  token "bob" {
    value  = "`+bobToken+`"
    agents = ["looker"]
  }
}
agent "all" {
  root "default" { plugins = ["screenshot", "fix"] }
}
agent "looker" {
  root "default" { plugins = ["screenshot"] }
}`)
	h.Connect(t, Dial{Token: annToken}).Call(t, "register_task", Args{"task_id": "t", "session_id": "of-ann"})
	h.Connect(t, Dial{Token: bobToken}).Call(t, "register_task", Args{"task_id": "t", "session_id": "of-bob"})
	bob := signIn(t, base(h), "token", bobToken)
	feed := dial(t, base(h), Args{"key": bob, "view": "overview"})
	poll.Until(t, "the fixture is listed", func() bool { return len(h.Plugin(t, "fix").Tools) > 0 })
	if seen := feed.until(`"screenshot"`); !strings.Contains(seen, "of-bob") || strings.Contains(seen, "of-ann") || strings.Contains(seen, `"fix"`) {
		t.Errorf("bob sees %s", seen)
	}
	for _, view := range []string{"tile", "session"} {
		dial(t, base(h), Args{"key": bob, "view": view, "owner": "ann", "id": "of-ann"}).closes(4404)
	}
	_, code, _ := strings.Cut(link(t, h), "#code=")
	for _, key := range []string{"", "made-up", bobToken, code} {
		dial(t, base(h), Args{"key": key, "view": "overview"}).closes(4401)
	}
	Contains(t, dial(t, base(h), Args{"key": signIn(t, base(h), "code", code), "view": "overview"}).until("overview"), "of-ann", "of-bob", `"fix"`)

	own := dial(t, base(h), Args{"key": bob, "view": "session", "owner": "bob", "id": "of-bob"})
	own.send(Args{"type": "take"})
	own.until("no desktop yet")
	fetch(t, "POST", base(h)+"/console/sign-out", "", "Authorization", "Bearer "+bob)
	for range feed.messages { // what was on its way
	}
	feed.closes(4401)

	for _, origin := range []string{"http://elsewhere.example", "http://127.0.0.1:1", "null"} {
		_, response, err := websocket.Dial(t.Context(), base(h)+"/console/socket", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		if err == nil || response.StatusCode != http.StatusForbidden {
			t.Errorf("a socket from %s: %v", origin, err)
		}
	}
	if response, _ := fetch(t, "GET", base(h)+"/console", "", "Host", "rebound.example"); response.StatusCode != http.StatusForbidden {
		t.Errorf("under a foreign name the page answers %s", response.Status)
	}
	response, _ := fetch(t, "GET", base(h)+"/console", "")
	Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
	if log := h.Log(); strings.Contains(log, bob) || strings.Contains(log, bobToken) || strings.Contains(log, code) {
		t.Error("a secret is in the log")
	}
}

func TestTakingOverKeepsASessionAndWatchingDoesNot(t *testing.T) {
	h := Start(t, camera+`
sessions {
  idle_timeout   = "1s"
  sweep_interval = "100ms"
}`)
	agent, key := h.Connect(t), signIn(t, base(h), "token", h.Token)
	watch := func(id string) *socket {
		agent.Call(t, "register_task", Args{"task_id": "t", "session_id": id})
		agent.Call(t, "screenshot", Args{"session_id": id})
		s := dial(t, base(h), Args{"key": key, "view": "session", "owner": "local", "id": id})
		s.until("PNG")
		return s
	}
	driven, rival, watched := watch("driven"), watch("driven"), watch("watched")
	driven.send(Args{"type": "take"})
	driven.until(`"control":true`)
	rival.send(Args{"type": "take"})
	rival.until("somebody else")
	rival.send(Args{"type": "release"})
	for _, id := range []string{"driven", "watched"} {
		agent.Call(t, "unregister_task", Args{"task_id": "t", "session_id": id})
	}
	Contains(t, watched.until(`"ended_at"`), "swept")
	Contains(t, h.Run(t, "admin", "session", "list", "--json"), "driven", `"taken_over": true`)
	driven.send(Args{"type": "release"})
	Contains(t, driven.until(`"ended_at"`), "swept")
}

func TestCallsThatATakeOverEndsHaveTheirOutcome(t *testing.T) {
	h := Start(t, `
plugin "action" "shell" { builtin = "shell" }
plugin "data_collection" "screenshot" {
  builtin = "screenshot"
  timeout = "100ms"
}`)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	running := agent.Go(t.Context(), "execute_command", Args{"command": "touch started; sleep 600", "timeout": 600})
	awaitFile(t, agent, "started && echo yes", "yes")
	page := dial(t, base(h), Args{"key": signIn(t, base(h), "token", h.Token), "view": "session", "owner": "local", "id": "work"})
	page.send(Args{"type": "take"})
	(<-running).WantError(t, "a person has taken over", "cancelled this call")
	page.until(`"outcome":"cancelled"`)
	agent.Fail(t, "screenshot", nil, "a person has taken over", "did not run", "gave up after 100ms")
	page.until(`"outcome":"timeout"`)
}

func TestATakeOverReleasesButtonsAndSuspendsAWait(t *testing.T) {
	h := Start(t, withShell)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	fill(t, agent, "Event Tester", "sh", "-c", "exec stdbuf -oL xev -event button >events")
	agent.Call(t, "execute_command", Args{"command": "xdotool mousemove 600 400 mousedown 1"})
	agent.Call(t, "execute_command", Args{"command": "(until grep -q 'button 3' events; do sleep .1; done; xterm -T signed-in) >/dev/null 2>&1 &"})
	page := dial(t, base(h), Args{"key": signIn(t, base(h), "token", h.Token), "view": "session", "owner": "local", "id": "work"})
	waiting := agent.Go(t.Context(), "wait_for", Args{"window": "signed-in", "timeout_ms": 60000})
	page.until(`wait_for`)
	page.send(Args{"type": "take"})
	page.until(`"control":true`)
	page.send(Args{"type": "input", "events": []Args{{"type": "down", "button": 3, "x": 600, "y": 400}}})
	page.send(Args{"type": "release"})
	if r := <-waiting; r.IsError {
		t.Errorf("the wait was not resumed: %s", r.Text)
	}
	awaitFile(t, agent, "events", `(?s)ButtonRelease.*button 1,.*ButtonPress.*button 3,`)
}

func TestHostOnStdioListensOnceAsked(t *testing.T) {
	h := Prepare(t, camera)
	agent := h.ConnectStdio(t, Dial{})
	agent.Call(t, "register_task", Args{"task_id": "t", "session_id": "on-stdio"})
	if strings.Contains(h.Log(), "http://") {
		t.Fatal("the host listens before it was asked to")
	}
	first, code, _ := strings.Cut(link(t, h), "/console#code=")
	if second := link(t, h); !strings.HasPrefix(first, "http://127.0.0.1:") || !strings.HasPrefix(second, first+"/") {
		t.Errorf("the links go to %s and %s", first, second)
	}
	dial(t, first, Args{"key": signIn(t, first, "code", code), "view": "overview"}).until("on-stdio")
	if response, _ := fetch(t, "POST", first+"/console/sign-in", `{"token":""}`); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("signing in with nothing: %s", response.Status)
	}
	if response, _ := fetch(t, "POST", first+"/mcp", "{}"); response.StatusCode != http.StatusNotFound {
		t.Errorf("MCP on the console's port: %s", response.Status)
	}
}
