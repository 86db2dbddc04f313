package ufo

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/go-hclog"
	"go.uber.org/goleak"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/e2e/ufo/aiptest"
	"github.com/deskhost/deskhost/host/internal/catalog"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/pool"
	"github.com/deskhost/deskhost/host/internal/hosttools"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// device is a client on a router with only the host's own tools. The tests under e2e/ufo have plugins and desktops.
type device struct {
	*Client
	stop func()
	mu   sync.Mutex
	out  bytes.Buffer
}

func (d *device) logged() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.out.String()
}

func (d *device) waitForLog(t *testing.T, text string) {
	t.Helper()
	poll.Until(t, "the log says: "+text, func() bool { return strings.Contains(d.logged(), text) })
}

func startDevice(t *testing.T, address, token string, adjust func(*timing)) *device {
	t.Helper()
	d, cfg, times := new(device), config.Default(), defaultTiming
	cfg.Desktops[0].Warm, times.firstRetry = 0, 10*time.Millisecond
	if adjust != nil {
		adjust(&times)
	}
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Trace, Output: &d.out, Mutex: &d.mu})
	desktops, _ := pool.NewSet(cfg.Desktops, func(config.Desktop) (pool.Source, error) { return pool.Source{}, nil }, log)
	agents := []config.Agent{{Name: "LinuxAgent", Roots: []config.Root{{Name: config.DefaultName}}}}
	plugins := catalog.Load(context.Background(), nil, agents, plugin.Runtime{Log: log})
	sessions := session.NewManager(cfg.Sessions, 1, desktops, store.New(config.Store{}), log)
	r := router.New(plugins, sessions, cfg.Execution, log)
	hosttools.Register(r, sessions)
	var err error
	if d.Client, err = start(config.UFO{URL: address, Token: token, ClientID: "d"}, r, log, times); err != nil {
		t.Fatal(err)
	}
	d.stop = sync.OnceFunc(d.Close)
	t.Cleanup(func() {
		d.stop()
		sessions.Close()
		plugins.Close()
		desktops.Close()
	})
	return d
}

var heartbeat = aiptest.Object{"type": "heartbeat", "status": "ok"}

// readOne takes a message off a connection, and nothing after it, so no ping is answered.
func readOne(t *testing.T, d *aiptest.Device) {
	t.Helper()
	if _, _, err := d.Socket.Read(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAnAnswerWrittenToADeadLinkIsSentAgain(t *testing.T) {
	t.Parallel()
	server := aiptest.Start(t)
	d := startDevice(t, server.URL, aiptest.Token, func(t *timing) { t.silence, t.heartbeat = 5*time.Second, 50*time.Millisecond })
	dead := server.Connected()
	dead.Send(heartbeat)
	dead.Send(aiptest.Object{"type": "task", "status": "continue", "user_request": "only once"})
	id := dead.Command("s", nil, aiptest.Action("list_tools", nil))
	server.Registered().Answer(id, "success")
	hosttest.Contains(t, d.logged(), "silent for 5s")
	poll.Until(t, "the answer is confirmed", func() bool { return d.outbox.len() == 0 })
}

func TestAnAnswerThatTheServerCannotTakeIsAbridged(t *testing.T) {
	server := aiptest.Start(t)
	d := startDevice(t, server.URL, aiptest.Token, nil)
	large := d.reply(incoming{ResponseID: "large"}, typeCommandResults, statusContinue)
	large.Results = []router.CommandResult{{Status: "success", Result: "small"}, {Status: "success", Result: strings.Repeat("é", 1<<19)}}
	d.outbox.put(large)
	for range maxLosses {
		limited := server.Connected()
		limited.Socket.SetReadLimit(100 << 10)
		limited.Send(heartbeat)
		for err := error(nil); err == nil; {
			_, _, err = limited.Socket.Read(t.Context())
		}
		limited.Drop()
	}
	generous := server.Registered()
	hosttest.Contains(t, generous.Answer("large", "success", "failure")[1].Error, "the tool ran", "could not be delivered")

	large.PrevResponseID = "whole"
	d.outbox.put(large)
	if got := generous.Answer("whole", "success", "success")[1].Result; got != large.Results[1].Result {
		t.Error("a message in fragments arrives changed")
	}
}

func TestClosingConnectsOnceMoreForTheLastAnswers(t *testing.T) {
	server := aiptest.Start(t)
	d := startDevice(t, server.URL, aiptest.Token, func(t *timing) { t.firstRetry, t.heartbeat, t.farewell = time.Hour, time.Hour, hosttest.Patience })
	first := server.Connected()
	id := first.Command("s", nil, aiptest.Action("list_tools", nil)) // which may come before the confirmation
	readOne(t, first)
	first.Drop()
	d.waitForLog(t, "not connected")
	go d.stop()
	server.Registered().Answer(id, "success")
}

func TestAServerThatSaysNothingHoldsUpNeitherRetryNorClose(t *testing.T) {
	t.Parallel()
	server := aiptest.Start(t)
	d := startDevice(t, server.URL, aiptest.Token, func(t *timing) { t.handshake, t.farewell = 5*time.Second, 10*time.Millisecond })
	server.Connected()
	mute := server.Connected()
	mute.Command("s", nil, aiptest.Action("list_tools", nil))
	readOne(t, mute)
	d.stop()
	hosttest.Contains(t, d.logged(), "registering", "may have missed the last answers")
}

func TestRetriesBackOffUpToALimit(t *testing.T) {
	d := startDevice(t, aiptest.Start(t).URL, "wrong", func(t *timing) { t.firstRetry, t.lastRetry = 20*time.Millisecond, 160*time.Millisecond })
	var waits [][]string
	poll.Until(t, "it has tried six times", func() bool {
		waits = regexp.MustCompile(`retry_in=(\S+)`).FindAllStringSubmatch(d.logged(), -1)
		return len(waits) >= 6
	})
	for i, most := range []time.Duration{20, 40, 80, 160, 160, 160} {
		most *= time.Millisecond
		if wait, _ := time.ParseDuration(waits[i][1]); wait > most || wait < most*3/4 {
			t.Errorf("wait %d is %s, want a little under %s", i+1, wait, most)
		}
	}
	hosttest.Contains(t, d.logged(), "HTTP 403", "ufo.token")
}

func TestNoFailureLogsTheToken(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		},
		"HTTP 500": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.URL.String(), http.StatusInternalServerError)
		},
		"EOF": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"expired": func(w http.ResponseWriter, r *http.Request) {
			if socket, err := websocket.Accept(w, r, nil); err == nil {
				_ = socket.Close(websocket.StatusPolicyViolation, "expired "+r.URL.String()+" "+r.URL.Query().Get("token"))
			}
		},
	} {
		web := httptest.NewServer(handler)
		address := strings.Replace(web.URL, "http", "ws", 1) + "/ws"
		for address, token := range map[string]string{address: aiptest.Token, address + "?token=" + url.QueryEscape(aiptest.Token): ""} {
			d := startDevice(t, address, token, nil)
			d.waitForLog(t, want)
			if d.stop(); strings.Contains(d.logged(), "s3cret") {
				t.Errorf("the token is in the log:\n%s", d.logged())
			}
		}
		web.Close()
	}
}
