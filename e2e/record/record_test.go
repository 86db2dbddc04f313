//go:build linux

// Package record_test reads what a real host has recorded from its files, as any other program would.
package record_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
	"github.com/deskhost/deskhost/internal/poll"
)

const recordHere = "\nrecord { dir = \"recordings\" }\n"

type info struct {
	ID, Owner, Session, Ended, Reason string
	Steps, Failures                   int
}

func list(t *testing.T, h *Host, flags ...string) (infos []info) {
	t.Helper()
	if err := json.Unmarshal([]byte(h.Run(t, append([]string{"recording", "list", "--json"}, flags...)...)), &infos); err != nil {
		t.Fatal(err)
	}
	return infos
}

// ended waits until the latest recording of a session has ended, and returns it and its folder.
func ended(t *testing.T, h *Host, session string) (found info, folder string) {
	t.Helper()
	poll.Until(t, "the recording of "+session+" ends", func() bool {
		infos := list(t, h)
		i := slices.IndexFunc(infos, func(i info) bool { return i.Session == session })
		if i >= 0 {
			found = infos[i]
		}
		return found.Ended != ""
	})
	return found, filepath.Join(h.Dir, "recordings", found.ID)
}

type line struct {
	Kind, Tool, Outcome, Text string
	Step, Parent              int
	Arguments                 json.RawMessage
	Caller                    struct{ Via string }
	Screen                    struct{ Name string }
	Target                    struct {
		Role, Name string
		X          int
	}
}

// read returns the lines of the given kinds, by step.
func read(t *testing.T, folder string, kinds ...string) (lines []line) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, "calls.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for text := range bytes.Lines(data) {
		var l line
		if err := json.Unmarshal(text, &l); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		if slices.Contains(kinds, l.Kind) {
			lines = append(lines, l)
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.Step - b.Step })
	return lines
}

// eachFile visits what is stored, and checks that only its user can read it.
func eachFile(t *testing.T, h *Host, visit func(path string, data []byte)) {
	t.Helper()
	err := filepath.Walk(filepath.Join(h.Dir, "recordings"), func(path string, file fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if file.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, file.Mode())
		}
		if file.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		visit(path, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func wantNowhere(t *testing.T, h *Host, secrets ...string) {
	t.Helper()
	eachFile(t, h, func(path string, data []byte) {
		for _, secret := range secrets {
			if at := bytes.Index(data, []byte(secret)); at >= 0 {
				t.Errorf("%s holds %q: %s", path, secret, data[max(0, at-300):at])
			}
		}
	})
}

func TestEveryWayInIsRecorded(t *testing.T) {
	const key = "key-of-the-plugin"
	model := modeltest.New(t, "openai", func(r *modeltest.Request) modeltest.Reply {
		if r.Step == 1 {
			return modeltest.Do("action__p_echo", `{"text":"by the model"}`)
		}
		return modeltest.Reply{Text: "All done."}
	})
	h := Start(t, recordHere+model.Listen("")+Declare(t, "p", `env = { KEY = "`+key+`" }`)+`
agent "a" {
  root "default" { plugins = ["p"] }
}`)
	c := h.Connect(t)
	c.Call(t, "get_session_stats", nil) // which begins no recording
	c.Call(t, "p_echo", Args{"text": "<b>Zoë</b>\n"})
	h.Run(t, "call", "p_zero")
	c.Call(t, "run_commands", Args{"commands": []Args{{"tool_name": "p_fail"}, {"tool_name": "type_text", "parameters": Args{"text": "never-sorted"}}}})
	c.Fail(t, "tpye_text", Args{"text": "misdirected"})
	c.Call(t, "run_cua_task", Args{"task": "Echo something."})
	c.Call(t, "p_run", Args{"script": "echo $KEY " + h.Token})
	c.Call(t, "cleanup_session", nil)

	got, folder := ended(t, h, "default")
	var steps []string
	for _, l := range read(t, folder, "call", "task", "model", "end") {
		steps = append(steps, strings.Join(strings.Fields(fmt.Sprintf("%d<%d %s %s %s %s %s | %.20s", l.Step, l.Parent, l.Kind, l.Caller.Via, l.Tool, l.Arguments, l.Outcome, l.Text)), " "))
	}
	if diff := cmp.Diff([]string{
		`1<0 call mcp action::p_echo {"text":"<b>Zoë</b>\n"} success | <b>Zoë</b>`,
		`2<0 call command action::p_zero {} success | 0`,
		`3<0 call mcp run_commands {"commands":[{"tool_name":"p_fail"},{"parameters":{"text":"[not recorded]"},"tool_name":"type_text"}]} error | {"results":[{"status`,
		`4<3 call mcp action::p_fail {} error | failed as asked`,
		`5<0 call mcp unknown {"text":"[not recorded]"} refused | unknown tool "tpye_t`,
		`6<0 call mcp run_cua_task {"task":"Echo something."} success | All done. There is`,
		`7<6 task | Echo something.`,
		`8<6 call mcp action::p_echo {"text":"by the model"} success | by the model`,
		`9<6 model | All done.`,
		`10<0 call mcp action::p_run {"script":"echo $KEY [not recorded]"} success | [not recorded] [not`,
		`11<0 call mcp cleanup_session {} success | {"ended":true,"sessi`,
		`12<0 end | session "default" wa`,
	}, steps); diff != "" {
		t.Error(diff)
	}
	if got.Steps != 12 || got.Failures != 3 || got.Owner != "local" || !strings.HasSuffix(got.Reason, "by cleanup_session") || len(list(t, h)) != 1 {
		t.Errorf("the list has %+v", list(t, h))
	}
	wantNowhere(t, h, key, h.Token, "never-sorted", "misdirected")

	c.Call(t, "p_zero", nil)
	if _, err := h.Try(t, "recording", "delete", list(t, h)[0].ID); err == nil || !strings.Contains(err.Error(), "still being recorded") {
		t.Errorf("deleting a live recording: %v", err)
	}
	for _, other := range []string{h.Dir, "..", "../recordings/x", "none"} {
		if _, err := h.Try(t, "recording", "delete", other); err == nil || !strings.Contains(err.Error(), "no such recording") {
			t.Errorf("deleting %s: %v", other, err)
		}
	}
	h.Run(t, "recording", "delete", got.ID)
	if _, err := os.Stat(folder); err == nil || len(list(t, h)) != 1 {
		t.Errorf("after a deletion the list has %+v", list(t, h))
	}
}

func TestNothingIsRecordedWithoutTheBlock(t *testing.T) {
	h := Start(t, Declare(t, "p", ""))
	h.Run(t, "call", "p_zero")
	Contains(t, h.Run(t, "recording", "list"), "no recordings", "record block")
}

func TestEqualScreensAreStoredOnce(t *testing.T) {
	h := Start(t, recordHere+Bundled)
	c := h.Connect(t)
	screens := func() []line {
		return read(t, filepath.Join(h.Dir, "recordings", list(t, h)[0].ID), "screen")
	}
	for step := range 3 {
		c.Call(t, "list_windows", nil)
		poll.Until(t, "the screen is recorded", func() bool { return len(screens()) > step })
	}
	if r := c.Call(t, "screenshot", Args{"if_changed": true}); len(r.Images) != 1 {
		t.Errorf("the recorder's screenshots count as the agent's: %s", r.Text)
	}
	c.Call(t, "launch_app", Args{"command": []string{"xterm"}})
	c.Call(t, "cleanup_session", nil)

	_, folder := ended(t, h, "default")
	all := screens()
	last := all[len(all)-1]
	pictures, _ := filepath.Glob(filepath.Join(folder, "pictures", "*"))
	if last.Step != 5 || last.Screen == all[0].Screen || all[2].Screen != all[0].Screen || len(pictures) > 3 {
		t.Errorf("the screens are %+v, in %v", all, pictures)
	}
	data, _ := os.ReadFile(filepath.Join(folder, "pictures", last.Screen.Name))
	if picture, _, err := image.Decode(bytes.NewReader(data)); err != nil || picture.Bounds().Dx() != 1280 {
		t.Errorf("the last screen: %v", err)
	}
}

func TestKilledHostLeavesItsSteps(t *testing.T) {
	h := Start(t, recordHere+Declare(t, "p", ""))
	c := h.Connect(t)
	c.Call(t, "p_echo", Args{"text": "kept"})
	c.Wait(t.Context(), t, "p_wait", Args{})
	var folder string
	poll.Until(t, "the running call is written, unasked", func() bool {
		files, _ := filepath.Glob(filepath.Join(h.Dir, "recordings", "*", "calls.jsonl"))
		if len(files) == 0 {
			return false
		}
		folder = filepath.Dir(files[0])
		data, _ := os.ReadFile(files[0])
		return bytes.Contains(data, []byte("p_wait"))
	})
	h.Signal(t, syscall.SIGKILL)
	h.Wait(t)
	if got := list(t, h, "--dir", "recordings"); len(got) != 1 || got[0].Ended == "" || !strings.Contains(got[0].Reason, "killed") {
		t.Errorf("the list has %+v", got)
	}
	if commands := h.Run(t, "recording", "export", folder, "--format", "commands"); !strings.Contains(commands, "kept") || strings.Contains(commands, "p_wait") {
		t.Errorf("the export is %s", commands)
	}
	h.Run(t, "recording", "delete", folder)
}

func TestFullDiskStopsTheRecordingAndNoCall(t *testing.T) {
	h := Prepare(t, recordHere+Declare(t, "p", ""))
	dir := filepath.Join(h.Dir, "recordings")
	h.Wrapper = []string{"bwrap", "--dev-bind", "/", "/", "--size", "262144", "--tmpfs", dir, "--die-with-parent"}
	h.Launch(t)
	c := h.Connect(t)
	for range 10 {
		c.Call(t, "p_echo", Args{"text": strings.Repeat("x", 10_000), "times": 10})
	}
	poll.Until(t, "the log says so", func() bool { return strings.Contains(h.Log(), "RECORDING STOPPED") })
	Contains(t, h.Log(), "no space left on device")
	for _, session := range []string{"default", "another"} {
		c.Call(t, "p_zero", Args{"session_id": session})
	}
	if out, err := h.Command(t, "recording", "list").Output(); err != nil {
		t.Fatalf("%s: %v", out, err)
	}
	Contains(t, h.Log(), "warning: a recording stopped early")
}

func TestLimitsHold(t *testing.T) {
	h := Start(t, Declare(t, "p", "")+"record {\n dir = \"recordings\"\n max_size = \"1MiB\"\n}")
	stray := filepath.Join(h.Dir, "recordings", "notes", "mine.txt")
	if err := os.MkdirAll(filepath.Dir(stray), 0o700); err != nil || os.WriteFile(stray, nil, 0o600) != nil {
		t.Fatal(err)
	}
	c := h.Connect(t)
	fill := func(session string, calls int) {
		for range calls {
			c.Call(t, "p_echo", Args{"text": strings.Repeat("x", 10_000), "times": 10, "session_id": session})
		}
		c.Call(t, "cleanup_session", Args{"session_id": session})
		ended(t, h, session)
		size := 0
		eachFile(t, h, func(_ string, data []byte) { size += len(data) })
		if size > 1<<20 {
			t.Errorf("after %s the recordings take %d bytes", session, size)
		}
	}
	for _, session := range []string{"a", "b", "c", "d"} {
		fill(session, 3)
	}
	if got := list(t, h); len(got) < 2 || got[0].Session != "d" || got[len(got)-1].Session == "a" {
		t.Errorf("the oldest should have gone: %+v", got)
	}
	fill("huge", 15)
	if got := list(t, h); len(got) != 1 || !strings.Contains(got[0].Reason, "max_size") {
		t.Errorf("one that is too large should have stopped: %+v", got)
	}

	h.Signal(t, syscall.SIGTERM)
	h.Wait(t)
	h.WriteConfig(t, Declare(t, "p", "")+"record {\n dir = \"recordings\"\n keep = \"1s\"\n}")
	h.Launch(t)
	h.Run(t, "call", "p_zero", "--session", "live")
	h.Run(t, "call", "p_zero", "--session", "brief")
	h.Run(t, "call", "cleanup_session", "--session", "brief")
	poll.Until(t, "only the live one is left", func() bool {
		got := list(t, h)
		return len(got) == 1 && got[0].Session == "live"
	})
	if _, err := os.Stat(stray); err != nil {
		t.Errorf("what is no recording was deleted: %v", err)
	}
}
