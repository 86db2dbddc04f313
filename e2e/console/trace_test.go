package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
	"github.com/deskhost/deskhost/internal/poll"
)

const (
	recorded = "\nrecord { dir = \"recordings\" }\n"
	markup   = `</script><img src=x onerror=alert(1)><!--`

	blue, green = "32,64,96", "16,96,48"
)

// recordingOf returns the id of a session's latest recording, once all that has happened is in it.
func recordingOf(t testing.TB, h *Host, session string) string {
	t.Helper()
	var all []struct{ ID, Session string }
	if err := json.Unmarshal([]byte(h.Run(t, "recording", "list", "--json")), &all); err != nil {
		t.Fatal(err)
	}
	for _, r := range all {
		if r.Session == session {
			return r.ID
		}
	}
	t.Fatalf("%q has no recording", session)
	return ""
}

// awaitScreen waits until the screen after a step has been recorded, which happens beside the calls.
func awaitScreen(t *testing.T, h *Host, id string, step int) {
	t.Helper()
	poll.Until(t, fmt.Sprint("step ", step, " has its screen"), func() bool {
		text, _ := os.ReadFile(filepath.Join(h.Dir, "recordings", id, "calls.jsonl"))
		return strings.Contains(string(text), fmt.Sprintf(`"kind":"screen","step":%d,`, step))
	})
}

// recordRun makes the steps that readRun expects.
func recordRun(t *testing.T, h *Host, agent *Client) (id string) {
	fill(t, agent, "terminal", "xterm", "-T", "terminal", "-bg", "#204060", "-e", "sh", "-c", `read -r go; printf '\033]11;#106030\a'; cat`)
	id = recordingOf(t, h, "shop")
	agent.Call(t, "click", Args{"x": 320, "y": 600})
	awaitScreen(t, h, id, 3)
	agent.Call(t, "press_keys", Args{"keys": "Enter"})
	awaitScreen(t, h, id, 4)
	agent.Fail(t, "manage_window", Args{"window": markup, "op": "focus"})
	agent.Call(t, "run_commands", Args{"commands": []Args{{"tool_name": "unregister_task", "parameters": Args{"task_id": "absent"}}}})
	return id
}

// readRun goes through the steps of recordRun in a trace viewer.
func readRun(p *tab) {
	p.t.Helper()
	p.lists(".call:nth-child(-n+7) .tool", "launch_app", "manage_window", "click", "press_keys", "manage_window", "run_commands", "unregister_task")
	p.shows(`#step-6[data-outcome="error"]`, "failed")
	p.click("#step-3")
	p.shows(".step", "3. click", "done", `"x": 320`, "Clicked", "via mcp")
	p.marksAt(".before .mark", .25, .75)
	p.shoot("click")
	p.press(down)
	p.shows(".step", "4. press_keys", `"keys": "Enter"`)
	p.hasColour(".before img", blue)
	p.hasColour(".after img", green)
	p.lists(".mark")
	p.press(right)
	p.lists("figcaption", "After")
	p.press(left)
	p.lists("figcaption", "Before")

	p.press("f")
	p.shows(".step .result", markup)
	p.shows(".step .arguments", "onerror")
	p.await(`location.hash.endsWith("step=5") && document.querySelector(".link").href === location.href`)
	p.shoot("failure")
	p.reload()
	p.shows(".step", "5. manage_window", "failed")
	p.click(".failure")
	p.shows(".step", "7. unregister_task") // and not its batch
	p.press(home)
	p.shows(".step", "1. launch_app")
	p.press("/")
	p.write("absent")
	p.lists(".call .number", "7")
	p.press(down)
	p.shows(".step", "7. unregister_task", "step 6")
	if eval[bool](p, `document.querySelector('img[src="x"]') !== null`) {
		p.t.Error("recorded text has become markup")
	}
}

func TestTraceOfALiveSessionAndItsExport(t *testing.T) {
	inBrowsers(t, func(t *testing.T, u *profile) {
		h := Start(t, Bundled+recorded)
		agent := h.Connect(t, Dial{Path: "?session=shop"})
		p := u.open(link(t, h))
		id := recordRun(t, h, agent)
		p.click(".tile")
		p.shows(".hint", "Live")
		p.shoot("live")
		readRun(p)

		p.reload()
		p.click(".live")
		p.hasColour(".stage canvas", green)
		waiting := agent.Go(t.Context(), "wait_for", Args{"window": "never", "timeout_ms": 60000})
		p.shows(`#step-8[data-outcome="running"]`, "wait_for", "never")
		agent.Call(t, "cleanup_session", nil)
		<-waiting
		p.shows(".heading", "Ended", "cleanup_session")
		p.shows(".call", "Session ended")
		p.lists(`.call[data-outcome="running"]`)

		p.click(".export")
		saved := filepath.Join(u.browser.dir, "Downloads", id+".html")
		want := h.Run(t, "recording", "export", id, "--format", "html")
		poll.Until(t, "the button has saved what the command prints", func() bool {
			text, _ := os.ReadFile(saved)
			return string(text) == want
		})

		// The file needs no host, and the recording outlasts one.
		h.Signal(t, syscall.SIGTERM)
		h.Wait(t)
		file := u.open("file://" + saved)
		file.shows(".heading", "shop", "cleanup_session")
		readRun(file)
		file.resize(390, 760)
		file.fitsItsWidth()
		file.shoot("export-phone")
		h.Launch(t)
		p = u.open(link(t, h))
		p.shows(".ended .tile", "shop", "failed")
		p.click(".ended .tile")
		p.shows(".step", "1. launch_app")
		p.press("f")
		p.hasColour(".before img", green)
	})
}

func TestWithoutARecordingAStepKeepsItsClick(t *testing.T) {
	h := Start(t, Bundled+`desktop "xvfb" {
  warm    = 0
  network = "none"
  view    = "640x400"
}`)
	agent := h.Connect(t)
	agent.Call(t, "click", Args{"x": 160, "y": 300, "observe": "none"})
	agent.Call(t, "run_commands", Args{"commands": []Args{
		{"tool_name": "click", "parameters": Args{"x": 480, "y": 100, "observe": "none"}}, {"tool_name": "click", "parameters": Args{"ref": "none"}},
	}})
	inBrowsers(t, func(_ *testing.T, u *profile) {
		p := u.open(link(t, h))
		p.click(".tile")
		p.shows(`#step-2[data-outcome="error"]`, "run_commands")
		p.click("#step-1")
		p.marksAt(".of-step .mark", .25, .75)
		p.click("#step-3")
		p.await(`location.hash.endsWith("step=3")`)
		p.reload()
		p.marksAt(".of-step .mark", .75, .25)
	})
}

func TestATasksWordsAndATakeOverAreSteps(t *testing.T) {
	model := modeltest.New(t, "openai", func(*modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "It is <b>done</b>."} })
	inBrowsers(t, func(t *testing.T, u *profile) {
		h := Start(t, Bundled+recorded+model.Listen(""))
		h.Connect(t, Dial{Path: "?session=work"}).Call(t, "run_cua_task", Args{"task": "Pay the invoice.", "session_id": "work"})
		p := u.open(link(t, h))
		p.click(".tile")
		p.shows(".call", "Task", "Pay the invoice.")
		p.shows(".call", "Model", "It is <b>done</b>.")
		p.takeOver()
		p.write("fjk") // the viewer's own keys, which now are the desktop's
		p.click(".take")
		p.shows(".call", "Taken over", "operator")
		p.shows(".call", "Handed back")
		p.lists(".step")
	})
}

func TestStepsGoOnWhereARecordingHasStopped(t *testing.T) {
	h := Start(t, Declare(t, "fix", "")+"record {\n dir = \"recordings\"\n max_size = \"1MiB\"\n}")
	agent := h.Connect(t)
	agent.Call(t, "register_task", Args{"task_id": "early"})
	poll.Until(t, "the recording stops", func() bool {
		agent.Call(t, "fix_echo", Args{"text": "0123456789", "times": 5000})
		return strings.Contains(h.Log(), "RECORDING STOPPED")
	})
	recordingOf(t, h, "default")
	agent.Fail(t, "unregister_task", Args{"task_id": "late"})
	inBrowsers(t, func(_ *testing.T, u *profile) {
		p := u.open(link(t, h))
		p.shows("#warning", "max_size")
		p.click(".tile")
		p.shows(".call:last-child", "unregister_task")
		p.press(end)
		p.shows(".step", `no task "late"`, "was not recorded")
		p.press(home)
		p.shows(".step .arguments", "early")
	})
}

// recordLongRun records 5,005 steps, of which number 4,322 is the first to fail, and returns the page's address for them.
func recordLongRun(t testing.TB, h *Host) string {
	agent := h.Connect(t, Dial{Path: "?session=long"})
	for batch := range 5 {
		commands := make([]Args, 1000)
		for i := range commands {
			commands[i] = Args{"tool_name": "register_task", "parameters": Args{"task_id": fmt.Sprint("task-", i%100)}}
		}
		if batch == 4 {
			commands[316] = Args{"tool_name": "unregister_task", "parameters": Args{"task_id": "the-needle"}}
		}
		agent.Call(t, "run_commands", Args{"commands": commands, "early_exit": false})
	}
	return base(h) + "/console#recording=" + recordingOf(t, h, "long")
}

func TestALongTraceKeepsThePageSmall(t *testing.T) {
	h := Start(t, recorded)
	address := recordLongRun(t, h)
	inBrowsers(t, func(t *testing.T, u *profile) {
		p := u.open(link(t, h))
		p.shows("#who", "operator")
		eval[any](p, "location.href = %q", address)
		p.shows(".total", "5005")
		p.shows("#step-5005", "task-99") // the list follows a live session's end
		p.press("f")
		p.shows(".step", "4322. unregister_task", "the-needle")
		p.shows(`.call[aria-selected="true"]`, "4322")
		p.shoot("long")
		p.press(up, up, end, home, down)
		p.shows(".step", "2. register_task")
		p.act("pointer", p.moveTo(".bars", .5, .5), mouseDown, mouseUp)
		p.await(`Math.abs(parseInt(document.querySelector(".step h2").innerText) - 2500) < 100`)
		if n := eval[int](p, `document.querySelectorAll("main *").length`); n > 1000 {
			t.Errorf("the page has %d elements", n)
		}
	})
}

func TestATokenReadsOnlyItsOwnRecordings(t *testing.T) {
	h := Start(t, camera+recorded+`
server {
  listen = "127.0.0.1:0"
  token "ann" { value = "`+annToken+`" }
  token "bob" { value = "`+bobToken+`" }
}`)
	h.Connect(t, Dial{Token: annToken, Path: "?session=of-ann"}).Call(t, "screenshot", nil)
	id := recordingOf(t, h, "of-ann")
	awaitScreen(t, h, id, 1)
	pictures, _ := filepath.Glob(filepath.Join(h.Dir, "recordings", id, "pictures", "*"))

	for _, when := range []string{"live", "after a restart"} {
		ann, bob := SignIn(t, base(h), "token", annToken), SignIn(t, base(h), "token", bobToken)
		own := OpenSocket(t, base(h), Args{"key": ann, "view": "session", "recording": id})
		own.Until(`"steps":[`)
		own.Send(Args{"type": "detail", "step": 1})
		Contains(t, own.Until(`"detail"`), `"after":"`)
		OpenSocket(t, base(h), Args{"key": bob, "view": "session", "recording": id}).Closes(4404)
		feed := OpenSocket(t, base(h), Args{"key": bob, "view": "overview"})
		if seen := feed.Until(`"recordings"`) + feed.Until(`"overview"`); strings.Contains(seen, "of-ann") {
			t.Errorf("%s, bob's overview has %s", when, seen)
		}
		for _, part := range []string{"/export", "/pictures/" + filepath.Base(pictures[0])} {
			for key, want := range map[string]int{ann: http.StatusOK, bob: http.StatusNotFound, "": http.StatusUnauthorized} {
				if response, _ := Fetch(t, "GET", base(h)+"/console/recordings/"+id+part, "", "Authorization", "Bearer "+key); response.StatusCode != want {
					t.Errorf("%s, %s answers %s, want %d", when, part, response.Status, want)
				}
			}
		}
		if when == "live" {
			h.Signal(t, syscall.SIGTERM)
			h.Wait(t)
			h.Launch(t)
		}
	}
}
