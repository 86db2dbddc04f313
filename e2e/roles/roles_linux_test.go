// Package roles_test checks that a plugin and a desktop initialize the packages that they import,
// and few others. It also generates the list of those that they skip.
package roles_test

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

//go:generate go test . -run TestRoles -update
var update = flag.Bool("update", false, "rewrite the list of initializers that each role skips")

const regenerate = "run `go generate ./e2e/roles`"

type role struct {
	name, root string
	args       []string
	last       string // what it says once it has got to its own work
}

var roles = []role{
	{"Plugin", "./plugins", []string{"plugin", "serve", "screenshot"}, `"name":"screenshot"`},
	{"Desktop", "./host/internal/desktop/serve", []string{"desktop", "serve"}, "no host spoke"},
}

// validator is the one package that plugins import and do without. mcp-go uses it only if asked to
// validate, which the sdk does by itself, and it costs as much to initialize as all the rest.
const validator = "github.com/santhosh-tekuri/jsonschema/v6"

// stdioSession has a bundled plugin go through mcp-go's server, with a bad argument.
const stdioSession = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"screenshot","arguments":{"nonsense":1}}}
`

func goList(t *testing.T, arch string, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = Root(), append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+arch), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// needs returns the packages that r must not skip. The linker keeps those of the standard library to itself.
func (r role) needs(t *testing.T) map[string]bool {
	needed := map[string]bool{"main": true, "github.com/deskhost/deskhost/host/internal/role": true}
	for _, arch := range []string{"amd64", "arm64"} {
		for _, path := range goList(t, arch, "-deps", "std", r.root) {
			needed[path] = true
		}
	}
	delete(needed, validator)
	return needed
}

var traceLine = regexp.MustCompile(`(?m)^init (\S+) @.* (\d+) bytes, \d+ allocs\n`)

// trace runs the binary, and returns what each initializer allocated, by its package's name in symbols.
func trace(t *testing.T, args ...string) (allocated map[string]int, said string) {
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Env, cmd.Stdin = []string{"GODEBUG=inittrace=1"}, strings.NewReader(stdioSession)
	out, _ := cmd.CombinedOutput()
	allocated = map[string]int{}
	for _, m := range traceLine.FindAllStringSubmatch(string(out), -1) {
		allocated[m[1]], _ = strconv.Atoi(m[2])
	}
	if len(allocated) == 0 {
		t.Fatalf("%v traced no initializer: %s", args, out)
	}
	return allocated, traceLine.ReplaceAllString(string(out), "")
}

func importPath(symbol string) string {
	path, _ := url.PathUnescape(symbol)
	return path
}

func TestRolesInitializeWhatTheyImportAndLittleElse(t *testing.T) {
	const mostWasted = 128 << 10
	all, _ := trace(t, "version")
	if *update {
		generate(t, all)
		return
	}
	for _, r := range roles {
		t.Run(r.name, func(t *testing.T) {
			needed := r.needs(t)
			ran, said := trace(t, r.args...)
			if !strings.Contains(said, r.last) || strings.Contains(said, "panic") {
				t.Fatalf("it did not start; %s. It said: %s", regenerate, said)
			}
			wasted := 0
			for name := range all {
				bytes, initialized := ran[name]
				if !needed[importPath(name)] {
					wasted += bytes
				} else if !initialized {
					t.Errorf("it imports %s, but skips its initializer; %s", name, regenerate)
				}
			}
			if wasted > mostWasted {
				t.Errorf("packages that it does not import allocate %d bytes; %s, and see host/internal/role/skip_linux.go", wasted, regenerate)
			}
		})
	}
}

func TestPluginsDoWithoutTheValidator(t *testing.T) {
	const importers = `{{range .Imports}}{{if eq . "` + validator + `"}}{{$.ImportPath}} {{end}}{{end}}`
	if got := goList(t, "amd64", "-deps", "-f", importers, "./plugins"); !slices.Equal(got, []string{"github.com/mark3labs/mcp-go/server"}) {
		t.Errorf("plugins skip the initializer of %s, but it is imported by %v", validator, got)
	}
	_, said := trace(t, roles[0].args...)
	Contains(t, said, `"isError":true`, "nonsense")
}

// generate writes the list of what each role skips, out of all initializers.
func generate(t *testing.T, all map[string]int) {
	var lists, declarations strings.Builder
	declared := map[string]bool{}
	for _, r := range roles {
		needed := r.needs(t)
		fmt.Fprintf(&lists, "case %s:\nreturn []*initTask{\n", r.name)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !needed[importPath(name)] {
				declared[name] = true
				fmt.Fprintf(&lists, "&%s,\n", variable(name))
			}
		}
		lists.WriteString("}\n")
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		fmt.Fprintf(&declarations, "\n//go:linkname %s %s..inittask\nvar %[1]s initTask\n", variable(name), name)
	}
	source, err := format.Source(fmt.Appendf(nil, `// Code generated by go generate ./e2e/roles. DO NOT EDIT.

//go:build !go1.27

package role

import _ "unsafe" // for go:linkname

// unused returns the initializers of the packages that a role does not import.
func unused(r Role) []*initTask {
switch r {
%s}
return nil
}
%s`, &lists, &declarations))
	if err == nil {
		err = os.WriteFile(filepath.Join(Root(), "host/internal/role/unused_linux.go"), source, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func variable(symbol string) string {
	short := strings.TrimPrefix(strings.TrimPrefix(importPath(symbol), "github.com/"), "deskhost/deskhost/")
	return "init_" + regexp.MustCompile(`\W`).ReplaceAllString(short, "_")
}
