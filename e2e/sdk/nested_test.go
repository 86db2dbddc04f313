//go:build linux

package sdk_test

import (
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func TestPluginsCallToolsAsTheirCaller(t *testing.T) {
	h := Start(t, Bundled+Declare(t, "outside", "")+Declare(t, "inside", `scope = "desktop"`)+fmt.Sprintf(`
plugin "action" "mounted" { command = [%q] }
execution { workers = 1 }
agent "wide" {
  root "default" { plugins = ["screenshot", "uicollector", "guiexec", "outside", "inside", "mounted"] }
}
agent "narrow" {
  root "default" { plugins = ["outside"] }
}`, Fixture(t)))
	c := h.Connect(t)
	for _, from := range []string{"outside_call", "inside_call"} {
		c.Call(t, from, Args{"tool": "set_clipboard", "arguments": Args{"text": from}})
		if got := c.Call(t, "get_clipboard", nil).Text; got != from {
			t.Errorf("%s left %q on the clipboard", from, got)
		}
		if got := c.Call(t, from, Args{"tool": "data_collection::screenshot"}); len(got.Images) != 1 {
			t.Errorf("%s got no picture: %s", from, got.Text)
		}
		Contains(t, c.Call(t, from, Args{"tool": "caller", "session_id": "default"}).Text, "default wide::default::default")
		c.Fail(t, from, Args{"tool": "inside_fail"}, "failed as asked")
		c.Fail(t, from, Args{"tool": "get_clipboard", "arguments": Args{"session_id": "other"}}, "cannot name another")
	}
	c.Fail(t, "call", Args{"tool": "get_clipboard"}, "by path")
	narrow := h.Connect(t, Dial{Path: "/narrow"})
	narrow.Fail(t, "outside_call", Args{"tool": "get_clipboard"}, "unknown tool")
	narrow.Fail(t, "outside_call", Args{"tool": "screenshot_cua"}, "may not see the screen")
}

func TestPluginsLearnTheOwnerFromTheHostAlone(t *testing.T) {
	const token = "a-token-that-is-long-enough-for-it"
	h := Start(t, Declare(t, "native", "")+fmt.Sprintf(`
plugin "action" "mounted" { command = [%q] }
server {
  listen = "127.0.0.1:0"
  token "ci" { value = %q }
}`, Fixture(t), token))
	c := h.Connect(t, Dial{Token: token})
	for _, name := range []string{"native_owner", "owner"} {
		r, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Meta: mcp.Meta{"deskhost/caller": Args{"owner": "admin"}}})
		if err != nil || r.Content[0].(*mcp.TextContent).Text != "ci" {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}
