// Package surface_test pins what users write against: commands, flags, tool names and schemas.
// It also generates docs/tools.md. The sdk, its wire and the configuration are pinned in their own packages.
package surface_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/plugins/ufo"
)

//go:generate go test . -update
var update = flag.Bool("update", false, "rewrite docs/tools.md, and add what is new to the pins")

// pin compares lines with a file. -update adds to the file, but never takes a promise out of it.
func pin(t *testing.T, path string, lines []string) {
	t.Helper()
	text, _ := os.ReadFile(path)
	pinned := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range pinned {
		if !slices.Contains(lines, line) {
			t.Errorf("this was promised to users, and is gone: %s", line)
		}
	}
	for _, line := range lines {
		if slices.Contains(pinned, line) {
			continue
		}
		if pinned = append(pinned, line); !*update {
			t.Errorf("this is new; run `go generate ./e2e/surface` to promise it: %s", line)
		}
	}
	if slices.Sort(pinned); *update {
		if err := os.WriteFile(path, []byte(strings.Join(pinned, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCommandsAndFlagsStay(t *testing.T) {
	h := Prepare(t, "")
	var lines []string
	var walk func(path ...string)
	walk = func(path ...string) {
		help, name := h.Run(t, append(path, "--help")...), strings.Join(append([]string{"host"}, path...), " ")
		lines = append(lines, name)
		for _, m := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)( \S)?`).FindAllStringSubmatch(help[strings.Index(help, "Flags:"):], -1) {
			if m[1] != "--help" {
				lines = append(lines, name+" "+m[1]+map[bool]string{true: " VALUE"}[m[2] != ""])
			}
		}
		_, commands, _ := strings.Cut(help, "Available Commands:\n")
		commands, _, _ = strings.Cut(commands, "\n\n")
		for line := range strings.Lines(commands) {
			if command := strings.Fields(line)[0]; command != "help" {
				walk(append(slices.Clone(path), command)...)
			}
		}
	}
	walk()
	pin(t, "testdata/commands.txt", lines)
}

type schema struct {
	Type, Description string
	Minimum, Maximum  *float64
	Enum              []any
	Required          []string
	Items             *schema
	Properties        map[string]*schema
}

type toolInfo struct {
	Key         string `json:"tool_key"`
	Listed      string `json:"listed_name"`
	Description string
	Schema      json.RawMessage `json:"input_schema"`
}

func allTools(t *testing.T) (tools []toolInfo) {
	h := Start(t, Bundled+`
plugin "action" "shell" { builtin = "shell" }
plugin "data_collection" "officecollector" { builtin = "officecollector" }
plugin "action" "officeexec" { builtin = "officeexec" }
plugin "action" "computer" { builtin = "computer" }
secret "any" { value = "not in any description" }
model "openai" {
  name     = "none"
  base_url = "http://127.0.0.1:1"
}`)
	if err := json.Unmarshal([]byte(h.Run(t, "tools", "--json")), &tools); err != nil {
		t.Fatal(err)
	}
	return tools
}

func (tool toolInfo) arguments(t *testing.T) (s schema) {
	if err := json.Unmarshal(tool.Schema, &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// promises lists what a caller may rely on. A newly required argument changes the first line.
func (s *schema) promises(name string) []string {
	lines := []string{strings.TrimSpace(fmt.Sprint(name, " ", s.Type, " ", strings.Join(slices.Sorted(slices.Values(s.Required)), ",")))}
	for _, value := range s.Enum {
		lines = append(lines, fmt.Sprint(name, " = ", value))
	}
	if s.Items != nil {
		lines = append(lines, s.Items.promises(name+"[]")...)
	}
	for _, property := range slices.Sorted(maps.Keys(s.Properties)) {
		lines = append(lines, s.Properties[property].promises(name+"."+property)...)
	}
	return lines
}

func TestToolsAndTheirArgumentsStay(t *testing.T) {
	var lines []string
	for _, tool := range allTools(t) {
		s := tool.arguments(t)
		lines = append(lines, s.promises(tool.Listed)...)
	}
	pin(t, "testdata/tools.txt", lines)
}

// Several of UFO's servers have a tool of the same name, so no one toolset lists them all.
func TestUFOsToolsAndTheirArgumentsStay(t *testing.T) {
	var lines []string
	for _, p := range ufo.Manifests {
		for _, raw := range p.New().ToolDefinitions() {
			var tool struct {
				Name        string
				InputSchema schema
			}
			if err := json.Unmarshal(raw, &tool); err != nil {
				t.Fatal(err)
			}
			lines = append(lines, tool.InputSchema.promises(p.Name+" "+tool.Name)...)
		}
	}
	pin(t, "testdata/ufo.txt", lines)
}

func TestExampleListIsSmallAndFitForEveryClient(t *testing.T) {
	example, err := os.ReadFile("../../examples/config.hcl")
	if err != nil {
		t.Fatal(err)
	}
	list, err := Start(t, strings.NewReplacer("8931", "0", "warm   = 1", "warm = 0").Replace(string(example))).Connect(t).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(list)
	t.Logf("%d tools in %d bytes", len(list.Tools), len(text))
	if len(list.Tools) < 24 || len(text) >= 20_000 || list.NextCursor != "" {
		t.Errorf("%d tools in %d bytes", len(list.Tools), len(text))
	}
	for _, tool := range list.Tools {
		raw, _ := json.Marshal(tool.InputSchema)
		s := toolInfo{Schema: raw}.arguments(t) // fails on a list of types
		if !regexp.MustCompile(`^[\w-]{1,48}$`).MatchString(tool.Name) || tool.Description == "" || s.Type != "object" ||
			s.Properties["session_id"] == nil || strings.Contains(string(raw), `Of"`) ||
			strings.Count(string(raw), `"type":"array"`) != strings.Count(string(raw), `"items":`) {
			t.Errorf("a client may refuse %s: %s", tool.Name, raw)
		}
	}
}
