// Package protocol tests the host against software that others wrote: the official conformance
// suite, the official clients and real MCP servers.
package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

var setUpNode = sync.OnceValues(func() ([]byte, error) {
	setup := exec.Command(filepath.Join(hosttest.Root(), "scripts", "setup-node"))
	setup.Stderr = os.Stderr
	return setup.Output()
})

// node returns the command line that runs a script under e2e/npm.
func node(t *testing.T, script string, args ...string) []string {
	t.Helper()
	dir, err := setUpNode()
	if err != nil {
		t.Fatalf("scripts/setup-node: %v", err)
	}
	return append([]string{filepath.Join(strings.TrimSpace(string(dir)), "node"), npmPath(script)}, args...)
}

func npmPath(name string) string { return filepath.Join(hosttest.Root(), "e2e", "npm", name) }

// run returns what a command printed, and fails the test if the command fails.
func run(t *testing.T, dir string, env, command []string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*hosttest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, 10*time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(command[1]), err, out[max(0, len(out)-12<<10):])
	}
	return string(out)
}

// mount declares a stdio server as an action plugin.
func mount(name string, command []string, settings ...string) string {
	list, _ := json.Marshal(command)
	return fmt.Sprintf("plugin \"action\" %q {\n  command = %s\n  %s\n}\n", name, list, strings.Join(settings, "\n  "))
}

func fixture(t *testing.T) string { return mount("fixture", node(t, "fixture.js")) }

// start runs a host, and waits for a plugin that on a busy machine is listed late.
func start(t *testing.T, config, plugin string) *hosttest.Host {
	t.Helper()
	h := hosttest.Start(t, config)
	poll.Until(t, plugin+" has tools", func() bool { return len(h.Plugin(t, plugin).Tools) > 0 })
	return h
}

// fixtures are the servers that speak each era's newest revision.
var fixtures = map[string]string{"2025-11-25": "fixture.js", "2026-07-28": "fixture-stateless.js"}
