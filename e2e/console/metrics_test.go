package console

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestMetricsAndHealth(t *testing.T) {
	h := Start(t, camera+Declare(t, "fix", ""))
	poll.Until(t, "the plugins are listed", func() bool { return len(h.Plugin(t, "fix").Tools) > 0 })
	agent := h.Connect(t, Dial{Path: "?session=private-name"})
	agent.Call(t, "screenshot", nil)
	agent.Call(t, "screenshot", nil)
	agent.Fail(t, "screenshot", Args{"window": "absent"})
	agent.Fail(t, "made_up_name", nil)
	agent.Fail(t, "data_collection::frame", nil, "unknown tool") // the viewer's
	h.Run(t, "admin", "plugin", "restart", "fix")
	running := agent.Wait(t.Context(), t, "fix_wait", Args{})

	if response, _ := Fetch(t, "GET", base(h)+"/metrics", ""); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("without a token /metrics answers %s", response.Status)
	}
	_, text := Fetch(t, "GET", base(h)+"/metrics", "", "Authorization", "Bearer "+h.Token)
	for _, line := range []string{
		`calls_total{outcome="success",tool="data_collection::screenshot"} 2`,
		`calls_total{outcome="refused",tool="unknown"} 2`,
		`call_errors_total{tool="data_collection::screenshot"} 1`,
		`call_duration_seconds_count{tool="data_collection::screenshot"} 3`,
		`calls_running 1`, `sessions 1`, `pool_desktops{state="in_use"} 1`, `pool_max 5`, `pool_waiting 0`,
		`pool_queue_wait_seconds_count 1`, `plugin_restarts_total{plugin="fix"} 1`, `plugin_up{plugin="fix"} 1`,
	} {
		Contains(t, text, "\ndeskhost_"+line+"\n")
	}
	if strings.Contains(text, "made_up_name") || strings.Contains(text, "private-name") {
		t.Error("a caller's text has become a label")
	}

	health := func() int {
		response, _ := Fetch(t, "GET", base(h)+"/healthz", "", "Host", "a-probe.example")
		return response.StatusCode
	}
	if status := health(); status != http.StatusOK {
		t.Errorf("/healthz answers %d", status)
	}
	h.Signal(t, syscall.SIGTERM)
	poll.Until(t, "/healthz tells of the shutdown", func() bool { return health() == http.StatusServiceUnavailable })
	running.Finish(t)
	if status := h.Wait(t); status != 0 {
		t.Errorf("the host exited with %d", status)
	}
}
