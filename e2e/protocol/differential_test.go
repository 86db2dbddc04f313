package protocol

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func reference(t *testing.T, name string, args ...string) []string {
	return node(t, "node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js", args...)
}

func TestServersAnswerAsTheyDoDirectly(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<title>Zoë</title><h1>Hello</h1>")
	}))
	defer site.Close()
	dir, memory := t.TempDir(), filepath.Join(t.TempDir(), "memory.jsonl")
	for _, c := range []struct {
		name, scope, subject string
		command              []string
	}{
		{"everything", "host", dir, reference(t, "everything", "stdio")},
		{"everything", "session", dir, reference(t, "everything", "stdio")},
		{"filesystem", "host", dir, reference(t, "filesystem", dir)},
		{"memory", "host", dir, reference(t, "memory")},
		{"playwright", "session", site.URL, playwright(t)},
	} {
		t.Run(c.name+"/"+c.scope, func(t *testing.T) {
			h := start(t, mount("server", c.command, fmt.Sprintf("scope = %q\nenv = { MEMORY_FILE_PATH = %q }", c.scope, memory)), "server")
			env := append(os.Environ(), "TOKEN="+h.Token, "SUBJECT="+c.subject, "MEMORY_FILE_PATH="+memory)
			hosttest.Contains(t, run(t, h.Dir, env, node(t, "differential.js", append([]string{c.name, h.URL}, c.command...)...)), "answers are the same")
		})
	}
}
