//go:build wine

package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const (
	attached = `
server { listen = "127.0.0.1:0" }
desktop "attach" {}
` + Bundled
	// hardText has accents, CJK, an emoji beyond U+FFFF, and a combining mark.
	hardText = "Zoë à Łódź, 東京タワー 🙂 e\u0301"
)

// program is the path of something that scripts/test-wine has built.
func program(name string) string {
	return filepath.Join(Root(), ".cache", "test", "windows", name+".exe")
}

// onWindows gives a path as Wine's programs know it.
func onWindows(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// A rig is host.exe, with a directory for a test's files.
type rig struct {
	*Client
	dir  string
	host *exec.Cmd
	url  string
}

// newRig starts nothing. At the end of the test, nothing of ours may be left.
func newRig(t *testing.T) *rig {
	t.Cleanup(func() { awaitNothingLeft(t) })
	return &rig{dir: t.TempDir()}
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command("wine", append([]string{program("host")}, args...)...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "DESKHOST_STATE_DIR="+onWindows(filepath.Join(r.dir, "state")))
	return cmd
}

// try runs a command of host.exe. Its output goes to a file, since Wine's own services would hold a pipe open.
func (r *rig) try(t *testing.T, args ...string) (string, error) {
	t.Helper()
	cmd := r.command(args...)
	cmd.Stdout = r.create(t, "output")
	cmd.Stderr = cmd.Stdout
	err := cmd.Run()
	return r.read("output"), err
}

func (r *rig) run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := r.try(t, args...)
	if err != nil {
		t.Fatalf("host %s: %v\n%s", args, err, output)
	}
	return output
}

func (r *rig) create(t *testing.T, name string) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(r.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func (r *rig) write(t *testing.T, name, text string) {
	t.Helper()
	if _, err := r.create(t, name).WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func (r *rig) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(text)
}

func (r *rig) path(name string) string { return onWindows(filepath.Join(r.dir, name)) }

// start runs the host until the test ends, and connects to it.
func (r *rig) start(t *testing.T, config string) *rig {
	t.Helper()
	r.write(t, "config.hcl", config)
	r.host = r.command("run", "config.hcl")
	r.host.Stderr = r.create(t, "log")
	if err := r.host.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if r.kill(); t.Failed() {
			t.Logf("the host's log:\n%s", r.read("log"))
		}
	})
	poll.Until(t, "the host serves", func() bool {
		if strings.Contains("\n"+r.read("log"), "\nerror:") {
			t.Fatal("the host has failed")
		}
		r.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).FindString(r.read("log"))
		return r.url != ""
	})
	poll.Until(t, "plugins that were slow to start are listed", func() bool {
		const late = "its tools will be added"
		return !strings.Contains(r.read("log"), late) || !strings.Contains(r.run(t, "admin", "plugin", "list", "--json"), late)
	})
	r.Client = (&Host{URL: r.url, Token: strings.TrimSpace(r.read("state/token"))}).Connect(t)
	return r
}

// kill gives the host no chance to clear up.
func (r *rig) kill() {
	_ = r.host.Process.Kill()
	_ = r.host.Wait()
}

// ours lists the Windows processes that are not Wine's own. The script has given us a /proc of our own.
func ours() (found []Process) {
	wines := regexp.MustCompile(`(?i)\\(services|winedevice|plugplay|svchost|rpcss|explorer|tabtip)\.exe|fixture\.exe keep`)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if p, ok := Find(pid); ok && strings.Contains(strings.ToLower(p.Command), ".exe") && !wines.MatchString(p.Command) {
			found = append(found, p)
		}
	}
	return found
}

func running(part string) []Process {
	return slices.DeleteFunc(ours(), func(p Process) bool { return !strings.Contains(p.Command, part) })
}

func awaitNothingLeft(t *testing.T) {
	t.Helper()
	defer func() {
		for _, p := range ours() {
			t.Log("left:", p.Command)
		}
	}()
	poll.Until(t, "no process is left", func() bool { return len(ours()) == 0 })
}

// openFixture shows a form of ./fixture.
func (r *rig) openFixture(t *testing.T, kind string) {
	t.Helper()
	Contains(t, r.Call(t, "action__launch_app", Args{"command": []string{onWindows(program("fixture")), r.path("record"), kind}}).Text, `window "Fixture"`)
}

// recorded waits until the last value that the fixture has recorded under a name is want.
func (r *rig) recorded(t *testing.T, name, want string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the fixture's record:\n%s", r.read("record"))
		}
	}()
	poll.Until(t, "the fixture records "+name+"="+want, func() bool {
		last := "nothing"
		for line := range strings.Lines(r.read("record")) {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				last = strings.TrimSuffix(value, "\n")
			}
		}
		return last == want
	})
}

func (r *rig) act(t *testing.T, tool string, args Args) string {
	t.Helper()
	return r.Call(t, "action__"+tool, args).Text
}

func (r *rig) look(t *testing.T, tool string, args Args) string {
	t.Helper()
	return r.Call(t, "data_collection__"+tool, args).Text
}

func (r *rig) saved(t *testing.T, name, want string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("%s holds %q", name, r.read(name))
		}
	}()
	poll.Until(t, name+" holds "+want, func() bool { return r.read(name) == want })
}

// bom makes Notepad keep a file in UTF-8.
const bom = "\ufeff"

func (r *rig) openNotepad(t *testing.T, name, text string) {
	t.Helper()
	r.write(t, name, bom+text)
	Contains(t, r.act(t, "launch_app", Args{"command": []string{"notepad", r.path(name)}}), "Notepad")
}
