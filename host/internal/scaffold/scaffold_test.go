package scaffold

import (
	"encoding/json"
	"go/format"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/plugin/native"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func TestProjectWorksByItsPrintedSteps(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Zoë's plugins", "my-tools")
	var printed strings.Builder
	if err := New(dir, "my-tools", "go", &printed); err != nil {
		t.Fatal(err)
	}
	// The steps that need a running host are followed in e2e/sdk.
	var script string
	for line := range strings.Lines(printed.String()) {
		if strings.HasPrefix(line, "  ") && !strings.Contains(line, hostCommand()) {
			script += line
		}
	}
	steps := exec.Command("sh", "-ec", script)
	steps.Env = append(os.Environ(), "GOFLAGS=-mod=readonly", "GOWORK=off")
	if out, err := steps.CombinedOutput(); err != nil || !strings.Contains(string(out), "ok  \tdeskhost-plugin-my-tools") {
		t.Fatalf("%s%v\n%s", script, err, out)
	}
	for _, name := range []string{"main.go", "main_test.go"} {
		source, _ := os.ReadFile(filepath.Join(dir, name))
		if formatted, err := format.Source(source); err != nil || string(formatted) != string(source) {
			t.Errorf("%s is not formatted: %v", name, err)
		}
	}

	plugins, err := config.LoadPlugins(filepath.Join(dir, "plugin.hcl"))
	if err != nil {
		t.Fatal(err)
	}
	conn, err := native.Start(t.Context(), process.Local{}, process.Command{Path: plugins[0].Path}, native.Options{Config: plugins[0].Config})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	result, err := conn.Call(t.Context(), nil, tool.Call{Name: "my-tools_greet", Arguments: json.RawMessage(`{"name":"World"}`)})
	if err != nil || result.Content[0].Text != "Hello, World!" {
		t.Errorf("got %+v, %v", result, err)
	}
}

// This also holds the promise that importing the sdk compiles none of the host's heavy dependencies.
func TestSDKNeedsJustTheListedModules(t *testing.T) {
	const module = "github.com/deskhost/deskhost"
	var got []string
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", module+"/sdk/sdktest")
		list.Env = append(os.Environ(), "GOOS="+system)
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, strings.Fields(string(out))...)
	}
	slices.Sort(got)
	if diff := cmp.Diff(sdkModules(), slices.Compact(got)); diff != "" {
		t.Errorf("every plugin compiles these; change sdkModules only for a light one (-listed +needed):\n%s", diff)
	}
}

func TestBadNameOrOccupiedDirectoryWritesNothing(t *testing.T) {
	base := t.TempDir()
	notes := filepath.Join(base, "main.go")
	if err := os.WriteFile(notes, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"", "../up", "a b", `a"b`, "-x", "9", "é", "a\n", strings.Repeat("a", 33)} {
		if err := New(filepath.Join(base, "new"), name, "go", io.Discard); err == nil || !strings.Contains(err.Error(), "cannot name a plugin") {
			t.Errorf("%q: %v", name, err)
		}
	}
	if err := New(filepath.Join(base, "new"), "fine", "cobol", io.Discard); err == nil || !strings.Contains(err.Error(), "unknown language") {
		t.Errorf("cobol: %v", err)
	}
	for _, dir := range []string{base, notes} {
		if err := New(dir, "fine", "go", io.Discard); err == nil {
			t.Errorf("wrote into %s", dir)
		}
	}
	entries, _ := os.ReadDir(base)
	if content, _ := os.ReadFile(notes); len(entries) != 1 || string(content) != "mine" {
		t.Errorf("the directory now has %v, and main.go says %.20q", entries, content)
	}
}
