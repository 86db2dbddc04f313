package doctor_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/desktoptest"
	"github.com/deskhost/deskhost/host/internal/desktop/xvfb"
	"github.com/deskhost/deskhost/host/internal/doctor"
	"github.com/deskhost/deskhost/internal/proctest"
)

func TestMain(m *testing.M) {
	desktoptest.ServeIfAsked()
	m.Run()
}

func healthy() *config.Config {
	cfg := config.Default()
	cfg.Server.Listen = "127.0.0.1:0"
	return cfg
}

// examine runs the doctor, whose report must match every pattern.
func examine(t *testing.T, cfg *config.Config, patterns ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := doctor.Run(t.Context(), cfg, []desktop.Provider{xvfb.New(cfg.Desktops[0], hclog.NewNullLogger())}, "", &out)
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(out.String()) {
			t.Errorf("no line matches %q in:\n%s", pattern, &out)
		}
	}
	if left := proctest.Below(os.Getpid()); len(left) > 0 {
		t.Errorf("processes were left: %v", left)
	}
	return out.String(), err
}

func TestHealthyMachinePasses(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	cfg := healthy()
	cfg.Plugins = []config.Plugin{
		{Name: "inside", Command: []string{"env"}, Scope: config.ScopeDesktop},
		{Name: "outside", Command: []string{"env"}, Scope: config.ScopeHost},
		{Name: "web", URL: server.URL},
		{Name: "reader", Builtin: "uicollector", Scope: config.ScopeDesktop},
	}
	_, err := examine(t, cfg, "ok +package xvfb", "ok +desktop: xvfb started", "ok +plugin inside: .*env.* in the desktop",
		"ok +plugin outside", "ok +plugin web", "ok +plugin reader: .*OCR with tesseract", "ok +listen", "This machine is ready")
	if err != nil {
		t.Error(err)
	}
}

func TestEveryFaultIsReportedWithItsRemedy(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	plain := filepath.Join(t.TempDir(), "plain")
	if err := os.WriteFile(plain, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	cfg := healthy()
	cfg.Server.Listen = taken.Addr().String()
	cfg.Plugins = []config.Plugin{
		{Name: "a", Path: plain + "x"},
		{Name: "b", Path: plain},
		{Name: "c", Command: []string{"no-such-server"}},
		{Name: "d", Command: []string{"no-such-server"}, Scope: config.ScopeDesktop},
		{Name: "e", Path: "/bin/sh", SHA256: "00"},
		{Name: "f", Path: "/bin/sh", Cwd: plain},
		{Name: "g", URL: hangsUp.URL + "/mcp?key=hush"},
	}
	out, err := examine(t, cfg, "FAIL +plugin a: .*build it", "FAIL +plugin b: .*chmod", "FAIL +plugin c: .*not on PATH",
		"FAIL +plugin d: .*not in the desktop", "FAIL +plugin e: .*update sha256", "FAIL +plugin f: .*correct cwd",
		"FAIL +plugin g: .*start that server", "FAIL +listen: .*change server.listen")
	desktoptest.WantError(t, err, "8 of")
	if strings.Contains(out, "hush") {
		t.Errorf("the report shows a secret:\n%s", out)
	}
}

func TestAddressOfTheRunningHostIsNoFault(t *testing.T) {
	host := httptest.NewServer(http.NotFoundHandler())
	defer host.Close()
	cfg := healthy()
	cfg.Server.Listen = host.Listener.Addr().String()
	var out strings.Builder
	if err := doctor.Run(t.Context(), cfg, []desktop.Provider{xvfb.New(cfg.Desktops[0], hclog.NewNullLogger())}, host.URL+"/mcp", &out); err != nil {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestMissingProgramsNameTheirPackages(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := examine(t, healthy(), "FAIL .*apt-get install xvfb", "FAIL .*apt-get install bubblewrap.*sandbox = false", "skip +desktop")
	desktoptest.WantError(t, err, "failed")
}

func TestDesktopThatCannotStartFails(t *testing.T) {
	cfg := healthy()
	cfg.Desktops[0].Mounts = []config.Mount{{Source: "/no/such/place", Target: "/mnt/work"}}
	_, err := examine(t, cfg, "FAIL +desktop: .*/no/such/place")
	desktoptest.WantError(t, err, "1 of")
}
