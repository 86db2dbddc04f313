package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/config/importer"
)

func save(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// imported returns what the host reads from the converted file.
func imported(t *testing.T, path string) (*config.Config, string) {
	t.Helper()
	for name, value := range map[string]string{"HOME": "/home/me", "API_KEY": "k", "TOKEN": "t", "PRICE": "5"} {
		t.Setenv(name, value)
	}
	text, warnings, err := importer.Convert(path)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(save(t, "out.hcl", string(text)))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for i := range cfg.Plugins {
		cfg.Plugins[i].Cwd = ""
	}
	for _, warning := range warnings {
		if !strings.Contains(string(text), "# "+warning) {
			t.Errorf("no comment says: %s", warning)
		}
	}
	return cfg, strings.Join(warnings, "\n")
}

func mentions(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

func TestClientServersKeepTheirText(t *testing.T) {
	cfg, warnings := imported(t, "testdata/vscode.json")
	want := []config.Plugin{{
		Type: "action", Name: "My-Files-é", Scope: "host", Env: map[string]string{"KEY": "k", "DEBUG": "true"},
		Command: []string{`C:\Program Files\nodejs\npx.cmd`, "-y", "/home/me/docs", "8080", `%{if x} ${1 + 1} "quoted"`, "$5", "${PLAIN}"},
	}, {
		Type: "action", Name: "remote", Scope: "host", URL: "https://mcp.example.com/mcp",
		Headers: map[string]string{"Authorization": "Bearer t"}, Deny: []string{"drop"},
	}}
	if diff := cmp.Diff(want, cfg.Plugins); diff != "" {
		t.Error(diff)
	}
	mentions(t, warnings, "API_KEY", "envFile", `"off" is disabled`, "${PLAIN} was kept as text")
}

func TestClaudeCodeVariablesAreExpanded(t *testing.T) {
	cfg, _ := imported(t, save(t, ".mcp.json", `{"mcpServers":{"a":{"command":"x","args":["${TOKEN}","${NOT_SET:-a b}"]}}}`))
	if diff := cmp.Diff([]string{"x", "t", "a b"}, cfg.Plugins[0].Command); diff != "" {
		t.Error(diff)
	}
}

func TestServersAreFoundWhereverAClientKeepsThem(t *testing.T) {
	const x = `{"a":{"command":"npx","args":["-y","x"]}}`
	for text, warning := range map[string]string{
		`{"mcp.servers":` + x + `}`:                                    "",
		`{"folders":[],"settings":{"mcp":{"servers":` + x + `}}}`:      "",
		`{"mcpServers":{},"servers":` + x + `}`:                        "",
		`{"mcpServers":{},"projects":{"/p":{"mcpServers":` + x + `}}}`: "the project /p",
		`{"mcpServers":{"a":{"command":"old"},` + x[1:] + `}`:          "declared twice",
		`{"mcpServers":{"a":{"command":"npx -y x"}}}`:                  "was split",
		`{"servers":{"b":{"url":"unix:///s.sock"},` + x[1:] + `}`:      `"b" was left out`,
	} {
		cfg, warnings := imported(t, save(t, "mcp.json", text))
		if len(cfg.Plugins) != 1 || !cmp.Equal(cfg.Plugins[0].Command, []string{"npx", "-y", "x"}) || (warning == "") != strings.HasPrefix(warnings, "all clients share") {
			t.Errorf("%s gives %+v, with the warnings %q", text, cfg.Plugins, warnings)
		}
		mentions(t, warnings, warning)
	}
}

func TestAnEditorsVariablesAreFilledInOrNamed(t *testing.T) {
	t.Setenv("ProgramFiles(x86)", "/programs")
	path := save(t, "mcp.json", `{"servers":{"a":{"command":"${env:ProgramFiles(x86)}/my x","args":["${workspaceFolder}${/}a","${config:a.b}","${env:NOT_SET:-d}"]}}}`)
	cfg, warnings := imported(t, path)
	if diff := cmp.Diff([]string{"/programs/my x", filepath.Join(filepath.Dir(path), "a"), "${config:a.b}", "d"}, cfg.Plugins[0].Command); diff != "" {
		t.Error(diff)
	}
	mentions(t, warnings, "${config:a.b}")
}

func TestUFOAuthAsAMappingAndARootThatCannotBeNamed(t *testing.T) {
	cfg, warnings := imported(t, save(t, "mcp.yaml", "---\nA:\n  default: {action: [{type: http, auth: {token: $TOKEN}}]}\n  /bin/x: {}\n---\n"))
	if got := cfg.Plugins[0].Headers["Authorization"]; got != "Bearer t" {
		t.Errorf("the header is %q", got)
	}
	mentions(t, warnings, `"/bin/x" was left out`)
}

func TestUFOAgentsRootsAndServers(t *testing.T) {
	cfg, warnings := imported(t, "testdata/mcp.yaml")
	plugins := []config.Plugin{
		{Type: "data_collection", Name: "UICollector", Builtin: "ufocollector", Scope: "desktop"},
		{Type: "action", Name: "HostUIExecutor", Builtin: "ufohost", Scope: "desktop"},
		{Type: "data_collection", Name: "Arm", Scope: "host", URL: "http://localhost:8006/mcp", Headers: map[string]string{"Authorization": "Bearer t"}},
		{Type: "action", Name: "Arm-2", Scope: "host", Command: []string{"python", "arm.py", "--cost", "5"}, Env: map[string]string{"LEVEL": "3"}, Reset: true},
		{Type: "data_collection", Name: "screenshot", Builtin: "screenshot", Scope: "desktop"},
		{Type: "data_collection", Name: "uicollector", Builtin: "uicollector", Scope: "desktop"},
		{Type: "action", Name: "guiexec", Builtin: "guiexec", Scope: "desktop"},
	}
	agents := []config.Agent{
		{Name: "Planner", Roots: []config.Root{
			{Name: "default", Plugins: []string{"UICollector", "screenshot", "uicollector", "HostUIExecutor", "guiexec"}},
			{Name: "calc.exe", Plugins: []string{"UICollector", "screenshot", "uicollector", "Arm", "Arm-2"}},
		}},
		{Name: "Idle", Roots: []config.Root{{Name: "default", Plugins: []string{}}, {Name: "other", Plugins: []string{}}}},
	}
	if diff := cmp.Diff(plugins, cfg.Plugins) + cmp.Diff(agents, cfg.Agents); diff != "" {
		t.Error(diff)
	}
	mentions(t, warnings, "ConstellationEditor", `"Idle" has no default root`)
}

func TestFilesAsWindowsSavesThemGiveTheSameResult(t *testing.T) {
	for _, name := range []string{"vscode.json", "mcp.yaml"} {
		clean, _ := imported(t, "testdata/"+name)
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		saved, _ := imported(t, save(t, "copie de é "+name+".txt", "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")))
		if diff := cmp.Diff(clean.Plugins, saved.Plugins); diff != "" {
			t.Error(diff)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "no agent",
		"{\n\"mcpServers\": {\"a\" {}}}": "line 2",
		`{"other":1}`:                    `no server under "mcpServers"`,
		`{"mcpServers":{"a":{}}}`:        `server "a": it needs either`,
		`{"mcpServers":{"a":{"command":"x","args":"-y"}}}`:                               "args cannot be a JSON string",
		`{"mcpServers":{"a":{"command":"x","args":` + strings.Repeat("[", 1<<20) + `}}}`: "nested",
		"A:\n  default:\n    actoin: []\n":                                               `"actoin" is neither`,
		"A:\n  default:\n    action: [{type: grpc}]\n":                                   "must be local, http or stdio",
		`{"mcpServers":{"a":{"command":"x","args":[null]}}}`:                             "argument 1 is null",
		"A: {default: {action: [{type: stdio, start_args: [a, ~]}]}}":                    "item 2 of start_args",
		"A: {default: {action: [{type: stdio, env: s3cr3t}]}}":                           "servers): line 1: a mapping (name: value) belongs here",
		"A: {default: {action: [{type: http, host: 'http://a'}]}}":                       "its host must be",
		"A: {default: {action: [{type: http, port: 80a}]}}":                              "its port",
		"A: {default: {action: [{type: http, auth: {user: u}}]}}":                        "its auth must be",
		"A: {default: {}}\n---\nB: {default: {}}":                                        "line 2: a second YAML document",
		"A:\n\tdefault: {}":       "line 2 is indented with a tab",
		"A:\n  a:\u00a0b\n  c: d": "line 2 has a no-break space",
		"just some words":         "not laid out as UFO's",
	} {
		if _, _, err := importer.Convert(save(t, "file", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzConvertWritesHCL(f *testing.F) {
	for _, name := range []string{"vscode.json", "mcp.yaml"} {
		text, _ := os.ReadFile("testdata/" + name)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if out, _, err := importer.Convert(save(t, "file", text)); err == nil {
			if _, diags := hclsyntax.ParseConfig(out, "out.hcl", hcl.InitialPos); diags.HasErrors() {
				t.Fatalf("%v\n%s", diags, out)
			}
		}
	})
}

func TestOtherClientsFiles(t *testing.T) {
	remote := config.Plugin{Type: "action", Name: "a", URL: "http://127.0.0.1:1/mcp", Scope: config.ScopeHost}
	cat := config.Plugin{Type: "action", Name: "b", Command: []string{"cat"}, Scope: config.ScopeHost}
	cfg, warnings := imported(t, save(t, "settings.json", `{"mcpServers":{"a":{"httpUrl":"http://127.0.0.1:1/mcp"},"b":{"command":"cat"},"odd":{"tcp":1}},
		"projects":{"/p":{"mcpServers":{"off":{"command":"cat"}},"disabledMcpServers":["off"]}}}`))
	if diff := cmp.Diff([]config.Plugin{remote, cat}, cfg.Plugins); diff != "" {
		t.Error(diff)
	}
	mentions(t, warnings, `"odd" was left out`, `"off" is disabled`, `scope = "session"`)

	cfg, warnings = imported(t, save(t, "config.toml", "\ufeff"+strings.ReplaceAll(`model = "any"
[mcp_servers.a]
url = "http://127.0.0.1:1/mcp"
bearer_token_env_var = "TOKEN"
http_headers = { X-A = "1" }
[mcp_servers.b]
command = "cat"
env_vars = ["API_KEY"]
enabled_tools = ["x"]
startup_timeout_sec = 20
tool_timeout_sec = 90
[mcp_servers.b.env]
N = "2"
[mcp_servers.off]
command = "cat"
enabled = false
`, "\n", "\r\n")))
	remote.Headers = map[string]string{"Authorization": "Bearer t", "X-A": "1"}
	cat.Env, cat.Allow = map[string]string{"API_KEY": "k", "N": "2"}, []string{"x"}
	cat.Timeout = 90 * time.Second
	if diff := cmp.Diff([]config.Plugin{remote, cat}, cfg.Plugins); diff != "" {
		t.Error(diff)
	}
	mentions(t, warnings, "startup_timeout_sec", `"off" is disabled`)

	gemini := filepath.Join(t.TempDir(), ".gemini")
	if err := os.CopyFS(gemini, os.DirFS(filepath.Dir(save(t, "settings.json", `{"mcpServers":{"a":{"command":"$HOME/s","args":["${TOKEN}"]}}}`)))); err != nil {
		t.Fatal(err)
	}
	if cfg, _ = imported(t, filepath.Join(gemini, "settings.json")); !cmp.Equal(cfg.Plugins[0].Command, []string{"/home/me/s", "t"}) {
		t.Errorf("Gemini's command is %q", cfg.Plugins[0].Command)
	}
}
