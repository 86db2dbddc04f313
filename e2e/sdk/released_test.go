//go:build linux

package sdk_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// firstRelease is the commit whose sdk first spoke wire version 1.
const firstRelease = "2c8d5b8"

// buildAt builds programs from an earlier commit, with its own sdk and dependencies, and returns their directory.
func buildAt(t *testing.T, commit string, packages ...string) string {
	t.Helper()
	dir := t.TempDir()
	archive := filepath.Join(dir, "source.tar")
	for _, command := range [][]string{
		{"git", "-C", Root(), "archive", "--output", archive, commit},
		{"tar", "-xf", archive},
		append([]string{"go", "build", "-o", "bin/"}, packages...),
	} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s\nThis test needs a clone with its history; deepen a shallow one with `git fetch --unshallow`.", command, err, out)
		}
	}
	return filepath.Join(dir, "bin")
}

func TestPluginsOfTheFirstReleaseStillRun(t *testing.T) {
	bin := buildAt(t, firstRelease, "./examples/shout", "./e2e/hosttest/fixture")
	h := Start(t, fmt.Sprintf(`
plugin "action" "shout" {
  path   = %q
  config = { suffix = "!" }
}
plugin "action" "old" {
  path  = %[2]q
  scope = "session"
}
plugin "action" "inside" {
  path   = %[2]q
  scope  = "desktop"
  prefix = "inside_"
}`, filepath.Join(bin, "shout"), filepath.Join(bin, "fixture")))
	c := h.Connect(t)

	for _, call := range []struct {
		tool string
		args Args
		want string
	}{
		{"upper", Args{"text": "Zoë"}, "ZOË!"},
		{"count_shouts", Args{"texts": []string{"a B", "C"}}, `{"words":3,"shouted":2}`},
		{"caller", Args{"session_id": "s"}, "s default::default::default"},
		{"inside_run", Args{"script": `printf %s "${DISPLAY:+has a display}"`}, "has a display"},
	} {
		if got := c.Call(t, call.tool, call.args).Text; got != call.want {
			t.Errorf("%s gave %q, want %q", call.tool, got, call.want)
		}
	}
	if images := c.Call(t, "image", nil).Images; len(images) != 1 || string(images[0].Data) != "not really a picture" {
		t.Errorf("the images are %v", images)
	}
	c.Fail(t, "fail", nil, "failed as asked")
	c.Fail(t, "upper", Args{"txet": "a"}, `did you mean "text"`)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waiting := c.Wait(ctx, t, "wait", Args{})
	cancel()
	poll.Until(t, "the plugin sees the cancellation", waiting.Cancelled)

	c.Fail(t, "crash", nil, "fixture's last words")
	c.Call(t, "pid", nil)
}
