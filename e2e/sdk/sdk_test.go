//go:build linux

// Package sdk_test follows a plugin author and a user of the shell plugin through a real host.
package sdk_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestNewPluginIsAddedByItsPrintedSteps(t *testing.T) {
	h := Start(t, "")
	var steps string
	for line := range strings.Lines(h.Run(t, "plugin", "new", "hello")) {
		if strings.HasPrefix(line, "  ") {
			steps += line
		}
	}
	shell := exec.Command("sh", "-ec", steps)
	shell.Dir, shell.Env = h.Dir, h.Env
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s%v\n%s", steps, err, out)
	}
	Contains(t, string(out), "Hello, World!")
	h.Connect(t).Fail(t, "hello_greet", Args{"name": "a", "naem": "b"}, `"naem"`, `"name"`)
}

func TestShellIsWholeInASandboxAndShutOutside(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("x"), 0o644); err != nil {
		t.Fatal(err)
	}
	h := Start(t, `
plugin "action" "shell" { builtin = "shell" }
plugin "action" "outside" {
  builtin = "shell"
  scope   = "host"
  prefix  = "outside_"
}`)
	c := h.Connect(t)
	c.Call(t, "write_file", Args{"path": "in.txt", "content": "b\na\n"})
	c.Call(t, "execute_command", Args{"command": "sort <~/in.txt >out.txt", "api_key": "ignored"})
	if got := c.Call(t, "read_file", Args{"path": "~/out.txt"}).Text; got != "a\nb\n" {
		t.Errorf("out.txt = %q", got)
	}
	c.Fail(t, "read_file", Args{"path": secret}, "no such file")
	c.Fail(t, "outside_read_file", Args{"path": secret}, "roots")
	c.Fail(t, "outside_execute_command", Args{"command": "true"}, "allow")

	c.Call(t, "execute_command", Args{"command": "sleep 600 &"})
	var jobs []Process
	poll.Until(t, "the background job runs", func() bool {
		jobs = h.Processes("sleep 600")
		return len(jobs) == 1
	})
	h.Run(t, "admin", "plugin", "remove", "shell")
	WaitGone(t, jobs...)
}

func TestMetaCrossesBetweenClientAndPlugin(t *testing.T) {
	c := Start(t, Declare(t, "native", "")+fmt.Sprintf(`
plugin "action" "mounted" { command = [%q] }`, Fixture(t))).Connect(t)
	for _, name := range []string{"native_meta", "meta"} {
		r, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Meta: mcp.Meta{"example.com/in": "Zoë"}})
		if err != nil || r.Meta["example.com/out"] != "Zoë" {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}
