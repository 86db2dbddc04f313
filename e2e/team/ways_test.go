package team

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/e2e/ufo/aiptest"
	"github.com/deskhost/deskhost/internal/modeltest"
)

// A way makes one call in a session, and returns a function that waits for all that its caller is told.
type way struct {
	name     string
	hasToken bool // UFO and a replay have none, and so no limits of a token's
	start    func(t *testing.T, session, tool string, args Args) (told func() string)
}

func ways(h *Host, device *aiptest.Device) []way {
	through := func(wrap func(tool string, args Args) (string, Args)) func(*testing.T, string, string, Args) func() string {
		return func(t *testing.T, session, tool string, args Args) func() string {
			tool, args = wrap(tool, args)
			done := h.Connect(t, Dial{Token: valueOf("ann"), Path: "?session=" + session}).Go(t.Context(), tool, args)
			return func() string { return (<-done).Text }
		}
	}
	batch := func(tool string, args Args) Args {
		return Args{"commands": []Args{{"tool_name": tool, "parameters": args}}}
	}
	return []way{
		{"call", true, through(func(tool string, args Args) (string, Args) { return tool, args })},
		{"batch", true, through(func(tool string, args Args) (string, Args) { return "run_commands", batch(tool, args) })},
		{"task", true, through(func(tool string, args Args) (string, Args) {
			return "run_cua_task", Args{"task": tool + " " + encode(args) + "\n"}
		})},
		{"plugin", true, through(func(tool string, args Args) (string, Args) { return "own_call", Args{"tool": tool, "arguments": args} })},
		{"ufo", false, func(_ *testing.T, session, tool string, args Args) func() string {
			device.Command(session, aiptest.Object{"agent_name": "worker"}, aiptest.Action(tool, args))
			return func() string { return fmt.Sprint(device.Next().Results) }
		}},
		{"replay", false, func(t *testing.T, session, tool string, args Args) func() string {
			file := filepath.Join(t.TempDir(), "commands.json")
			if err := os.WriteFile(file, []byte(encode(batch(tool, args))), 0o600); err != nil {
				t.Fatal(err)
			}
			done := make(chan string, 1)
			go func() { done <- fmt.Sprint(h.Try(t, "replay", file, "--session", session)) }()
			return func() string { return <-done }
		}},
	}
}

func encode(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// obey makes the call that the task's first line names, and then repeats its result.
func obey(r *modeltest.Request) modeltest.Reply {
	if len(r.Results) > 0 {
		return modeltest.Reply{Text: r.Results[0].Text}
	}
	line, _, _ := strings.Cut(r.Task, "\n")
	tool, args, _ := strings.Cut(line, " ")
	return modeltest.Do(tool, args)
}

func TestEachRuleHoldsByEachWayIn(t *testing.T) {
	ufo, model := aiptest.Start(t), modeltest.New(t, "anthropic", obey)
	config := func(ann string) string {
		return Bundled + Declare(t, "own", "") + Declare(t, "held", "") + Declare(t, "other", "") + Declare(t, "in", `scope = "desktop"`) +
			model.Listen("") + server("ann agents = [\"worker\"]\n"+ann, "bob") + desktop(`max = 8`) + desktop(`name = "second"`) + fmt.Sprintf(`
agent "worker" {
  root "default" { plugins = ["own", "held", "in", "guiexec"] }
}
agent "boss" {
  root "default" { plugins = ["other"] }
}
approval { tools = ["action::held_*", "press_keys"] }
secret "bobs" {
  value  = env("CANARY")
  tokens = ["bob"]
}
ufo {
  url   = %q
  token = %q
}`, ufo.URL, aiptest.Token)
	}
	h := Start(t, config(""), "CANARY="+canary)
	all, ann := ways(h, ufo.Registered()), as(t, h, "ann")
	secretFile := filepath.Join(h.Dir, "secret")
	if err := os.WriteFile(secretFile, []byte(canary), 0o600); err != nil {
		t.Fatal(err)
	}
	// mark returns arguments for a run tool, and how often that has run.
	mark := func(t *testing.T) (Args, func() int) {
		file := filepath.Join(t.TempDir(), "mark")
		return Args{"script": "printf x >>" + file}, func() int {
			marks, _ := os.ReadFile(file)
			return len(marks)
		}
	}
	console := func(t *testing.T, token string, hello Args) *Socket {
		hello["key"] = SignIn(t, base(h), "token", valueOf(token))
		return OpenSocket(t, base(h), hello)
	}
	ann.Call(t, "in_pid", Args{"session_id": "shared"})
	session := Args{"view": "session", "owner": "ann", "id": "shared"}

	for _, rule := range []struct {
		name    string
		ann     string // settings of the token, for a rule that binds only those who have one
		byCall  func(t *testing.T, w way)
		console func(t *testing.T) // which makes no calls, and has no way to a new session or desktop
	}{
		{"another agent's tool is out of reach", "", func(t *testing.T, w way) {
			args, runs := mark(t)
			if told := w.start(t, "shared", "other_run", args)(); !strings.Contains(told, "other_run") || runs() != 0 {
				t.Errorf("it ran %d times: %s", runs(), told)
			}
		}, func(t *testing.T) {
			console(t, "bob", session).Closes(4404)
		}},
		{"a denied call does not run", "", func(t *testing.T, w way) {
			args, runs := mark(t)
			told := w.start(t, "shared", "held_run", args)
			h.Run(t, "admin", "approval", "deny", next(t, h, "approval").ID, "--reason", "not today")
			if Contains(t, told(), "denied", "not today"); runs() != 0 {
				t.Error("it ran")
			}
		}, func(t *testing.T) {
			page := console(t, "ann", session)
			page.Send(Args{"type": "take"})
			page.Until("need approval")
		}},
		{"an approved call runs once, and only then", "", func(t *testing.T, w way) {
			args, runs := mark(t)
			told := w.start(t, "shared", "held_run", args)
			shown := next(t, h, "approval")
			var shownArgs Args
			if err := json.Unmarshal(shown.Arguments, &shownArgs); err != nil || encode(shownArgs) != encode(args) || runs() != 0 {
				t.Errorf("%+v is shown, after %d runs", shown, runs())
			}
			h.Run(t, "admin", "approval", "approve", shown.ID)
			if _, again := h.Try(t, "admin", "approval", "approve", shown.ID); strings.Contains(told(), "not run") || runs() != 1 || again == nil {
				t.Errorf("it ran %d times; a second approval gave %v", runs(), again)
			}
		}, func(t *testing.T) {
			args, runs := mark(t)
			done := ann.Go(t.Context(), "held_run", Args{"script": args["script"], "session_id": "shared"})
			approve := Args{"type": "approve", "id": next(t, h, "approval").ID}
			for token, refusal := range map[string]string{"ann": "only the operator", "bob": "no longer waits"} {
				page := console(t, token, Args{"view": "overview"})
				page.Send(approve)
				page.Until(refusal)
			}
			if runs() != 0 {
				t.Fatal("a token has approved it")
			}
			_, code, _ := strings.Cut(strings.TrimSpace(h.Run(t, "console")), "#code=")
			OpenSocket(t, base(h), Args{"view": "overview", "key": SignIn(t, base(h), "code", code)}).Send(approve)
			if r := <-done; r.IsError || runs() != 1 {
				t.Errorf("it ran %d times: %s", runs(), r.Text)
			}
		}},
		{"a secret is in no answer", "", func(t *testing.T, w way) {
			told := w.start(t, "shared", "own_run", Args{"script": "cat " + secretFile + "; exit 1"})()
			Contains(t, told, "[secret bobs]")
			lacksCanary(t, "the answer", told)
		}, func(t *testing.T) {
			lacksCanary(t, "the list of steps", console(t, "ann", session).Until("[secret bobs]"))
		}},
		{"another token's secret is not typed", "", func(t *testing.T, w way) {
			Contains(t, w.start(t, "shared", "type_text", Args{"secret": "bobs"})(), "you have no secret")
		}, nil},
		{"max_sessions", "max_sessions = 1", func(t *testing.T, w way) {
			Contains(t, w.start(t, "further", "own_pid", Args{})(), "max_sessions = 1")
		}, nil},
		{"max_desktops", "max_desktops = 1", func(t *testing.T, w way) {
			Contains(t, w.start(t, "another", "in_pid", Args{})(), "max_desktops = 1")
		}, nil},
		{"desktops", `desktops = ["second"]`, func(t *testing.T, w way) {
			told := w.start(t, w.name, "in_pid", Args{})()
			var stats struct {
				Sessions map[string]struct{ Desktop string }
			}
			if ann.Call(t, "get_session_stats", nil).Decode(t, &stats); stats.Sessions[w.name].Desktop != "second" {
				t.Errorf("%+v after %s", stats, told)
			}
		}, func(t *testing.T) {
			console(t, "ann", session).Until(`may no longer use desktop \"default\"`)
		}},
	} {
		t.Run(rule.name, func(t *testing.T) {
			reload(t, h, config(rule.ann))
			for _, w := range all {
				if w.hasToken || rule.ann == "" {
					t.Run(w.name, func(t *testing.T) { rule.byCall(t, w) })
				}
			}
			if rule.console != nil {
				t.Run("console", rule.console)
			}
		})
	}
	for _, request := range model.Requests() {
		lacksCanary(t, "a request to the model", string(request.Body))
	}
}
