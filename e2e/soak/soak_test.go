// Package soak_test gives a real host a bad day, and checks that it comes out as it went in.
package soak_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

var (
	duration = flag.Duration("duration", 20*time.Second, "how long the faults go on")
	seed     = flag.Uint64("seed", 1, "seeds the choices of the clients and of the faults")
)

func TestBadDay(t *testing.T) {
	t.Logf("seed %d, %s", *seed, *duration)
	temp, err := os.MkdirTemp("", "soak-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temp)
	h := Start(t, Bundled+Declare(t, "in", `scope = "desktop"`)+Declare(t, "own", `scope = "session"`)+Declare(t, "shared", "")+`
desktop "xvfb" {
  max             = 5
  network         = "none"
  acquire_timeout = "5s"
}
execution { timeout = "10s" }
sessions {
  max            = 1000
  idle_timeout   = "4s"
  sweep_interval = "500ms"
}`, "TMPDIR="+temp)

	// One call of each kind first, so that what is set up on first use counts as the start.
	warm := h.Connect(t)
	for _, name := range []string{"screenshot", "in_pid", "own_pid", "shared_pid", "cleanup_session"} {
		warm.Try(t, name, Args{"session_id": "warm-up"}) // a named session opens the store
	}
	warm.Disconnect()
	before := rest(t, h, temp, func(usage) bool { return true })

	day, end := context.WithTimeout(t.Context(), *duration)
	defer end()
	var all sync.WaitGroup
	var tally tally
	for i := range uint64(20) {
		all.Go(func() { newClient(t, h, &tally, i).work(day) })
	}
	all.Go(func() { harm(day, t, h, &tally, rand.New(rand.NewPCG(*seed, 100))) })
	all.Go(func() { churn(day, t, h, &tally) })
	all.Wait()

	after := rest(t, h, temp, func(now usage) bool {
		return now.Processes <= before.Processes && now.Descriptors <= before.Descriptors && now.Files <= before.Files &&
			now.Goroutines <= before.Goroutines+2 && now.HeapBytes <= before.HeapBytes+4<<20
	})
	t.Logf("counts: %v", tally.counts)
	t.Logf("before: %+v", before)
	t.Logf("after:  %+v", after)
	if tally.counts["succeeded"] == 0 || tally.counts["killed"]+tally.counts["stopped"] == 0 {
		t.Error("nothing was put to the test")
	}
	h.Connect(t).Call(t, "screenshot", Args{"session_id": "the day after"})
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[what]++
}

type usage struct {
	Processes, Descriptors, Files, Goroutines int
	HeapBytes                                 uint64
}

// rest waits until the host has no session, one spare, its shared plugin, and a usage that is good enough.
func rest(t *testing.T, h *Host, temp string, good func(usage) bool) (now usage) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("last seen: %+v\n%v", now, h.Processes(""))
		}
	}()
	poll.Until(t, "the host is at rest", func() bool {
		var stats struct{ Pool map[string]int }
		if _, err := h.Try(t, "call", "shared_pid", "--session", "probe"); err != nil {
			return false
		}
		_, _ = h.Try(t, "call", "cleanup_session", "--session", "probe")
		if json.Unmarshal([]byte(h.Run(t, "call", "get_session_stats")), &stats) != nil || stats.Pool["warm"] != 1 ||
			strings.TrimSpace(h.Run(t, "admin", "session", "list", "--json")) != "[]" || len(h.Processes("Xvfb")) != 1 {
			return false
		}
		files, _ := os.ReadDir(temp)
		now = usage{Processes: len(h.Processes("")), Descriptors: h.Descriptors(), Files: len(files)}
		admin := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("unix", filepath.Join(h.Dir, "admin", "s"))
		}}}
		resp, err := admin.Post("http://admin/info", "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return json.NewDecoder(resp.Body).Decode(&now) == nil && good(now)
	})
	return now
}

// churn adds, replaces and removes a plugin. A fault may hit its start, and the command then says so.
func churn(day context.Context, t *testing.T, h *Host, tally *tally) {
	file := filepath.Join(h.Dir, "hot.hcl")
	defer func() { _, _ = h.Try(t, "admin", "plugin", "remove", "hot", "--force") }()
	for round := 0; pause(day, 500*time.Millisecond); round++ {
		scope := []string{"host", "session", "desktop"}[round/2%3]
		if err := os.WriteFile(file, []byte(Declare(t, "hot", fmt.Sprintf("scope = %q", scope))), 0o600); err != nil {
			t.Error(err)
		}
		args := []string{"admin", "plugin", "add", file, "--replace"}
		if round%4 == 3 {
			args = []string{"admin", "plugin", "remove", "hot"}
		}
		if _, err := h.Try(t, args...); err == nil {
			tally.add("plugin changes")
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
