package team

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestBlockedLogHoldsUpNoCallAndNoExit(t *testing.T) {
	h := Prepare(t, Declare(t, "own", ""))
	h.BlockLog()
	h.Launch(t)
	c := h.Connect(t, Dial{Path: "?session=" + strings.Repeat("long", 60)})
	for range 8 {
		c.Call(t, "run_commands", Args{"commands": slices.Repeat([]Args{{"tool_name": "own_zero"}}, 1000)})
	}
	_, metrics := Fetch(t, "GET", base(h)+"/metrics", "", "Authorization", "Bearer "+h.Token)
	if Contains(t, metrics, "\ndeskhost_log_lines_dropped_total "); strings.Contains(metrics, "dropped_total 0\n") {
		t.Error("no line was dropped, so the log was not blocked")
	}
	h.Signal(t, syscall.SIGTERM)
	if status := h.Wait(t); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestAuditLineNamesTheClient(t *testing.T) {
	h := Prepare(t, Declare(t, "own", "")+server("ann"))
	h.Launch(t, "--log-format", "json")
	as(t, h, "ann").Call(t, "own_echo", Args{"text": "private words"})
	poll.Until(t, "the call is logged", func() bool { return strings.Contains(h.Log(), `"call"`) })
	calls := 0
	for line := range strings.Lines(h.Log()) {
		var entry struct {
			Message                      string `json:"@message"`
			Owner, Key, Outcome, Address string
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Errorf("%v: %s", err, line)
		}
		if entry.Message == "call" && entry.Owner == "ann" && entry.Key == "action::own_echo" && entry.Outcome == "success" &&
			strings.HasPrefix(entry.Address, "127.0.0.1:") && !strings.Contains(line, "private words") {
			calls++
		}
	}
	if calls != 1 {
		t.Errorf("%d audit lines", calls)
	}
}

func TestIdleConnectionsShutNobodyOut(t *testing.T) {
	h := Prepare(t, Declare(t, "own", "")+server("ann", "bob"))
	h.Wrapper = []string{"prlimit", "--nofile=256", "--"}
	h.Launch(t)
	running := as(t, h, "bob").Wait(t.Context(), t, "own_wait", Args{})
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(base(h), "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	for range 270 {
		dial()
	}
	refused := 0
	for range 270 { // and so many with a token
		conn, status := dial(), make([]byte, len("HTTP/1.1 429"))
		_, _ = conn.Write([]byte("GET /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + valueOf("ann") + "\r\n\r\n"))
		if _, _ = conn.Read(status); strings.HasSuffix(string(status), "429") {
			refused++
		}
	}
	if refused != 270-256/4 {
		t.Errorf("%d of a token's connections were refused", refused)
	}
	as(t, h, "bob").Call(t, "own_pid", nil)
	h.Run(t, "admin", "session", "list")
	running.Finish(t)
}

func TestLargeRequestsWaitForTheirTokensOwn(t *testing.T) {
	h := Start(t, Declare(t, "own", "")+server("ann", "bob"))
	ann, name := as(t, h, "ann"), t.TempDir()+"/"
	large := func(token, tool, arguments string) <-chan int {
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}` + strings.Repeat(" ", 15<<20)
		status := make(chan int, 1)
		go func() {
			r, _ := http.NewRequestWithContext(t.Context(), "POST", h.URL, strings.NewReader(body))
			r.Header = http.Header{"Authorization": {"Bearer " + valueOf(token)}, "Content-Type": {"application/json"}}
			if response, err := http.DefaultClient.Do(r); err == nil {
				_ = response.Body.Close()
				status <- response.StatusCode
			}
			close(status)
		}()
		return status
	}
	started := func() int {
		marks, _ := os.ReadDir(name)
		return len(marks)
	}
	var held []<-chan int
	for _, each := range []string{"a", "b", "c", "d"} {
		held = append(held, large("ann", "own_wait", `{"name":"`+name+each+`"}`))
	}
	poll.Until(t, "two are running", func() bool { return started() >= 2 })
	ann.Call(t, "own_pid", nil)
	if status := <-large("bob", "own_pid", "{}"); status != http.StatusOK || started() != 2 {
		t.Errorf("the other token's gave %d, and %d are running", status, started())
	}
	for _, each := range []string{"a", "b", "c", "d"} {
		if err := os.WriteFile(name+each+".go", nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, status := range held {
		if got := <-status; got != http.StatusOK {
			t.Errorf("one that waited gave %d", got)
		}
	}
}
