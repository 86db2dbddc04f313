package protocol

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/modeltest"
)

func TestExampleLoopsDriveADesktop(t *testing.T) {
	examples := filepath.Join(hosttest.Root(), "examples", "computer")
	run(t, "", nil, []string{filepath.Join(hosttest.Root(), "scripts", "setup-node"), examples})
	h := hosttest.Start(t, hosttest.Bundled+`plugin "action" "computer" { builtin = "computer" }`)
	for api, c := range map[string]struct{ maker, action string }{"anthropic": {"anthropic", "action"}, "responses": {"openai", "type"}} {
		agent := h.Connect(t, hosttest.Dial{Path: "?session=" + api})
		agent.Call(t, "launch_app", hosttest.Args{"command": []string{"mousepad"}, "timeout_ms": hosttest.Patience.Milliseconds()})
		model := modeltest.New(t, api, modeltest.Play(
			modeltest.Do(modeltest.Native, `{"`+c.action+`":"type","text":"Zoë"}`),
			modeltest.Do(modeltest.Native, `{"`+c.action+`":"scroll","x":-1,"y":0}`), // which fails
			modeltest.Reply{Text: "All done."}))
		base, prefix := regexp.MustCompile(`http://[^"]+`).FindString(model.Listen("")), strings.ToUpper(c.maker)
		env := []string{"PATH=" + os.Getenv("PATH"), "DESKHOST_URL=" + h.URL + "?session=" + api, "DESKHOST_TOKEN=" + h.Token, prefix + "_BASE_URL=" + base, prefix + "_API_KEY=" + modeltest.Key}
		hosttest.Contains(t, run(t, examples, env, []string{node(t, "")[0], c.maker + ".js", modeltest.Name, "Write a name."}), "All done.")
		if text := agent.Call(t, "read_text", hosttest.Args{"role": "textbox"}).Text; text != "Zoë" || len(model.Requests()[2].Images) == 0 {
			t.Errorf("%s: the editor holds %q", api, text)
		}
	}
}
