package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const (
	annToken = "token-of-ann-0123456789"
	bobToken = "token-of-bob-0123456789"
	camera   = `plugin "data_collection" "screenshot" { builtin = "screenshot" }` + "\n"
)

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
	bob := SignIn(t, base(h), "token", bobToken)
	feed := OpenSocket(t, base(h), Args{"key": bob, "view": "overview"})
	poll.Until(t, "the fixture is listed", func() bool { return len(h.Plugin(t, "fix").Tools) > 0 })
	if seen := feed.Until(`"screenshot"`); !strings.Contains(seen, "of-bob") || strings.Contains(seen, "of-ann") || strings.Contains(seen, `"fix"`) {
		t.Errorf("bob sees %s", seen)
	}
	for _, view := range []string{"tile", "session"} {
		OpenSocket(t, base(h), Args{"key": bob, "view": view, "owner": "ann", "id": "of-ann"}).Closes(4404)
	}
	_, code, _ := strings.Cut(link(t, h), "#code=")
	for _, key := range []string{"", "made-up", bobToken, code} {
		OpenSocket(t, base(h), Args{"key": key, "view": "overview"}).Closes(4401)
	}
	Contains(t, OpenSocket(t, base(h), Args{"key": SignIn(t, base(h), "code", code), "view": "overview"}).Until("overview"), "of-ann", "of-bob", `"fix"`)

	own := OpenSocket(t, base(h), Args{"key": bob, "view": "session", "owner": "bob", "id": "of-bob"})
	own.Send(Args{"type": "take"})
	own.Until("no desktop yet")
	Fetch(t, "POST", base(h)+"/console/sign-out", "", "Authorization", "Bearer "+bob)
	feed.Ends()
	feed.Closes(4401)

	for _, origin := range []string{"http://elsewhere.example", "http://127.0.0.1:1", "null"} {
		_, response, err := websocket.Dial(t.Context(), base(h)+"/console/socket", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		if err == nil || response.StatusCode != http.StatusForbidden {
			t.Errorf("a socket from %s: %v", origin, err)
		}
	}
	if response, _ := Fetch(t, "GET", base(h)+"/console", "", "Host", "rebound.example"); response.StatusCode != http.StatusForbidden {
		t.Errorf("under a foreign name the page answers %s", response.Status)
	}
	response, _ := Fetch(t, "GET", base(h)+"/console", "")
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
	agent, key := h.Connect(t), SignIn(t, base(h), "token", h.Token)
	watch := func(id string) *Socket {
		agent.Call(t, "register_task", Args{"task_id": "t", "session_id": id})
		agent.Call(t, "screenshot", Args{"session_id": id})
		s := OpenSocket(t, base(h), Args{"key": key, "view": "session", "owner": "local", "id": id})
		s.Until("PNG")
		return s
	}
	driven, rival, watched := watch("driven"), watch("driven"), watch("watched")
	driven.Send(Args{"type": "take"})
	driven.Until(`"control":true`)
	rival.Send(Args{"type": "take"})
	rival.Until("somebody else")
	rival.Send(Args{"type": "release"})
	for _, id := range []string{"driven", "watched"} {
		agent.Call(t, "unregister_task", Args{"task_id": "t", "session_id": id})
	}
	Contains(t, watched.Until(`"ended_at"`), "swept")
	Contains(t, h.Run(t, "admin", "session", "list", "--json"), "driven", `"taken_over": true`)
	driven.Send(Args{"type": "release"})
	Contains(t, driven.Until(`"ended_at"`), "swept")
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
	page := OpenSocket(t, base(h), Args{"key": SignIn(t, base(h), "token", h.Token), "view": "session", "owner": "local", "id": "work"})
	page.Send(Args{"type": "take"})
	(<-running).WantError(t, "a person has taken over", "cancelled this call")
	page.Until(`"outcome":"cancelled"`)
	agent.Fail(t, "screenshot", nil, "a person has taken over", "did not run", "gave up after 100ms")
	page.Until(`"outcome":"timeout"`)
}

func TestATakeOverReleasesButtonsAndSuspendsAWait(t *testing.T) {
	h := Start(t, withShell)
	agent := h.Connect(t, Dial{Path: "?session=work"})
	fill(t, agent, "Event Tester", "sh", "-c", "exec stdbuf -oL xev -event button >events")
	agent.Call(t, "execute_command", Args{"command": "xdotool mousemove 600 400 mousedown 1"})
	agent.Call(t, "execute_command", Args{"command": "(until grep -q 'button 3' events; do sleep .1; done; xterm -T signed-in) >/dev/null 2>&1 &"})
	page := OpenSocket(t, base(h), Args{"key": SignIn(t, base(h), "token", h.Token), "view": "session", "owner": "local", "id": "work"})
	waiting := agent.Go(t.Context(), "wait_for", Args{"window": "signed-in", "timeout_ms": 60000})
	page.Until(`wait_for`)
	page.Send(Args{"type": "take"})
	page.Until(`"control":true`)
	page.Send(Args{"type": "input", "events": []Args{{"type": "down", "button": 3, "x": 600, "y": 400}}})
	page.Send(Args{"type": "release"})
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
	OpenSocket(t, first, Args{"key": SignIn(t, first, "code", code), "view": "overview"}).Until("on-stdio")
	if response, _ := Fetch(t, "POST", first+"/console/sign-in", `{"token":""}`); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("signing in with nothing: %s", response.Status)
	}
	if response, _ := Fetch(t, "POST", first+"/mcp", "{}"); response.StatusCode != http.StatusNotFound {
		t.Errorf("MCP on the console's port: %s", response.Status)
	}
}
