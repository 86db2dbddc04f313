// Package tasks_test gives the real host agent tasks, with a scripted model behind each API.
package tasks_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
	"github.com/deskhost/deskhost/internal/poll"
)

type (
	request = modeltest.Request
	reply   = modeltest.Reply
)

const camera = `plugin "data_collection" "screenshot" { builtin = "screenshot" }` + "\n"

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range modeltest.APIs() {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

// desktops declares a pool, and returns the directory that its desktops see as /mnt/work.
func desktops(t *testing.T, settings string) (block, dir string) {
	dir, err := os.MkdirTemp("", "tasks")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o777); err != nil { // the desktop may run as another user
		t.Fatal(err)
	}
	return fmt.Sprintf(`
desktop "xvfb" {
  warm    = 0
  network = "none"
  %s
  mount {
    source   = %q
    target   = "/mnt/work"
    writable = true
  }
}
`, settings, dir), dir
}

func wantFile(t *testing.T, dir, name, want string) {
	t.Helper()
	poll.Until(t, fmt.Sprintf("%s holds %q", name, want), func() bool {
		got, _ := os.ReadFile(filepath.Join(dir, name))
		return string(got) == want
	})
}

func wantScreenshots(t *testing.T, r Result, n int) {
	t.Helper()
	if len(r.Images) != n {
		t.Fatalf("got %d images, want %d, with %q", len(r.Images), n, r.Text)
	}
	for _, shot := range r.Images {
		if size, _, err := image.DecodeConfig(bytes.NewReader(shot.Data)); err != nil || size.Width != 1280 {
			t.Fatalf("the screenshot is %+v (%v)", size, err)
		}
	}
}

type stats struct {
	Sessions map[string]struct {
		Active int `json:"active_tasks"`
	}
	Pool struct {
		InUse   int `json:"in_use"`
		Waiting int
	}
}

func statsOf(t *testing.T, c *Client) (s stats) {
	t.Helper()
	c.Call(t, "get_session_stats", nil).Decode(t, &s)
	return s
}

// gate holds the model in thought until the test lets it answer.
type gate struct {
	asked  chan *request
	answer chan reply
}

func newGate() gate { return gate{make(chan *request, 200), make(chan reply)} }

func (g gate) think(r *request) reply {
	g.asked <- r
	select {
	case answer := <-g.answer:
		return answer
	case <-r.Context.Done():
		return reply{}
	}
}

func receive[T any](t *testing.T, what string, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(Patience):
		t.Fatalf("gave up waiting until %s", what)
		panic("unreachable")
	}
}

func (g gate) await(t *testing.T) *request {
	t.Helper()
	return receive(t, "the model is asked", g.asked)
}

// listener keeps a client's progress notifications.
type listener struct {
	mu    sync.Mutex
	heard []*mcp.ProgressNotificationParams
}

func (l *listener) dial() Dial {
	return Dial{Options: &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.heard = append(l.heard, r.Params)
	}}}
}

func (l *listener) all() []*mcp.ProgressNotificationParams {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.heard)
}

func (l *listener) count(message string) (n int) {
	for _, p := range l.all() {
		if strings.Contains(p.Message, message) {
			n++
		}
	}
	return n
}

func TestTaskIsDoneInAnEditorThoughTheModelThinksPastTheIdleTimeout(t *testing.T) {
	const text = "Zoë paid 12 € for 東京"
	eachAPI(t, func(t *testing.T, api string) {
		look := modeltest.Call{Name: "data_collection__screenshot", Arguments: "{}"}
		g, script := newGate(), modeltest.Play(
			reply{Text: "I will open the editor.", Calls: []modeltest.Call{
				{Name: "action__launch_app", Arguments: `{"command":["mousepad","/mnt/work/note.txt"],"timeout_ms":90000}`}, look,
			}},
			reply{},
			reply{Calls: []modeltest.Call{{Name: "action__press_keys", Arguments: `{"keys":"ctrl+s"}`}, look}},
			reply{Text: "The note is saved."},
		)
		server := modeltest.New(t, api, func(r *request) reply {
			if r.Step == 2 {
				return g.think(r)
			}
			return script(r)
		})
		pool, dir := desktops(t, "")
		if err := os.WriteFile(filepath.Join(dir, "note.txt"), nil, 0o666); err != nil || os.Chmod(filepath.Join(dir, "note.txt"), 0o666) != nil {
			t.Fatal("the note cannot be made: ", err)
		}
		h := Start(t, Bundled+pool+server.Listen("keep_images = 2")+"sessions {\n idle_timeout = \"300ms\"\n sweep_interval = \"50ms\"\n}",
			"ANTHROPIC_AUTH_TOKEN=stray", "OPENAI_ORG_ID=stray", "OPENAI_API_KEY=stray")
		var progress listener
		c := h.Connect(t, progress.dial())
		done := c.Go(t.Context(), "run_cua_task", Args{"task": "Write the note.", "session_id": "writer"})

		g.await(t)
		c.Call(t, "register_task", Args{"task_id": "brief", "ttl": 0.01, "session_id": "idle"})
		poll.Until(t, "an idle session is swept, and heartbeats come", func() bool {
			return len(statsOf(t, c).Sessions) == 1 && progress.count("step 2: waiting for the model") >= 2
		})
		if s := statsOf(t, c); s.Sessions["writer"].Active != 1 {
			t.Errorf("while the model thinks: %+v", s)
		}
		g.answer <- reply{Calls: []modeltest.Call{{Name: "action__type_text", Arguments: `{"role":"textbox","text":"` + text + `"}`}, look}}

		r := receive(t, "the task ends", done)
		Contains(t, r.Text, "I will open the editor.\nThe note is saved.", "[4 steps; ", fmt.Sprintf("%d output tokens", 4*modeltest.OutputTokens))
		if r.IsError || strings.Contains(r.Text, " 0 of them from the cache") {
			t.Errorf("got %q (error: %v)", r.Text, r.IsError)
		}
		wantScreenshots(t, r, 1)
		for i, sent := range server.Requests() {
			if sent.Task != "Write the note." || len(sent.Images) != min(i, 2) || strings.Contains(fmt.Sprint(sent.Header), "stray") ||
				slices.ContainsFunc(sent.Results, func(r modeltest.Result) bool { return r.Failed }) {
				t.Errorf("request %d has the task %q, %d images, the results %v and %v", i+1, sent.Task, len(sent.Images), sent.Results, sent.Header)
			}
		}
		wantFile(t, dir, "note.txt", text)
		poll.Until(t, "the last action is reported", func() bool { return progress.count("step 3: action__press_keys") > 0 })
		for i, heard := 1, progress.all(); i < len(heard); i++ {
			if heard[i].Progress <= heard[i-1].Progress {
				t.Errorf("progress went from %v to %v", heard[i-1].Progress, heard[i].Progress)
			}
		}
		poll.Until(t, "the session is swept afterwards", func() bool { return len(statsOf(t, c).Sessions) == 0 })
		if log := h.Log(); strings.Contains(log, modeltest.Key) || strings.Contains(log, "Write the note") || strings.Contains(log, "Zoë") {
			t.Error("the key, the task or an argument is in the log")
		}
	})
}

func TestWithoutAModelTheToolsAreUnlistedAndSayWhatToAdd(t *testing.T) {
	c := Start(t, "").Connect(t)
	for name, args := range map[string]Args{"run_cua_task": {"task": "x"}, "run_multi_cua_tasks": {"tasks": []string{"x"}}, "get_task": nil} {
		if slices.Contains(c.ToolNames(t), name) {
			t.Errorf("%s is listed", name)
		}
		c.Fail(t, name, args, `model "anthropic" {`, "api_key")
	}
}

func TestExampleConfigurationIsValid(t *testing.T) {
	h := Prepare(t, "", "ANTHROPIC_API_KEY=none", "MODEL_NAME=none")
	h.Run(t, "validate", filepath.Join(Root(), "examples", "tasks.hcl"))
}
