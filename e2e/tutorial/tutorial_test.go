// Package tutorial_test follows the manual as a reader would. It runs the commands in the pages'
// console blocks against a real host, and compares what they print with what the pages show.
package tutorial_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func TestTutorial(t *testing.T) {
	h := Prepare(t, "")
	if err := os.Remove(h.Config); err != nil { // the reader begins in an empty directory
		t.Fatal(err)
	}
	follow(t, h, "docs/tutorial.md")
}

func TestExamples(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tools.md", "docs/screenshots.md", "docs/sessions.md", "docs/snapshots.md", "docs/troubleshooting.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) { follow(t, Start(t, Bundled), page) })
	}
}

func TestExamplesOfOptionalPlugins(t *testing.T) {
	for _, page := range []string{"docs/computer.md", "docs/office.md", "docs/shell.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			declaration := blocks(t, page)[0].text
			follow(t, Start(t, Bundled+declaration), page)
		})
	}
}

type block struct{ language, text string }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func blocks(t *testing.T, page string) (found []block) {
	for _, m := range fenced.FindAllStringSubmatch(read(t, filepath.Join(Root(), page)), -1) {
		found = append(found, block{m[1], m[2]})
	}
	return found
}

// A reader has one terminal, and remembers the ids that replies have given.
type reader struct {
	host *Host
	dir  string
	ids  ids
}

func follow(t *testing.T, h *Host, page string) {
	r := reader{host: h, dir: h.Dir, ids: ids{}}
	commands := 0
	for _, b := range blocks(t, page) {
		switch b.language {
		case "console":
			for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				r.run(t, command, shown)
				commands++
			}
		case "go":
			edit(t, filepath.Join(r.dir, "main.go"), "\treturn p\n", b.text+"\treturn p\n")
		}
	}
	if commands == 0 {
		t.Errorf("%s has no commands", page)
	}
}

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	text := read(t, path)
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not contain %q", path, old)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(text, old, replacement, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (r *reader) run(t *testing.T, command, shown string) {
	var printed string
	switch {
	case strings.HasPrefix(command, "cd "):
		r.dir = filepath.Join(r.dir, strings.TrimPrefix(command, "cd "))
	case command == "host run config.hcl":
		r.host.Launch(t)
		printed = r.host.Log()
	default:
		printed = r.shell(t, r.ids.substitute(command), strings.HasPrefix(shown, "error:"))
	}
	if command == "host init" { // a test takes no fixed port, and its desktops get no network
		edit(t, r.host.Config, ":8931", ":0")
		edit(t, r.host.Config, "desktop \"xvfb\" {\n", "desktop \"xvfb\" {\n  network = \"none\"\n")
	}
	if !r.ids.match(shown, printed) {
		t.Fatalf("$ %s\nprinted:\n%s\nbut the page shows:\n%s", command, printed, shown)
	}
	t.Logf("$ %s\n%s", command, printed)
}

func (r *reader) shell(t *testing.T, command string, wantFailure bool) string {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `PATH="$1:$PATH"; `+command, "sh", filepath.Dir(Build(t, "./host")))
	cmd.Dir, cmd.Env = r.dir, r.host.Env
	out, err := cmd.CombinedOutput()
	if failed := err != nil; failed != wantFailure {
		t.Fatalf("$ %s\nended with %v:\n%s", command, err, out)
	}
	return string(out)
}
