package ufo_test

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/e2e/ufo/aiptest"
	"github.com/deskhost/deskhost/internal/poll"
)

// agents calls tools as UFO's HostAgent and AppAgent do, on a host whose configuration was imported.
type agents struct {
	host   *Host
	device *aiptest.Device
	dir    string // the desktop sees it as /mnt/work
	as     object // the members of a command that pick its toolset
}

func startAgents(t *testing.T) *agents {
	dir, err := os.MkdirTemp("", "ufo")
	if err != nil || os.Chmod(dir, 0o777) != nil { // the desktop may run as another user
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	server, h := aiptest.Start(t), Prepare(t, "")
	yaml, _ := filepath.Abs("testdata/mcp.yaml")
	h.WriteConfig(t, h.Run(t, "import", yaml)+fmt.Sprintf(`
desktop "xvfb" {
  warm    = 0
  network = "none"
  screen  = "1920x1080" # so that screenshots are scaled
  mount {
    source   = %q
    target   = "/mnt/work"
    writable = true
  }
}
record { screenshots = false }
ufo {
  url      = %q
  token    = %q
  platform = "windows"
}`, dir, server.URL, aiptest.Token))
	h.Launch(t)
	poll.Until(t, "every plugin is listed", func() bool {
		return !strings.Contains(h.Run(t, "admin", "plugin", "list", "--json"), "its tools will be added")
	})
	return &agents{host: h, device: server.Registered(), dir: dir}
}

func (a *agents) send(typ, tool string, arguments object, status string) aiptest.Result {
	command := action(tool, arguments)
	command["tool_type"] = typ
	return a.device.Answer(a.device.Command("task", a.as, command), status)[0]
}

func (a *agents) act(tool string, arguments object) string {
	return fmt.Sprint(a.send("action", tool, arguments, "success").Result)
}

func (a *agents) refuse(t *testing.T, tool string, arguments object, want string) {
	t.Helper()
	text, _ := json.Marshal(a.send("action", tool, arguments, "failure"))
	Contains(t, string(text), want)
}

func result[T any](t *testing.T, a *agents, typ, tool string, arguments object) (value T) {
	t.Helper()
	raw, _ := json.Marshal(a.send(typ, tool, arguments, "success").Result)
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatalf("%s returned %.300s: %v", tool, raw, err)
	}
	return value
}

type target struct {
	ID, Name, Type, Kind string
	Rect                 []int
}

func (c target) with(arguments object) object {
	arguments["id"], arguments["name"] = c.ID, c.Name
	return arguments
}

func (a *agents) find(t *testing.T, tool string, arguments object, typ, name string) (found target) {
	t.Helper()
	poll.Until(t, fmt.Sprintf("%s lists %s %q", tool, typ, name), func() bool {
		all := result[[]target](t, a, "data_collection", tool, arguments)
		at := slices.IndexFunc(all, func(c target) bool { return c.Type == typ && strings.Contains(c.Name, name) })
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

func (a *agents) control(t *testing.T, typ, name string) target {
	t.Helper()
	return a.find(t, "get_app_window_controls_target_info", object{"field_list": []string{"control_text"}}, typ, name)
}

// open starts a program as the HostAgent, and goes on as the AppAgent of its window.
func (a *agents) open(t *testing.T, command, title, wantRoot string) {
	t.Helper()
	a.as = object{"agent_name": "HostAgent"}
	if got := a.act("run_shell", object{"bash_command": command}); got != "<nil>" {
		t.Errorf("run_shell returned %s", got)
	}
	w := a.find(t, "get_desktop_app_target_info", nil, "Window", title)
	selected := result[struct {
		Root   string                 `json:"root_name"`
		Window struct{ Title string } `json:"window_info"`
	}](t, a, "action", "select_application_window", w.with(object{}))
	if selected.Root != wantRoot || selected.Window.Title != w.Name {
		t.Fatalf("selected %+v", selected)
	}
	a.as = object{"agent_name": "AppAgent", "root_name": selected.Root, "process_name": w.Name}
}

func (a *agents) wantFile(t *testing.T, name, want string) {
	t.Helper()
	poll.Until(t, fmt.Sprintf("%s holds %q", name, want), func() bool {
		got, _ := os.ReadFile(filepath.Join(a.dir, name))
		return string(got) == want
	})
}

func (a *agents) write(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(a.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil || os.Chmod(path, 0o666) != nil {
		t.Fatal(err)
	}
}

// part returns a file inside a saved docx, xlsx or pptx.
func (a *agents) part(t *testing.T, name, part string) string {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(a.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	content, err := fs.ReadFile(archive, part)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (a *agents) pictureSize(t *testing.T, tool string) image.Point {
	t.Helper()
	data, _ := strings.CutPrefix(result[string](t, a, "data_collection", tool, nil), "data:image/png;base64,")
	size, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	return image.Pt(size.Width, size.Height)
}
