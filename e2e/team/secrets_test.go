package team

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/deskhost/deskhost/e2e/browsertest"
	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/manifest"
)

func TestSecretGoesOnlyToItsFieldOnItsOrigin(t *testing.T) {
	browsertest.Each(t, func(t *testing.T, name string) {
		b := browsertest.StartWith(t, name, os.DirFS("testdata"), "login.html", func(site string) string {
			return fmt.Sprintf("record {}\nsecret \"shop\" {\n value = %q\n origins = [%q]\n}\n", canary, site)
		})
		var told strings.Builder
		try := func(tool string, args Args) Result {
			r := b.Try(t, tool, args)
			whole, _ := json.Marshal(r.Raw)
			told.Write(whole)
			return r
		}
		Contains(t, try("list_secrets", nil).Text, `"name":"shop"`, b.URL)
		for field, refusal := range map[string]string{
			"User": "only into a password field", "Far": "a page of http://localhost:", "Disguised": "a page of http://localhost:", "Inline": "goes only to",
		} {
			b.Call(t, "wait_for", Args{"name": field, "role": "textbox", "timeout_ms": Patience.Milliseconds()})
			try("type_text", Args{"name": field, "secret": "shop"}).WantError(t, "nothing was typed", refusal)
			try("type_text", Args{"secret": "shop", "method": "keys", "observe": "none"}).WantError(t, "nothing was typed", refusal)
		}
		for _, field := range []string{"Own", "Password"} {
			Contains(t, try("type_text", Args{"name": field, "secret": "shop"}).Text, `Typed secret "shop"`, "; verified")
		}
		var got []any
		if err := json.Unmarshal(b.Eval(t, "[user.value, pass.value, typed]"), &got); err != nil || encode(got) != encode([]any{"", canary, Args{"Own": canary}}) {
			t.Errorf("the page has %v, %v", got, err)
		}

		try("click", Args{"name": "Reveal"})
		poll.Until(t, "the field shows it", func() bool { return strings.Contains(try("ui_detection", nil).Text, "[secret shop]") })
		try("read_text", Args{"name": "Password", "role": "textbox"})
		for _, offset := range []int{0, 1, 5} {
			if page := try("read_text", Args{"name": "Password", "role": "textbox", "offset": offset, "limit": 4}); !strings.HasPrefix(page.Text, "[secret shop]\n[cut") || page.Raw.Meta[manifest.EdgesKey] != nil {
				t.Errorf("from %d it reads %q, with %v", offset, page.Text, page.Raw.Meta)
			}
		}
		b.Eval(t, `document.body.insertAdjacentHTML("afterbegin", '<input type=password aria-label=Jumpy oninput="if (value.length == 3) plain.focus()"><textarea id=plain></textarea>')`)
		b.Call(t, "wait_for", Args{"name": "Jumpy", "timeout_ms": Patience.Milliseconds()})
		try("type_text", Args{"name": "Jumpy", "secret": "shop"}).WantError(t, "the rest was not typed")
		if strayed := string(b.Eval(t, "plain.value.length")); strayed != "1" {
			t.Errorf("%s characters went to the next field", strayed)
		}
		Contains(t, try("click", Args{"name": "Log in"}).Text, "Clicked")
		try("wait_for", Args{"name": "Welcome"})
		poll.Until(t, "the title has it", func() bool { return strings.Contains(try("list_windows", nil).Text, "Hello [secret shop]") })
		try("ui_detection", nil)
		try("click", Args{"name": "Hello nobody"})
		try("get_clipboard", nil)
		lacksCanary(t, "what the client was sent", told.String())

		b.Host.Signal(t, syscall.SIGTERM)
		b.Host.Wait(t)
		lacksCanary(t, "the log", b.Host.Log())
		var stored strings.Builder
		err := filepath.WalkDir(filepath.Join(b.Host.Dir, "state"), func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path)
			stored.Write(data)
			return err
		})
		if Contains(t, stored.String(), `"secret":"shop"`); err != nil {
			t.Error(err)
		}
		lacksCanary(t, "the state directory", stored.String())
	})
}

func TestSecretGoesOnlyToItsApplication(t *testing.T) {
	config := Bundled + `plugin "action" "shell" { builtin = "shell" }` + "\n"
	h := Start(t, config, "CANARY="+canary)
	c := h.Connect(t)
	if slices.Contains(c.ToolNames(t), "list_secrets") {
		t.Error("list_secrets is listed without a secret")
	}
	reload(t, h, config+`
secret "key" {
  value    = env("CANARY")
  apps     = ["zenity"]
  unmasked = true
}
secret "editor" {
  value = "not for zenity"
  apps  = ["mousepad"]
}`, "changed the secrets")
	Contains(t, strings.Join(h.Connect(t).ToolNames(t), " "), "list_secrets")
	c.Call(t, "launch_app", Args{"command": []string{"sh", "-c", "zenity --password >~/got"}, "timeout_ms": Patience.Milliseconds()})
	c.Fail(t, "type_text", Args{"secret": "editor"}, "goes only to mousepad")
	c.Fail(t, "type_text", Args{"secret": "kye"}, "yours are: key, editor")
	c.Fail(t, "type_text", Args{"secret": "key", "text": "too"}, "not both")
	c.Fail(t, "type_text", Args{}, `"text"`)
	c.Call(t, "type_text", Args{"secret": "key", "submit": true})
	poll.Until(t, "the program has it", func() bool {
		return strings.Contains(c.Call(t, "execute_command", Args{"command": "cat ~/got"}).Text, `"[secret key]\n"`)
	})
}
