package soak_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

const hogToken, otherToken = "hog-0123456789", "other-0123456789"

// BenchmarkHog times one token's calls, alone and while another takes all that it can, with recordings,
// snapshots and a blocked log. It fails if the host passes 512 MiB, or an action takes twice as long.
func BenchmarkHog(b *testing.B) {
	h := Prepare(b, Bundled+Declare(b, "shared", "")+Declare(b, "held", "")+fmt.Sprintf(`
server {
  listen = "127.0.0.1:0"
  token "hog" {
    value        = %q
    max_desktops = 2
    max_sessions = 50
  }
  token "other" { value = %q }
}
desktop "xvfb" {
  network = "none"
  persist = true
}
record { max_size = "256MiB" }
approval { tools = ["held_*"] }`, hogToken, otherToken))
	h.BlockLog()
	h.Launch(b)
	other := h.Connect(b, Dial{Token: otherToken})
	other.Call(b, "launch_app", Args{"command": []string{"galculator"}})
	calls := map[string]Args{"shared_pid": nil, "screenshot": nil, "click": {"name": "7"}}
	round := func(times map[string][]time.Duration) {
		for tool, args := range calls {
			began := time.Now()
			other.Call(b, tool, args)
			times[tool] = append(times[tool], time.Since(began))
		}
	}
	alone, beside := map[string][]time.Duration{}, map[string][]time.Duration{}
	for range 50 {
		round(alone)
	}

	// Or the sessions that only ask for desktops could leave these none.
	for _, session := range []string{"large", "empty", "queue", "approvals", "unread", "flood", "desktop-0"} {
		h.Connect(b, Dial{Token: hogToken, Path: "?session=" + session}).Call(b, "shared_pid", nil)
	}
	ctx, stop := context.WithCancel(b.Context())
	hogging := hog(ctx, h, b.TempDir())
	for b.Loop() {
		round(beside)
	}
	stop()
	hogging.Wait()

	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	for tool := range calls {
		b.ReportMetric(median(alone[tool]), tool+"-alone-ms")
		b.ReportMetric(median(beside[tool]), tool+"-beside-ms")
		if median(beside[tool]) > 2*median(alone[tool]) {
			b.Errorf("%s takes %.2f ms in place of %.2f", tool, median(beside[tool]), median(alone[tool]))
		}
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.Pid()))
	peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	if b.ReportMetric(peak/1024, "peak-MiB"); peak > 512<<10 {
		b.Errorf("the host took %.0f MiB", peak/1024)
	}
}

// hog speaks HTTP by hand, so that its own work takes little of the cores that it shares with the host.
func hog(ctx context.Context, h *Host, dir string) *sync.WaitGroup {
	address := strings.TrimSuffix(strings.TrimPrefix(h.URL, "http://"), "/mcp")
	request := func(session, tool, arguments string) []byte {
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
		return fmt.Appendf(nil, "POST /mcp?session=%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nConnection: close\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", session, hogToken, len(body), body)
	}
	var all sync.WaitGroup
	// repeat sends a request on so many connections at once, again as soon as it is answered. Without reads, it holds them.
	repeat := func(connections int, reads bool, pace time.Duration, text []byte) {
		for range connections {
			all.Go(func() {
				for ctx.Err() == nil {
					conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
					if err != nil {
						continue
					}
					stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
					if _, _ = conn.Write(text); reads {
						_, _ = io.Copy(io.Discard, conn)
					} else {
						<-ctx.Done()
					}
					stop()
					_ = conn.Close()
					pause(ctx, pace)
				}
			})
		}
	}
	wait := `{"name":"` + dir + `/never"}`
	repeat(16, true, 0, request("large", "shared_wait", wait+strings.Repeat(" ", 15<<20)))
	repeat(2, true, 0, request("empty", "run_commands", `{"commands":[`+strings.Repeat("{},", 5<<20)+`{}]}`))
	repeat(500, true, time.Second, request("queue", "shared_wait", wait))
	repeat(120, true, time.Second, request("approvals", "held_pid", "{}"))
	repeat(40, false, 0, request("unread", "shared_run", `{"script":"head -c 8000000 /dev/zero | tr '\\0' x"}`))
	repeat(300, true, time.Second, nil) // without a token
	repeat(20, true, 0, request("flood", "shared_pid", "{}"))
	repeat(1, true, 0, request("desktop-0", "save_desktop", `{"name":"again"}`))
	for i := range 60 {
		repeat(1, true, time.Second, request(fmt.Sprint("desktop-", i), "screenshot", "{}"))
	}
	return &all
}
