package command_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/command"
	dt "github.com/deskhost/deskhost/host/internal/desktop/desktoptest"
	"github.com/deskhost/deskhost/internal/proctest"
)

func TestMain(m *testing.M) {
	dt.ServeIfAsked()
	m.Run()
}

func provide(argv ...string) desktop.Provider {
	cfg := config.Default().Desktops[0]
	cfg.Command = argv
	return command.New(cfg, hclog.NewNullLogger())
}

func TestCommandGetsTheEnvironmentAndTheDesktopDoesNot(t *testing.T) {
	t.Setenv("LOGIN_SECRET", "hush")
	d := dt.Open(t, provide("sh", "-c", `echo Last login: never; test "$LOGIN_SECRET" && "$0" desktop serve`, os.Args[0]))
	out := dt.Sh(t, d, "env; xprop -root")
	if !strings.Contains(out, "_NET_SUPPORTING_WM_CHECK") || strings.Contains(out, "hush") || strings.Contains(out, "DESKHOST_SANDBOX") {
		t.Errorf("the desktop has:\n%s", out)
	}
	dir, processes := filepath.Dir(dt.Sh(t, d, "echo $HOME")), proctest.Below(os.Getpid())
	_ = d.Close()
	if _, err := os.Stat(dir); err == nil || len(proctest.Alive(processes)) > 0 {
		t.Errorf("%s or these survived: %v", dir, proctest.Alive(processes))
	}
}

func TestImageMaySayThatItIsIsolated(t *testing.T) {
	d := dt.Open(t, provide("env", "DESKHOST_SANDBOX=1", os.Args[0], "desktop", "serve"))
	dt.Sh(t, d, "printenv DESKHOST_SANDBOX")
}

func TestFailureQuotesTheCommand(t *testing.T) {
	for want, argv := range map[string][]string{
		"sh ended (exit status 255): Permission denied (publickey)": {"sh", "-c", "echo 'Permission denied (publickey)' >&2; exit 255"},
		"no-such-program":      {"no-such-program"},
		"docker run needs -i":  {"sh", "-c", `"$0" desktop serve </dev/null`, os.Args[0]},
		"apt-get install xvfb": {"env", "PATH=/nowhere", os.Args[0], "desktop", "serve"},
	} {
		_, err := provide(argv...).Open(t.Context(), nil)
		dt.WantError(t, err, want)
	}
}

func TestSilentCommandIsReportedAndThenKilled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), dt.Patience)
	defer cancel()
	statuses := make(chan string, 1)
	_, err := provide("sh", "-c", "echo Pulling image >&2; sleep 600").Open(ctx, func(status string) {
		statuses <- status
		cancel()
	})
	dt.WantError(t, err, "canceled", "Pulling image")
	if left := proctest.Below(os.Getpid()); len(statuses) != 1 || len(left) > 0 {
		t.Errorf("there were %d reports, and these survived: %v", len(statuses), left)
	}
}
