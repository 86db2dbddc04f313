package hosttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
)

// Patience is how long a test waits for a condition. It is long, for loaded machines.
const Patience = 90 * time.Second

// Bundled declares the three desktop plugins.
const Bundled = `
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }
`

// Host is a host's files, and once started its process.
type Host struct {
	Dir    string   // holds the configuration, and is where commands run
	Config string   // the configuration's path
	Env    []string // of the host and of its commands
	URL    string   // the MCP endpoint
	Token  string   // the generated token, if there is one
	// Wrapper is a command, such as bwrap with its options, that `host run` is started through.
	Wrapper []string

	cmd    *exec.Cmd
	exited chan struct{}
	log    lockedBuffer
}

type lockedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *lockedBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

// Prepare writes the configuration and starts nothing. Without a server block the host listens
// on a free port; without a desktop block it has no warm spare and its desktops no network.
func Prepare(t testing.TB, config string, env ...string) *Host {
	t.Helper()
	dir, err := os.MkdirTemp("", "hosttest-") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	h := &Host{Dir: dir, Config: filepath.Join(dir, "config.hcl")}
	h.Env = append(os.Environ(), "DESKHOST_SOCKET="+filepath.Join(dir, "admin", "s"), "DESKHOST_STATE_DIR="+filepath.Join(dir, "state"), "GORACE=atexit_sleep_ms=0")
	h.Env = append(h.Env, env...)
	h.WriteConfig(t, config)
	t.Cleanup(func() {
		if strings.Contains(h.Log(), "DATA RACE") {
			t.Error("the host or one of its plugins has a data race")
		}
		if log := h.Log(); t.Failed() {
			t.Logf("the host's log:\n%s", log[max(0, len(log)-16<<10):])
		}
		_ = os.RemoveAll(dir)
	})
	return h
}

// WriteConfig replaces the configuration, with the defaults of Prepare.
func (h *Host) WriteConfig(t testing.TB, config string) {
	t.Helper()
	if !regexp.MustCompile(`(?m)^\s*server\s*\{`).MatchString(config) {
		config += "\nserver { listen = \"127.0.0.1:0\" }\n"
	}
	if !regexp.MustCompile(`(?m)^\s*desktop\s*"`).MatchString(config) {
		config += "\ndesktop \"xvfb\" {\n  warm = 0\n  network = \"none\"\n}\n"
	}
	if err := os.WriteFile(h.Config, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Start runs a host over HTTP until the test ends. env adds KEY=VALUE to its environment.
func Start(t testing.TB, config string, env ...string) *Host {
	t.Helper()
	h := Prepare(t, config, env...)
	h.Launch(t)
	return h
}

// Command returns `host ARGS`, set up to reach this host. Its stderr goes to Log.
func (h *Host) Command(t testing.TB, args ...string) *exec.Cmd {
	argv := []string{Build(t, "./host")} // the race detector would only slow a short command down
	if args[0] == "run" {
		argv = append(slices.Clone(h.Wrapper), Binary(t))
	}
	argv = append(argv, args...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = h.Dir, h.Env, &h.log
	return cmd
}

// Launch starts `host run` with further flags, and waits until it serves. It may be called again after the host has exited.
func (h *Host) Launch(t testing.TB, flags ...string) {
	t.Helper()
	seen := len(h.Log())
	cmd, exited := h.Command(t, append([]string{"run", h.Config}, flags...)...), make(chan struct{})
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	h.cmd, h.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(Patience):
			_ = cmd.Process.Signal(syscall.SIGQUIT)
			<-exited
			t.Error("the host did not shut down")
		}
	})
	serving := regexp.MustCompile(`serving MCP(?:: url=|".*"url":")([^\s,}]+)`)
	poll.Until(t, "the host serves", func() bool {
		select {
		case <-exited:
			t.Fatal("the host exited at its start")
		default:
		}
		return serving.MatchString(h.Log()[seen:])
	})
	h.URL = strings.Trim(serving.FindStringSubmatch(h.Log()[seen:])[1], `"`)
	token, _ := os.ReadFile(filepath.Join(h.Dir, "state", "token"))
	h.Token = strings.TrimSpace(string(token))
	// On a loaded machine a bundled plugin may miss the host's patience at start, and join later.
	poll.Until(t, "the bundled plugins are listed", func() bool {
		late := regexp.MustCompile(`name=(screenshot|uicollector|guiexec|shell) state=failed`).FindAllStringSubmatch(h.Log()[seen:], -1)
		for _, m := range late {
			if strings.Contains(h.Plugin(t, m[1]).LastError, "its tools will be added") {
				return false
			}
		}
		return true
	})
}

// BlockLog has nobody read the host's stderr once it serves. It comes before Launch.
func (h *Host) BlockLog() {
	h.Wrapper = []string{"bash", "-c", `exec "$@" 2> >(sed -u '/serving MCP/q' >&2; exec tail --pid=$$ -s 0.1 -f /dev/null 2>&-)`, "bash"}
}

// Log returns what the host has written to stderr.
func (h *Host) Log() string {
	h.log.mu.Lock()
	defer h.log.mu.Unlock()
	return h.log.b.String()
}

// Pid returns the host's process id.
func (h *Host) Pid() int { return h.cmd.Process.Pid }

// Signal sends the host a signal.
func (h *Host) Signal(t testing.TB, sig os.Signal) {
	t.Helper()
	if err := h.cmd.Process.Signal(sig); err != nil {
		t.Fatal(err)
	}
}

// Wait waits for the host to exit, and returns its status: -1 if a signal killed it.
func (h *Host) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-h.exited:
	case <-time.After(Patience):
		t.Fatal("the host did not exit")
	}
	return h.cmd.ProcessState.ExitCode()
}

// Try runs `host ARGS` and returns its stdout. An error holds its stderr.
func (h *Host) Try(t testing.TB, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := h.Command(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = errors.Join(err, errors.New(stderr.String()))
	}
	return string(out), err
}

// Run is Try for a command that must succeed.
func (h *Host) Run(t testing.TB, args ...string) string {
	t.Helper()
	out, err := h.Try(t, args...)
	if err != nil {
		t.Fatalf("host %s: %v", strings.Join(args, " "), err)
	}
	return out
}

// PluginStatus is an entry of `host admin plugin list --json`.
type PluginStatus struct {
	Name, Type, Source, Scope, State string
	Pids                             []int
	Tools, Warnings                  []string
	Restarts                         int
	LastError                        string `json:"last_error"`
}

// Plugin returns a plugin's status, which is empty if the host has no such plugin.
func (h *Host) Plugin(t testing.TB, name string) PluginStatus {
	t.Helper()
	var all []PluginStatus
	if err := json.Unmarshal([]byte(h.Run(t, "admin", "plugin", "list", "--json")), &all); err != nil {
		t.Fatal(err)
	}
	for _, p := range all {
		if p.Name == name {
			return p
		}
	}
	return PluginStatus{}
}
