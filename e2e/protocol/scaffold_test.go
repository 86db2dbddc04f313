package protocol

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func TestNewProjectsOnTheOfficialSDKsWorkByTheirPrintedSteps(t *testing.T) {
	setup := exec.Command(filepath.Join(hosttest.Root(), "scripts", "setup-python-mcp"))
	setup.Stderr = os.Stderr
	python, err := setup.Output()
	if err != nil {
		t.Fatalf("scripts/setup-python-mcp: %v", err)
	}
	path := strings.Join([]string{strings.TrimSpace(string(python)), filepath.Dir(node(t, "")[0]), os.Getenv("PATH")}, ":")
	h := hosttest.Start(t, "", "PATH="+path, "PIP_NO_INDEX=1", "npm_config_audit=false", "npm_config_update_notifier=false")

	for language, project := range map[string]struct{ name, checks, passed string }{
		"python":     {"py-tools", "ruff check .\nmypy --strict server.py\n", "Ran 1 test"},
		"typescript": {"ts-tools", "", "pass 1"},
	} {
		t.Run(language, func(t *testing.T) {
			var steps string
			for line := range strings.Lines(h.Run(t, "plugin", "new", project.name, "--language", language)) {
				if strings.HasPrefix(line, "  ") {
					steps += line
				}
			}
			hosttest.Contains(t, run(t, h.Dir, h.Env, []string{"sh", "-ec", steps + project.checks}), project.passed, "Hello, World!")

			block := filepath.Join(h.Dir, project.name, "plugin.hcl")
			text, _ := os.ReadFile(block)
			if err := os.WriteFile(block, []byte(strings.Replace(string(text), `"Hello"`, `"Grüß dich"`, 1)), 0o644); err != nil {
				t.Fatal(err)
			}
			h.Run(t, "admin", "plugin", "add", block, "--replace")
			c := h.Connect(t)
			hosttest.Contains(t, c.Call(t, project.name+"_greet", hosttest.Args{"name": "Zoë"}).Text, "Grüß dich, Zoë!")
			var caller struct{ Owner, Session, Agent string }
			c.Call(t, project.name+"_caller", hosttest.Args{"session_id": "mine"}).Decode(t, &caller)
			if caller.Owner == "" || caller.Session != "mine" || caller.Agent != "default" {
				t.Errorf("the server was told of the caller %+v", caller)
			}
		})
	}
}
