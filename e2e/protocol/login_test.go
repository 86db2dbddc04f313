package protocol

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// linkFrom starts a command, and returns the first address that it prints.
func linkFrom(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = os.Stderr; err != nil || cmd.Start() != nil {
		t.Fatal("it did not start", err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text()
		}
	}
	t.Fatal("it printed no address")
	return ""
}

func TestLoginToTheOfficialAuthorizationServer(t *testing.T) {
	command := node(t, "oauth-server.js")
	h := hosttest.Start(t, `plugin "action" "crm" { url = "`+linkFrom(t, exec.Command(command[0], command[1]))+`" }`)
	c := h.Connect(t)
	signIn := func(elsewhere bool) {
		login := h.Command(t, "login", "crm")
		pasted, _ := login.StdinPipe()
		browser := http.Client{CheckRedirect: func(r *http.Request, _ []*http.Request) error {
			if resp, _ := hosttest.Fetch(t, http.MethodGet, "http://"+r.URL.Host+"/callback?code=x&state=another", ""); resp.StatusCode != http.StatusBadRequest {
				t.Errorf("another sign-in's answer got %s", resp.Status)
			}
			if elsewhere {
				_, _ = io.WriteString(pasted, r.URL.String()+"\n")
				return http.ErrUseLastResponse
			}
			return nil
		}}
		resp, err := browser.Get(linkFrom(t, login))
		if err != nil {
			t.Fatal(err)
		}
		if _ = resp.Body.Close(); login.Wait() != nil {
			t.Fatal("the login failed")
		}
	}
	hosttest.Contains(t, h.Run(t, "admin", "plugin", "list", "--json"), "host login")
	signIn(false)
	tokens := []string{c.Call(t, "action__token", nil).Text}
	for range 2 {
		c.Call(t, "action__expire", nil)
		if tokens = append(tokens, c.Call(t, "action__token", nil).Text); tokens[len(tokens)-1] == tokens[len(tokens)-2] {
			t.Error("the token was not renewed")
		}
	}
	c.Call(t, "action__revoke", nil)
	c.Fail(t, "action__token", nil, "host login", "was not run")
	signIn(true)
	tokens = append(tokens, c.Call(t, "action__token", nil).Text)

	files, _ := filepath.Glob(filepath.Join(h.Dir, "state", "logins", "*.json"))
	if len(files) != 1 {
		t.Fatalf("the logins are %v", files)
	}
	if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v: %v", info, err)
	}
	for _, token := range tokens {
		if strings.Contains(h.Log(), token) {
			t.Error("the log holds a token")
		}
	}
	h.Run(t, "login", "crm", "--logout")
	c.Fail(t, "action__token", nil, "401")
}
