package team

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// openStream opens the stream of a transport session, and returns a channel that is closed at its end.
func openStream(t *testing.T, h *Host, token string) <-chan struct{} {
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	bearer := "Bearer " + valueOf(token)
	opened, _ := Fetch(t, "POST", h.URL, initialize, "Authorization", bearer, "Content-Type", "application/json")
	r, _ := http.NewRequestWithContext(t.Context(), "GET", h.URL, nil)
	r.Header = http.Header{"Authorization": {bearer}, "Mcp-Session-Id": opened.Header["Mcp-Session-Id"]}
	response, err := http.DefaultClient.Do(r)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%v, %v", response, err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
	}()
	return ended
}

func wantStatus(t *testing.T, url, value string, want int) {
	t.Helper()
	if response, text := Fetch(t, "GET", url, "", "Authorization", "Bearer "+value); response.StatusCode != want {
		t.Errorf("%s: status %d, want %d: %s", url, response.StatusCode, want, text)
	}
}

func TestRemovedTokenLosesAllAtOnceAndNoOtherDoes(t *testing.T) {
	plugin := Declare(t, "own", "")
	h := Start(t, plugin+server("ann", "bob"))
	annCall, bobCall := as(t, h, "ann").Wait(t.Context(), t, "own_wait", Args{}), as(t, h, "bob").Wait(t.Context(), t, "own_wait", Args{})
	annStream, bobStream := openStream(t, h, "ann"), openStream(t, h, "bob")
	key := SignIn(t, base(h), "token", valueOf("ann"))
	page := OpenSocket(t, base(h), Args{"view": "overview", "key": key})
	page.Until("overview")

	reload(t, h, plugin+server("bob", "cy"), `removed token "ann"`, `added token "cy"`)
	wantStatus(t, h.URL, valueOf("ann"), http.StatusUnauthorized)
	wantStatus(t, base(h)+"/console/files", key, http.StatusUnauthorized)
	(<-annCall.Done).WantError(t, "token")
	poll.Until(t, "the plugin is told", annCall.Cancelled)
	<-annStream
	if status := page.Ends(); status != 4401 {
		t.Errorf("the console was closed with %d", status)
	}
	if sessions := h.Run(t, "admin", "session", "list"); strings.Contains(sessions, "ann") {
		t.Errorf("its session is left:\n%s", sessions)
	}

	as(t, h, "cy").Call(t, "own_pid", nil)
	bobCall.Finish(t)
	select {
	case <-bobStream:
		t.Error("the other token's stream has ended")
	default:
	}
	Contains(t, h.Run(t, "client-config", "claude-code"), valueOf("bob"))
}

func TestNewValueKeepsATokensSessions(t *testing.T) {
	config := Declare(t, "own", `scope = "session"`) + server("ann")
	h := Start(t, config)
	before := as(t, h, "ann").Call(t, "own_pid", nil).Text
	reload(t, h, strings.Replace(config, valueOf("ann"), valueOf("new"), 1), "revoked")
	wantStatus(t, h.URL, valueOf("ann"), http.StatusUnauthorized)
	if after := as(t, h, "new").Call(t, "own_pid", nil).Text; after != before {
		t.Errorf("its instance was %s, and is %s", before, after)
	}
}

func TestTokenRemovedByMistakeGetsItsPersistentSessionBack(t *testing.T) {
	config := Declare(t, "in", `scope = "desktop"`) + desktop("persist = true")
	h := Start(t, config+server("ann", "bob"))
	as(t, h, "ann").Call(t, "in_run", Args{"script": "echo kept >~/note", "session_id": "work"})
	reload(t, h, config+server("bob"))
	poll.Until(t, "the session has ended", func() bool { return !strings.Contains(h.Run(t, "admin", "session", "list"), "work") })
	reload(t, h, config+server("ann", "bob"), `added token "ann"`)
	Contains(t, as(t, h, "ann").Call(t, "in_run", Args{"script": "cat ~/note", "session_id": "work"}).Text, "kept")
}

func TestTokensAreServedInTurn(t *testing.T) {
	h := Start(t, Declare(t, "in", `scope = "desktop"`)+server("ann", "bob")+desktop("max = 1\nacquire_timeout = \"5m\""))
	ann, bob := as(t, h, "ann"), as(t, h, "bob")
	ann.Call(t, "in_pid", Args{"session_id": "first"})
	queued := 0
	queue := func(c *Client, session string) <-chan Result {
		done := c.Go(t.Context(), "in_pid", Args{"session_id": session})
		queued++
		poll.Until(t, "it is in the queue", func() bool {
			var stats struct{ Pool struct{ Waiting int } }
			c.Call(t, "get_session_stats", nil).Decode(t, &stats)
			return stats.Pool.Waiting == queued
		})
		return done
	}
	a1, a2, b1, b2 := queue(ann, "a1"), queue(ann, "a2"), queue(bob, "b1"), queue(bob, "b2")
	for _, turn := range []struct {
		holder  *Client
		session string
		next    <-chan Result
	}{{ann, "first", b1}, {bob, "b1", a1}, {ann, "a1", b2}, {bob, "b2", a2}} {
		turn.holder.Call(t, "cleanup_session", Args{"session_id": turn.session})
		if r := <-turn.next; r.IsError {
			t.Fatalf("after %s: %s", turn.session, r.Text)
		}
	}
}

func TestDesktopsAndTheirSnapshotsAreConfined(t *testing.T) {
	config := func(shop string) string {
		return Declare(t, "in", `scope = "desktop"`) + Declare(t, "own", "") + desktop("") + desktop("name = \"shop\"\n"+shop) + `
agent "worker" {
  root "default" { plugins = ["in"] }
}
agent "clerk" {
  root "default" { plugins = ["own"] }
}` + server("ann", `bob desktops = ["default"]`, `cy agents = ["clerk"]`)
	}
	h := Start(t, config(""))
	ann, bob, cy := as(t, h, "ann"), as(t, h, "bob"), as(t, h, "cy")
	ann.Call(t, "in_pid", nil)
	ann.Call(t, "save_desktop", Args{"name": "login"})
	reload(t, h, config(`snapshot = "ann/login"`))

	bob.Fail(t, "start_session", Args{"desktop": "shop"}, `may use only: default`)
	bob.Fail(t, "start_session", Args{"snapshot": "ann/login"}, "you have none")
	wantStatus(t, h.URL+"?desktop=shop", valueOf("bob"), http.StatusForbidden)
	if stats := bob.Call(t, "get_session_stats", nil).Text; strings.Contains(stats, "shop") {
		t.Errorf("it is offered: %s", stats)
	}
	cy.Fail(t, "start_session", Args{"snapshot": "ann/login"}, "may not use a desktop")
	cy.Fail(t, "save_desktop", Args{"name": "mine"}, "may not use a desktop")
}

func TestPluginForADesktopNeverRunsOnTheHost(t *testing.T) {
	h := Start(t, "")
	mark, file := filepath.Join(h.Dir, "ran"), filepath.Join(h.Dir, "add.hcl")
	block := `plugin "action" "p" {
  command = ["sh", "-c", "touch ` + mark + ` && exec ` + Fixture(t) + `"]
  scope   = "desktop"
}`
	if err := os.WriteFile(file, []byte(block), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := h.Try(t, "admin", "plugin", "add", file); err == nil {
		t.Errorf("it cannot run in a desktop, and was added: %s", out)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("it ran on the host")
	}
}

func TestLimitThatCannotBeEnforcedStopsTheStart(t *testing.T) {
	h := Prepare(t, desktop(`memory = "1GiB"`))
	h.Wrapper = []string{"bwrap", "--dev-bind", "/", "/", "--tmpfs", "/sys/fs/cgroup", "--"} // scripts/test-limits has the rest, in a guest
	if _, err := h.Try(t, "run", h.Config); err == nil || !strings.Contains(err.Error(), "cannot be enforced: there is no cgroup v2") {
		t.Errorf("got %v", err)
	}
}
