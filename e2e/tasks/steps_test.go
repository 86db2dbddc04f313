package tasks_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestModelSeesThePluginToolsOfItsToolsetAsTheyChange(t *testing.T) {
	g := newGate()
	h := Start(t, camera+Declare(t, "mine", `allow = ["caller"]`)+Declare(t, "theirs", "")+modeltest.New(t, "anthropic", g.think).Listen("")+`
agent "other" {
  root "default" { plugins = ["theirs"] }
}
agent "app" {
  root "default" { plugins = ["screenshot", "mine"] }
}`)
	done := h.Connect(t, Dial{Path: "/app"}).Go(t.Context(), "run_cua_task", Args{"task": "Shout.", "session_id": "s"})
	first := g.await(t)
	if names := slices.Sorted(slices.Values(first.ToolNames())); !slices.Equal(names, []string{"action__mine_caller", "data_collection__screenshot"}) ||
		bytes.Contains(first.Body, []byte("session_id")) {
		t.Errorf("the model is offered %v in %s", names, first.Body)
	}
	h.Run(t, "admin", "plugin", "add", "--type", "action", "--name", "shout", "--path", Build(t, "./examples/shout"), "--to", "app")
	g.answer <- reply{Calls: []modeltest.Call{
		{Name: "action__mine_caller", Arguments: "{}"}, {Name: "action__mine_caller", Arguments: `{"session_id":"another"}`},
		{Name: "cleanup_session", Arguments: "{}"}, {Name: "action__theirs_pid", Arguments: "{}"},
	}}
	second := g.await(t)
	for i, want := range []string{"s app::default::default", "cannot name another", "unknown tool", "unknown tool"} {
		Contains(t, second.Results[i].Text, want)
	}
	if !slices.Contains(second.ToolNames(), "action__upper") {
		t.Errorf("after an addition the model is offered %v", second.ToolNames())
	}
	g.answer <- modeltest.Do("action__upper", `{"text":"é"}`)
	Contains(t, g.await(t).Results[0].Text, "É")
	g.answer <- reply{Text: "Shouted."}
	Contains(t, receive(t, "the task ends", done).Text, "Shouted.")
}

// The plugin cannot know what the model has seen: the host, the caller and earlier tasks take pictures under the same name.
func TestModelGetsAPictureThoughTheScreenIsUnchanged(t *testing.T) {
	server := modeltest.New(t, "anthropic", modeltest.Play(modeltest.Do("screenshot", `{"if_changed":true}`), reply{Text: "Seen."}))
	c := Start(t, camera+server.Listen("")).Connect(t)
	c.Call(t, "run_multi_cua_tasks", Args{"tasks": []string{"Look.", "Look again."}})
	for _, sent := range server.Requests() {
		if len(sent.Images) != sent.Step-1 {
			t.Errorf("at step %d of %q the model has %d images, after %v", sent.Step, sent.Task, len(sent.Images), sent.Results)
		}
	}
}

func TestAwkwardReplies(t *testing.T) {
	touch := func(name string) modeltest.Call {
		return modeltest.Call{Name: "action__p_run", Arguments: `{"script":"echo -n ` + name + ` >> /mnt/work/log"}`}
	}
	scripts := map[string]modeltest.Script{
		"refusal":  modeltest.Play(reply{Refusal: "Not that.", Calls: []modeltest.Call{touch("refused")}}),
		"silent":   modeltest.Play(reply{}),
		"rambling": modeltest.Play(reply{Text: "And then", CutOff: true}),
		"endless":  modeltest.Play(reply{Text: "Once more.", Calls: []modeltest.Call{{Name: "p_zero", Arguments: "{}"}}}),
		"fault":    modeltest.Play(reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"too long for ` + modeltest.Key + `"}}`}),
		"recovery": modeltest.Play(
			reply{Calls: []modeltest.Call{touch("cut")}, CutOff: true},
			reply{Calls: []modeltest.Call{
				touch("a"), touch("b"), {Name: "action__p_run", Arguments: `{"script":`}, touch("skipped"), {Name: "data_collection__screenshot", Arguments: "{}"},
			}},
			modeltest.Do("action__p_run", `{"scrip":"true"}`),
			reply{Calls: []modeltest.Call{touch("c")}},
			reply{Text: "Recovered."},
		),
	}
	eachAPI(t, func(t *testing.T, api string) {
		server := modeltest.New(t, api, func(r *request) reply { return scripts[r.Task](r) })
		pool, dir := desktops(t, "")
		h := Start(t, camera+Declare(t, "p", `scope = "desktop"`)+pool+server.Listen("max_steps = 5"))
		c := h.Connect(t)
		for task, want := range map[string][]string{
			"refusal":  {"refused to go on: Not that.", "[1 step; "},
			"rambling": {"raise model.max_tokens", "And then", "[3 steps; "},
			"silent":   {"neither words nor a tool call", "[3 steps; "},
			"endless":  {"limit of 5 steps", "Once more.", "[5 steps; "},
			"fault":    {"too long for [api_key]", "[0 steps; "},
		} {
			wantScreenshots(t, c.Fail(t, "run_cua_task", Args{"task": task}, append(want, "Error during task execution: ")...), 1)
		}

		before := len(server.Requests())
		Contains(t, c.Call(t, "run_cua_task", Args{"task": "recovery"}).Text, "Recovered.")
		wantFile(t, dir, "log", "abc")
		sent := server.Requests()[before:]
		Contains(t, sent[1].Results[0].Text+sent[1].Note, "not run", "cut off at its length limit")
		for i, want := range []string{"No output", "No output", "not a valid JSON object", "an earlier call of this reply failed", "1280"} {
			if got := sent[2].Results[i]; !strings.Contains(got.Text, want) || got.Failed != (i == 2 || i == 3) {
				t.Errorf("call %d got %+v, want %q", i+1, got, want)
			}
		}
		Contains(t, sent[3].Results[0].Text, `did you mean "script"`)

		before = len(server.Requests())
		c.Fail(t, "run_cua_task", Args{"task": " \n"}, "the task is empty")
		c.Fail(t, "run_cua_task", Args{"task": strings.Repeat("x", 300_000)}, "the limit is")
		c.Fail(t, "run_multi_cua_tasks", Args{"tasks": []string{"endless", ""}}, "task 2 is empty")
		c.Fail(t, "run_multi_cua_tasks", Args{"tasks": slices.Repeat([]string{"endless"}, 101)}, "limit of 100")
		Contains(t, c.Call(t, "run_multi_cua_tasks", Args{"tasks": []string{}}).Text, "no tasks")
		if len(server.Requests()) != before || strings.Contains(h.Log(), modeltest.Key) {
			t.Error("bad input reached the model, or the key the log")
		}
	})
}

func TestShutdownLetsTheStepFinishAndReturnsWhatThereIs(t *testing.T) {
	g := newGate()
	server := modeltest.New(t, "openai", g.think)
	pool, dir := desktops(t, "max = 1")
	h := Start(t, Declare(t, "p", `scope = "desktop"`)+pool+server.Listen("")+`sessions { shutdown_grace = "5m" }`)
	c := h.Connect(t)
	done := c.Go(t.Context(), "run_multi_cua_tasks", Args{"tasks": []string{"first", "second"}, "session_id": "a"})
	g.await(t)
	queued := c.Go(t.Context(), "run_multi_cua_tasks", Args{"tasks": []string{"third"}, "concurrent": true, "session_id": "b"})
	poll.Until(t, "a task waits for a desktop", func() bool { return statsOf(t, c).Pool.Waiting == 1 })

	h.Signal(t, syscall.SIGTERM)
	receive(t, "the queued task ends", queued).WantError(t, "not started: the host is shutting down")
	g.answer <- reply{Text: "Half way.", Calls: []modeltest.Call{{Name: "p_run", Arguments: `{"script":"echo -n step > /mnt/work/log"}`}}}
	r := receive(t, "the task ends", done)
	r.WantError(t, "shutting down, so the task stopped unfinished", "Half way.", "task 1 of 2 failed; 1 step", "not started")
	wantScreenshots(t, r, 1)
	wantFile(t, dir, "log", "step")
	if status := h.Wait(t); status != 0 || len(server.Requests()) != 1 {
		t.Errorf("the host exited with %d after %d requests", status, len(server.Requests()))
	}
}

func TestShutdownDoesNotWaitForTheModelPastItsGrace(t *testing.T) {
	g := newGate()
	h := Start(t, camera+modeltest.New(t, "anthropic", g.think).Listen("")+`sessions { shutdown_grace = "100ms" }`)
	done := h.Connect(t).Go(t.Context(), "run_cua_task", Args{"task": "Think."})
	g.await(t)
	g.answer <- reply{Text: "Looking.", Calls: []modeltest.Call{{Name: "screenshot", Arguments: "{}"}}}
	g.await(t)
	h.Signal(t, syscall.SIGTERM)
	r := receive(t, "the task ends", done)
	r.WantError(t, "shutting down", "Looking.", "The screenshot is from step 1")
	wantScreenshots(t, r, 1)
}
