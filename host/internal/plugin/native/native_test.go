//go:build linux

package native_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/plugin/native"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/sdk/wire"
)

func fixture(name string) process.Command {
	return process.Command{Source: process.Self, Env: []string{fixtureVariable + "=" + name, "PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}}
}

func start(t testing.TB, name string, o native.Options) *native.Conn {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel() // which must not end the plugin
	c, err := native.Start(ctx, process.Local{}, fixture(name), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func call(t testing.TB, c *native.Conn, name, text string) string {
	t.Helper()
	arguments, _ := json.Marshal(textArgs{text})
	result, err := c.Call(t.Context(), nil, tool.Call{Name: name, Arguments: arguments,
		Origin: tool.Origin{Owner: "o", Session: "s", Agent: "a", Process: "p\xff", Root: "r"}})
	if err != nil || result.IsError {
		t.Fatalf("%s: %+v, %v", name, result, err)
	}
	text, _ = result.Split()
	return text
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v lacks %q", err, part)
		}
	}
}

func state(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, after, _ := strings.Cut(string(stat), ") ")
	return after[:min(1, len(after))]
}

func wantGone(t *testing.T, pid int) {
	t.Helper()
	poll.Until(t, "the process is gone", func() bool { return state(pid) == "" || state(pid) == "Z" })
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *logBuffer) logger() hclog.Logger {
	return hclog.New(&hclog.LoggerOptions{Output: b, DisableTime: true})
}

func TestCallsCarryArgumentsOriginAndImages(t *testing.T) {
	c := start(t, "good", native.Options{})
	if tools, _ := c.Tools(t.Context()); !strings.HasPrefix(string(tools[0]), `{"name":"echo"`) {
		t.Errorf("tools = %s", tools)
	}
	if large := strings.Repeat("é", 3<<20); call(t, c, "echo", large) != large {
		t.Error("6 MiB did not come back")
	}
	if got := call(t, c, "caller", ""); got != "{s a p\uFFFD r o}" {
		t.Errorf("caller = %s", got)
	}
	result, err := c.Call(t.Context(), nil, tool.Call{Name: "picture"})
	if err != nil || len(result.Content) != 1 || len(result.Content[0].Image.Data) != 1<<20 {
		t.Fatalf("picture: %v", err)
	}
	_, err = c.Call(t.Context(), nil, tool.Call{Name: "echo", Arguments: make([]byte, wire.MaxRequest)})
	wantError(t, err, "32 MiB")
	call(t, c, "echo", "still there")
}

func TestPluginGetsNothingOfTheHostsEnvironment(t *testing.T) {
	t.Setenv("HOST_SECRET", "x")
	got := call(t, start(t, "good", native.Options{}), "environ", "")
	if strings.Contains(got, "HOST_SECRET") || strings.Contains(got, "PLUGIN") || !strings.Contains(got, fixtureVariable) {
		t.Errorf("environment:\n%s", got)
	}
}

func TestCancelTellsStoppedFromAbandoned(t *testing.T) {
	c := start(t, "good", native.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := c.Call(ctx, nil, tool.Call{Name: "polite", Progress: func(p tool.Progress) {
		if p != (tool.Progress{Progress: 1, Message: "running"}) {
			t.Errorf("progress = %+v", p)
		}
		cancel()
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a tool that stops: %v", err)
	}

	ctx, cancel = context.WithCancel(t.Context())
	_, err = c.Call(ctx, ctx.Done(), tool.Call{Name: "deaf", Progress: func(tool.Progress) { cancel() }})
	if !errors.Is(err, tool.ErrAbandoned) {
		t.Errorf("a tool that goes on: %v", err)
	}
	call(t, c, "echo", "still there")
}

func TestFrozenPluginCanBeAbandonedAndClosed(t *testing.T) {
	c := start(t, "good", native.Options{})
	if err := syscall.Kill(c.Pid(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	poll.Until(t, "it has stopped", func() bool { return state(c.Pid()) == "T" })
	large := make([]byte, 20<<20) // more than the windows take
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := c.Call(ctx, ctx.Done(), tool.Call{Name: "echo", Arguments: large}); !errors.Is(err, tool.ErrAbandoned) {
		t.Errorf("error = %v", err)
	}
	_ = c.Close()
	wantGone(t, c.Pid())
}

func TestCrashFailsTheCallAndKeepsLastWords(t *testing.T) {
	var stderr process.Tail
	c := start(t, "good", native.Options{Stderr: &stderr})
	if c.Err() != nil {
		t.Errorf("Err while running = %v", c.Err())
	}
	_, err := c.Call(t.Context(), nil, tool.Call{Name: "crash"})
	wantError(t, err, "exit status 7")
	wantError(t, c.Err(), "exit status 7")
	if stderr.String() != "last words" {
		t.Errorf("stderr = %q", stderr.String())
	}
	_, err = c.Call(t.Context(), nil, tool.Call{Name: "echo"})
	wantError(t, err, "exit status 7")
}

func TestCloseFailsCallsAndKillsTheGroup(t *testing.T) {
	c := start(t, "good", native.Options{})
	grandchild, err := strconv.Atoi(call(t, c, "spawn", ""))
	if err != nil {
		t.Fatal(err)
	}
	_, err = c.Call(t.Context(), nil, tool.Call{Name: "deaf", Progress: func(tool.Progress) { _ = c.Close() }})
	wantError(t, err, "was stopped")
	<-c.Done()
	wantGone(t, c.Pid())
	wantGone(t, grandchild)
}

func TestNothingIsLeftBehind(t *testing.T) {
	dir, err := os.MkdirTemp("", "n")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	t.Setenv("TMPDIR", dir)
	count := func(dir string) int {
		entries, _ := os.ReadDir(dir)
		return len(entries)
	}
	descriptors := count("/proc/self/fd")
	for range 5 {
		c := start(t, "good", native.Options{})
		// Only the place's scratch directory, which its guard removes after SIGKILL too.
		if n := count(dir); n > 1 {
			t.Errorf("%d temporary directories", n)
		}
		_ = c.Close()
		poll.Until(t, "no directory is left", func() bool { return count(dir) == 0 })
	}
	poll.Until(t, "descriptors are closed", func() bool { return count("/proc/self/fd") <= descriptors })
}

func TestOutputReachesTheLogAndBreaksNothing(t *testing.T) {
	var log logBuffer
	c := start(t, "noisy", native.Options{Log: log.logger()})
	call(t, c, "talk", "")
	for _, want := range []string{
		"[INFO]  a banner | with | bars | in | it\n",
		"[INFO]  no line break 1\n",
		"[WARN]  disk nearly full: free=12345678901\n",
		`[INFO]  {"@message":1,"@level":2}`,
		"[INFO]  xxx",
		"[INFO]  stray print\n",
	} {
		poll.Until(t, "the log has "+want, func() bool { return strings.Contains(log.String(), want) })
	}
	if got := log.String(); strings.Contains(got, "too fine") || len(got) > 20_000 {
		t.Errorf("the log has %d bytes: %.1000s", len(got), got)
	}
	call(t, c, "flood", "")
	_ = c.Close()
	if got := log.String(); !strings.Contains(got, "logs too fast") || strings.Count(got, "again") > 10_000 {
		t.Errorf("%d lines of a flood were logged", strings.Count(got, "again"))
	}
}

func TestStartFailureSaysWhy(t *testing.T) {
	for _, c := range []struct {
		fixture, config string
		want            []string
	}{
		{"broken", "", []string{"exit status 3", "no licence file"}},
		{"mcp", "", []string{"command = [", "MCP server running on stdio"}},
		{"future", "", []string{"wire version 2", "speaks 1", "upgrade the host"}},
		{"tcp", "", []string{"Unix socket"}},
		{"good", `{"mode":"refuse"}`, []string{"refused its config", "that mode is not supported"}},
		{"good", `{"moed":""}`, []string{`"moed"`, `did you mean "mode"`}},
		{"good", `{"mode":"die"}`, []string{"exit status 4", "out of cheese"}},
	} {
		_, err := native.Start(t.Context(), process.Local{}, fixture(c.fixture), native.Options{Config: c.config})
		wantError(t, err, c.want...)
	}
	_, err := native.Start(t.Context(), process.Local{}, process.Command{Path: "/no/such/plugin"}, native.Options{})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing program: %v", err)
	}
}

// watchedPlace remembers the last process that it started.
type watchedPlace struct {
	process.Local
	last process.Process
}

func (w *watchedPlace) Start(ctx context.Context, cmd process.Command) (_ process.Process, err error) {
	w.last, err = w.Local.Start(context.WithoutCancel(ctx), cmd)
	return w.last, err
}

func TestContextBoundsTheStart(t *testing.T) {
	for name, config := range map[string]string{"silent": "", "good": `{"mode":"hang"}`} {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		place := new(watchedPlace)
		_, err := native.Start(ctx, place, fixture(name), native.Options{Config: config})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
		wantGone(t, place.last.Pid())
	}
}

func TestRogueRepliesAreRefused(t *testing.T) {
	c := start(t, "rogue", native.Options{})
	for name, want := range map[string]string{
		"mute": "without a result", "huge": "64 MiB", "many": "10000 parts", "injection": "not a JSON object",
	} {
		_, err := c.Call(t.Context(), nil, tool.Call{Name: name})
		wantError(t, err, want)
	}
	tools, _ := c.Tools(t.Context())
	result, err := c.Call(t.Context(), nil, tool.Call{Name: "lines"})
	if err != nil || string(result.Structured) != `{"a":1}` || string(tools[0]) != `{"name":"x"}` {
		t.Fatalf("line breaks got through: %+v, %s, %v", result, tools, err)
	}
	_, err = c.Call(t.Context(), nil, tool.Call{Name: "hangup"})
	wantError(t, err, "closed its connection")
	wantGone(t, c.Pid())
}

func BenchmarkCall(b *testing.B) {
	c := start(b, "good", native.Options{})
	for _, name := range []string{"echo", "picture"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.Call(b.Context(), nil, tool.Call{Name: name}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkStartAndClose(b *testing.B) {
	for b.Loop() {
		_ = start(b, "good", native.Options{}).Close()
	}
}
