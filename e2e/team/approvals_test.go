package team

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestWaitingCallHoldsNoDesktopAndNoWorker(t *testing.T) {
	h := Start(t, Declare(t, "in", `scope = "desktop"`)+Declare(t, "own", "")+`
execution { workers = 1 }
approval { tools = ["in_run", "action::misspelt"] }`)
	Contains(t, h.Log(), `"action::misspelt" matches no tool`)
	progress := make(chan string, 100)
	c := h.Connect(t, Dial{Options: &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
		progress <- r.Params.Message
	}}})
	done := c.Go(t.Context(), "in_run", Args{"script": "echo done"})
	id := next(t, h, "approval").ID
	Contains(t, <-progress, "approval", id)
	c.Call(t, "own_pid", nil)
	Contains(t, h.Run(t, "admin", "approval", "show", id), "echo done", "no desktop yet")
	h.Run(t, "admin", "approval", "approve", id)
	Contains(t, (<-done).Text, "done")

	done = c.Go(t.Context(), "in_run", Args{"script": "true"})
	screen := filepath.Join(h.Dir, "screen.png")
	h.Run(t, "admin", "approval", "show", next(t, h, "approval").ID, "--out", screen)
	if picture, _ := os.ReadFile(screen); !strings.HasPrefix(string(picture), "\x89PNG") {
		t.Errorf("the screen is %.20q", picture)
	}
	h.Signal(t, syscall.SIGTERM)
	(<-done).WantError(t, "not run", "shutting down")
}

func TestWaitEndsWithItsTimeItsClientOrItsSession(t *testing.T) {
	h := Start(t, Declare(t, "own", "")+`
approval {
  tools   = ["own_pid"]
  timeout = "100ms"
}
approval { tools = ["own_*"] }`)
	c := h.Connect(t)
	c.Fail(t, "own_pid", nil, "not run", "timed out after 100ms")

	ctx, leave := context.WithCancel(t.Context())
	c.Go(ctx, "own_zero", nil)
	id := next(t, h, "approval").ID
	leave()
	poll.Until(t, "the request is withdrawn", func() bool { return len(waiting(t, h, "approval")) == 0 })
	if _, err := h.Try(t, "admin", "approval", "approve", id); err == nil {
		t.Error("a call whose client has gone was approved")
	}

	done := c.Go(t.Context(), "own_zero", nil)
	next(t, h, "approval")
	c.Call(t, "cleanup_session", nil)
	(<-done).WantError(t, "cleanup_session")
}

func TestArgumentsReadAsTheyAct(t *testing.T) {
	h := Start(t, Declare(t, "own", "")+`approval { tools = ["own_echo"] }`)
	done := make(chan string, 1)
	go func() {
		out, _ := h.Try(t, "call", "own_echo", `{"text":"shown","text":"<a>\u202eb\u009b"}`)
		done <- out
	}()
	id := next(t, h, "approval").ID
	for _, command := range [][]string{{"list"}, {"show", id}} {
		shown := h.Run(t, append([]string{"admin", "approval"}, command...)...)
		if Contains(t, shown, `"<a>\u202eb\u009b"`); strings.Contains(shown, `"shown"`) {
			t.Errorf("a value that does not count is in:\n%s", shown)
		}
	}
	h.Run(t, "admin", "approval", "approve", id)
	Contains(t, <-done, "<a>\u202eb\u009b")
}

func TestAskPerson(t *testing.T) {
	h := Start(t, Bundled+server("ann"))
	ann := as(t, h, "ann")
	ann.Fail(t, "ask_person", Args{"message": "Anyone?", "timeout": 0.05}, "nobody answered")

	done := ann.Go(t.Context(), "ask_person", Args{"message": "Which size?"})
	h.Run(t, "admin", "question", "answer", next(t, h, "question").ID, "Large")
	Contains(t, (<-done).Text, "answered: Large")

	ann.Call(t, "screenshot", nil)
	done = ann.Go(t.Context(), "ask_person", Args{"message": "Please log in."})
	key := SignIn(t, base(h), "token", valueOf("ann"))
	OpenSocket(t, base(h), Args{"view": "overview", "key": key}).Until("Please log in.")
	page := OpenSocket(t, base(h), Args{"view": "session", "key": key, "owner": "ann", "id": "default"})
	page.Send(Args{"type": "take"})
	if page.Until(`"control":true`); len(done) > 0 {
		t.Fatal("it returned before the hand-back")
	}
	page.Send(Args{"type": "release"})
	Contains(t, (<-done).Text, "handed it back")
}
