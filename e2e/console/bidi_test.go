package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// A browser is driven over WebDriver BiDi. It starts at its first use, and serves the whole package.
type browser struct {
	name  string
	start func(*browser, testing.TB)

	dir     string
	process *exec.Cmd
	conn    *websocket.Conn

	mu       sync.Mutex
	lastID   int
	waiting  map[int]chan reply
	problems map[string][]string // what the scripts of each tab have thrown
}

type reply struct {
	ID             int
	Error, Message string
	Result         json.RawMessage
	Params         struct { // of log.entryAdded
		Type, Text string
		Source     struct{ Context string }
	}
}

var (
	chromium = &browser{name: "chromium", start: (*browser).startChromium}
	firefox  = &browser{name: "firefox", start: (*browser).startFirefox}
)

func TestMain(m *testing.M) {
	m.Run()
	chromium.stop()
	firefox.stop()
}

// launch starts a program, and returns the port that it prints.
func (b *browser) launch(t testing.TB, announcement string, command ...string) string {
	log, err := os.Create(filepath.Join(b.dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "HOME="+b.dir, "TMPDIR="+b.dir, "MOZ_CRASHREPORTER_DISABLE=1")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	b.process = cmd
	var found [][]byte
	poll.Until(t, b.name+" listens", func() bool {
		text, _ := os.ReadFile(log.Name())
		found = regexp.MustCompile(announcement + `(\d+)\D`).FindSubmatch(text)
		return found != nil
	})
	return string(found[1])
}

func (b *browser) startChromium(t testing.TB) {
	port := b.launch(t, "started successfully on port ", "chromedriver", "--port=0")
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-component-update", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Getuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	wish, _ := json.Marshal(Args{"capabilities": Args{"alwaysMatch": Args{
		"webSocketUrl": true, "acceptInsecureCerts": true, "goog:chromeOptions": Args{"args": flags},
	}}})
	var session struct {
		Value struct{ Capabilities struct{ WebSocketURL string } }
	}
	if response, text := Fetch(t, "POST", "http://127.0.0.1:"+port+"/session", string(wish)); response.StatusCode != http.StatusOK || json.Unmarshal([]byte(text), &session) != nil {
		t.Fatal(text)
	}
	b.connect(t, session.Value.Capabilities.WebSocketURL)
}

// firefoxSettings keep it off the network.
const firefoxSettings = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("app.normandy.enabled", false);
`

func (b *browser) startFirefox(t testing.TB) {
	if err := os.WriteFile(filepath.Join(b.dir, "user.js"), []byte(firefoxSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	port := b.launch(t, `BiDi listening on ws://127\.0\.0\.1:`, "firefox-esr", "--headless", "--no-remote", "--profile", b.dir, "--remote-debugging-port", "0")
	b.connect(t, "ws://127.0.0.1:"+port+"/session")
	b.do(t, "session.new", Args{"capabilities": Args{"alwaysMatch": Args{"acceptInsecureCerts": true}}}, nil)
}

func (b *browser) ready(t testing.TB) {
	if b.conn != nil {
		return
	}
	b.stop() // what a failed start has left
	var err error
	if b.dir, err = os.MkdirTemp("", "browser-"); err != nil {
		t.Fatal(err)
	}
	b.start(b, t)
	b.do(t, "session.subscribe", Args{"events": []string{"log.entryAdded"}}, nil)
}

func (b *browser) stop() {
	if b.process != nil {
		_ = syscall.Kill(-b.process.Process.Pid, syscall.SIGKILL)
		_ = b.process.Wait()
		b.process = nil
	}
	_ = os.RemoveAll(b.dir)
}

func (b *browser) connect(t testing.TB, url string) {
	conn, _, err := websocket.Dial(context.Background(), url, nil)
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	b.conn, b.waiting, b.problems = conn, map[int]chan reply{}, map[string][]string{}
	go func() {
		for {
			var r reply
			if wsjson.Read(context.Background(), conn, &r) != nil {
				return
			}
			b.mu.Lock()
			if waiter := b.waiting[r.ID]; waiter != nil {
				waiter <- r
				delete(b.waiting, r.ID)
			} else if tab := r.Params.Source.Context; isProblem(r.Params.Type, r.Params.Text) {
				b.problems[tab] = append(b.problems[tab], r.Params.Text)
			}
			b.mu.Unlock()
		}
	}()
}

// isProblem leaves out Firefox's notes on sockets that did not connect, which it logs as errors of the script.
func isProblem(kind, text string) bool {
	return strings.HasPrefix(text, violation) || kind == "javascript" && !strings.Contains(text, "/console/socket ") && !strings.HasSuffix(text, "/console/socket.")
}

// call decodes the command's result into result, unless that is nil.
func (b *browser) call(method string, params Args, result any) error {
	answer := make(chan reply, 1)
	b.mu.Lock()
	b.lastID++
	id := b.lastID
	b.waiting[id] = answer
	b.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	if err := wsjson.Write(ctx, b.conn, Args{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.New(method + " got no answer")
	case r := <-answer:
		if r.Error != "" {
			return fmt.Errorf("%s: %s: %s", method, r.Error, r.Message)
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(r.Result, result)
	}
}

func (b *browser) do(t testing.TB, method string, params Args, result any) {
	t.Helper()
	if err := b.call(method, params, result); err != nil {
		t.Fatal(err)
	}
}
