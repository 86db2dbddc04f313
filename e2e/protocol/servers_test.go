package protocol

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// direct connects to a server without the host, to learn what must pass through.
func direct(t *testing.T, command []string) *hosttest.Client {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "direct", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	transport := &mcp.CommandTransport{Command: exec.Command(command[0], command[1:]...)}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &hosttest.Client{ClientSession: session}
}

func toolsOf(t *testing.T, c *hosttest.Client) map[string]*mcp.Tool {
	t.Helper()
	tools := map[string]*mcp.Tool{}
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools[tool.Name] = tool
	}
	return tools
}

// sameTools checks that the host lists a server's tools as the server does, but for the name and session_id.
func sameTools(t *testing.T, server, host *hosttest.Client) {
	t.Helper()
	original, listed := toolsOf(t, server), toolsOf(t, host)
	if len(original) < 10 {
		t.Fatalf("the server has only %d tools", len(original))
	}
	for name, want := range original {
		got := listed["action__"+name]
		if got == nil {
			t.Errorf("%s is not listed", name)
			continue
		}
		properties := got.InputSchema.(map[string]any)["properties"].(map[string]any)
		if properties["session_id"] == nil {
			t.Errorf("%s takes no session_id", name)
		}
		delete(properties, "session_id")
		got.Name = name
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-server +host):\n%s", name, diff)
		}
	}
}

func TestServerEverything(t *testing.T) {
	command := node(t, "node_modules/@modelcontextprotocol/server-everything/dist/index.js", "stdio")
	var reports atomic.Int32
	c := start(t, mount("everything", command), "everything").Connect(t, hosttest.Dial{Revision: "2025-11-25", Options: &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			if r.Params.Total == 3 {
				reports.Add(1)
			}
		},
	}})
	server := direct(t, command)
	poll.Until(t, "the tools that the server adds after the handshake are listed", func() bool {
		listed := c.ToolNames(t)
		return !slices.ContainsFunc(server.ToolNames(t), func(name string) bool { return !slices.Contains(listed, "action__"+name) })
	})
	sameTools(t, server, c)

	for name, args := range map[string]hosttest.Args{
		"echo":                   {"message": "Zoë <b>\n\"日本語\""},
		"get-tiny-image":         nil,
		"get-annotated-message":  {"messageType": "error", "includeImage": true},
		"get-structured-content": {"location": "Chicago"},
		"get-resource-links":     {"count": 2},
	} {
		if diff := cmp.Diff(asJSON(t, server.Call(t, name, args).Raw), asJSON(t, c.Call(t, "action__"+name, args).Raw)); diff != "" {
			t.Errorf("%s (-server +host):\n%s", name, diff)
		}
	}
	hosttest.Contains(t, c.Call(t, "action__get-sum", hosttest.Args{"a": "2", "b": 40}).Text, "42")
	if env := c.Call(t, "action__get-env", nil).Text; strings.Contains(env, "DESKHOST_SOCKET") {
		t.Error("the server has the host's environment")
	}
	c.Call(t, "action__trigger-long-running-operation", hosttest.Args{"duration": 0.3, "steps": 3})
	poll.Until(t, "three steps are reported", func() bool { return reports.Load() == 3 })
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.MarshalIndent(v, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestServerFilesystem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Zoë's files")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	command := node(t, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", dir)
	c := start(t, mount("files", command), "files").Connect(t)
	sameTools(t, direct(t, command), c)

	path, content := filepath.Join(dir, "note.txt"), strings.Repeat("café \"日本語\"\r\n", 100_000)
	c.Call(t, "action__write_file", hosttest.Args{"path": path, "content": content})
	if saved, err := os.ReadFile(path); err != nil || string(saved) != content {
		t.Errorf("saved %d bytes of %d: %v", len(saved), len(content), err)
	}
	if read := c.Call(t, "action__read_text_file", hosttest.Args{"path": path}).Text; read != content {
		t.Errorf("read %d bytes of %d", len(read), len(content))
	}
	c.Fail(t, "action__read_text_file", hosttest.Args{"path": filepath.Join(dir, "missing.txt")}, "ENOENT")
}

func TestPlaywrightHasABrowserForEachSession(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visitor := "a stranger"
		if cookie, err := r.Cookie("name"); err == nil {
			visitor = cookie.Value
		} else if r.URL.Path != "/favicon.ico" {
			http.SetCookie(w, &http.Cookie{Name: "name", Value: r.URL.Path[1:]})
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<h1>Hello, %s</h1>", visitor)
	}))
	defer site.Close()

	h := start(t, mount("browser", playwright(t), `scope = "session"`), "browser")
	c := h.Connect(t)
	visit := func(session, path string) string {
		c.Call(t, "action__browser_navigate", hosttest.Args{"session_id": session, "url": site.URL + path})
		return c.Call(t, "action__browser_snapshot", hosttest.Args{"session_id": session}).Text
	}
	hosttest.Contains(t, visit("a", "/ann"), "Hello, a stranger")
	browserOfA := h.Processes("chromium")
	if len(browserOfA) == 0 {
		t.Fatal("no browser runs below the host")
	}
	hosttest.Contains(t, visit("b", "/bob"), "Hello, a stranger")
	hosttest.Contains(t, visit("a", "/again"), "Hello, ann")
	if pids := h.Plugin(t, "browser").Pids; len(pids) != 2 {
		t.Errorf("the plugin has the processes %v, want one for each session", pids)
	}

	// Its schema lists scale as required, with a default.
	images := c.Call(t, "action__browser_take_screenshot", hosttest.Args{"session_id": "b"}).Images
	if len(images) != 1 {
		t.Fatalf("%d images", len(images))
	}
	if picture, err := png.Decode(bytes.NewReader(images[0].Data)); err != nil || picture.Bounds().Dx() != 640 {
		t.Errorf("the screenshot is not a PNG of the page's width: %v", err)
	}

	_, profile, _ := strings.Cut(browserOfA[0].Command, "--user-data-dir=")
	profile, _, _ = strings.Cut(profile, " ")
	if _, err := os.Stat(profile); err != nil {
		t.Fatalf("no profile in %q: %v", browserOfA[0].Command, err)
	}
	c.Call(t, "cleanup_session", hosttest.Args{"session_id": "a"})
	hosttest.WaitGone(t, browserOfA...)
	poll.Until(t, "the browser's profile is gone", func() bool { _, err := os.Stat(profile); return os.IsNotExist(err) })
	hosttest.Contains(t, visit("b", "/again"), "Hello, bob")

	// Playwright gives its browser a process group of its own.
	all := hosttest.Descendants(h.Pid())
	h.Signal(t, os.Kill)
	hosttest.WaitGone(t, all...)
}

// playwright is Playwright MCP on the system's Chromium, which is kept from reaching anything but loopback.
func playwright(t *testing.T) []string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	config := filepath.Join(dir, "playwright.json")
	settings := asJSON(t, hosttest.Args{"browser": hosttest.Args{"browserName": "chromium", "launchOptions": hosttest.Args{
		"executablePath":  chromium,
		"chromiumSandbox": os.Geteuid() != 0, // it refuses to start as root otherwise
		"args": []string{
			"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		},
	}}})
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return node(t, "node_modules/@playwright/mcp/cli.js", "--config", config, "--headless", "--isolated",
		"--output-dir", dir, "--viewport-size", "640x480", "--timeout-action", "60000")
}
