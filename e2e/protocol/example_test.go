package protocol

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestPlaywrightExampleSharesItsBrowserWithOurTools(t *testing.T) {
	example, err := os.ReadFile("../../examples/playwright.hcl")
	if err != nil {
		t.Fatal(err)
	}
	settings, program := "warm = 0\nnetwork = \"none\"\n", `"node"`
	if path := node(t, "")[0]; !strings.HasPrefix(path, "/usr/") { // the sandbox would not see it
		settings += fmt.Sprintf("mount {\nsource = %q\ntarget = \"/opt/test-node\"\n}\n", filepath.Dir(filepath.Dir(path)))
		program = `"/opt/test-node/bin/node"`
	}
	config := strings.NewReplacer("desktop \"xvfb\" {\n", "desktop \"xvfb\" {\n"+settings, `"node"`, program).Replace(string(example))
	h := hosttest.Start(t, config, "PLAYWRIGHT_DIR="+npmPath(""))
	poll.Until(t, "Playwright has tools", func() bool { return len(h.Plugin(t, "browser").Tools) > 0 })
	c := h.Connect(t)

	const page = `<title>Shared</title><button onclick="this.after('clicked by ' + (event.isTrusted ? 'the mouse' : 'a script'))">Order</button>`
	c.Call(t, "browser_navigate", hosttest.Args{"url": "data:text/html," + url.PathEscape(page)})
	c.Call(t, "wait_for", hosttest.Args{"name": "Order", "role": "button", "timeout_ms": hosttest.Patience.Milliseconds()})
	c.Call(t, "click", hosttest.Args{"name": "Order", "role": "button"})
	poll.Until(t, "Playwright sees the click", func() bool {
		return strings.Contains(c.Call(t, "browser_snapshot", nil).Text, "clicked by the mouse")
	})
}
