package clientconfig_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/clientconfig"
)

func snippet(t *testing.T, client string, o clientconfig.Options) string {
	t.Helper()
	var out strings.Builder
	if err := clientconfig.Write(&out, client, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSnippets(t *testing.T) {
	stdio := clientconfig.Options{Executable: "/opt/Zoë's tools/host", ConfigPath: `/a "b"/c.hcl`}
	http := stdio
	http.URL, http.Token = "http://127.0.0.1:8931/mcp", "T0KEN"
	const command = `"command": "/opt/Zoë's tools/host", "args": [ "run", "/a \"b\"/c.hcl", "--stdio" ]`
	const remote = `"url": "http://127.0.0.1:8931/mcp?session=S", "headers": { "Authorization": "Bearer T0KEN" }`

	for _, c := range []struct {
		client  string
		options clientconfig.Options
		want    string
	}{
		{"claude-code", http, `claude mcp add --transport http deskhost 'http://127.0.0.1:8931/mcp?session=S' --header 'Authorization: Bearer T0KEN'`},
		{"claude-desktop", http, `{ "mcpServers": { "deskhost": { ` + command + ` } } }`},
		{"cursor", http, `{ "mcpServers": { "deskhost": { ` + remote + ` } } }`},
		{"cursor", clientconfig.Options{URL: "https://h:1"}, `{ "mcpServers": { "deskhost": { "url": "https://h:1/mcp?session=S" } } }`},
		{"vscode", http, `{ "servers": { "deskhost": { "type": "http", ` + remote + ` } } }`},
		{"vscode", stdio, `{ "servers": { "deskhost": { "type": "stdio", ` + command + ` } } }`},
		{"codex", http, `[mcp_servers.deskhost] url = "http://127.0.0.1:8931/mcp?session=S" http_headers = { Authorization = "Bearer T0KEN" } tool_timeout_sec = 6000`},
		{"codex", stdio, `[mcp_servers.deskhost] command = "/opt/Zoë's tools/host" args = ["run", "/a \"b\"/c.hcl", "--stdio"] tool_timeout_sec = 6000`},
	} {
		got := strings.Join(strings.Fields(snippet(t, c.client, c.options)), " ")
		got = regexp.MustCompile(`session=\w{12}`).ReplaceAllString(got, "session=S")
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.client, got, c.want)
		}
	}
}

func TestShellReadsTheCommandBackExactly(t *testing.T) {
	const config = "rel/it's $HOME `id` *.hcl"
	line := snippet(t, "claude-code", clientconfig.Options{Executable: "/a b/host", ConfigPath: config})
	out, err := exec.Command("sh", "-c", `claude() { printf '%s\n' "$@"; }; `+line).Output()
	if err != nil {
		t.Fatal(err)
	}
	absolute, _ := filepath.Abs(config)
	want := []string{"mcp", "add", "--transport", "stdio", "deskhost", "--", "/a b/host", "run", absolute, "--stdio", ""}
	if diff := cmp.Diff(want, strings.Split(string(out), "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestEachSnippetNamesANewSession(t *testing.T) {
	o := clientconfig.Options{URL: "http://127.0.0.1:8931/mcp"}
	if first, second := snippet(t, "cursor", o), snippet(t, "cursor", o); first == second {
		t.Errorf("twice the same:\n%s", first)
	}
}

func TestSpellings(t *testing.T) {
	for spelling, name := range map[string]string{
		"Claude Code": "claude-code", "claude": "claude-code", "claude_desktop": "claude-desktop",
		"VS Code": "vscode", "vs-code": "vscode", "CURSOR": "cursor", "codex-cli": "codex",
	} {
		if hint := clientconfig.Hint(spelling, clientconfig.Options{}); hint == "" || hint != clientconfig.Hint(name, clientconfig.Options{}) {
			t.Errorf("%q is not taken for %s", spelling, name)
		}
	}
}

func TestErrorsWriteNothing(t *testing.T) {
	for client, want := range map[string]string{"cusror": "did you mean cursor", "emacs": "claude-code, ", "claude-desktop": "host init"} {
		var out strings.Builder
		err := clientconfig.Write(&out, client, clientconfig.Options{URL: "http://127.0.0.1:1/mcp"})
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: wrote %q, error %v; want an error with %q", client, out.String(), err, want)
		}
	}
}

func TestVariablesArePassedOrNamed(t *testing.T) {
	t.Setenv("KEY", "its value")
	o := clientconfig.Options{Executable: "/bin/host", ConfigPath: "/c.hcl", Variables: []string{"KEY"}}
	for name, want := range map[string]string{
		"claude-code": "--env 'KEY=${KEY}' --", "claude-desktop": `"KEY": "<the value of KEY>"`, "cursor": `"KEY": "${env:KEY}"`,
		"vscode": `"KEY": "${env:KEY}"`, "codex": `env_vars = ["KEY"]`,
	} {
		var snippet strings.Builder
		if err := clientconfig.Write(&snippet, name, o); err != nil || !strings.Contains(snippet.String(), want) || !strings.Contains(clientconfig.Hint(name, o), "reads KEY") {
			t.Errorf("%s: %v\n%s\n%s", name, err, &snippet, clientconfig.Hint(name, o))
		}
	}
}
