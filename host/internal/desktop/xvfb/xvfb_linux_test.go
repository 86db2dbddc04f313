package xvfb

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	dt "github.com/deskhost/deskhost/host/internal/desktop/desktoptest"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/internal/proctest"
)

func TestMain(m *testing.M) {
	dt.ServeIfAsked()
	if len(os.Args) == 3 && os.Args[1] == "hold" {
		hold(os.Args[2] == "true")
	}
	m.Run()
}

// stubborn leaves a process behind that has a session of its own and ignores SIGTERM,
// and a directory that cannot be emptied as it is.
const stubborn = `mkdir -p ~/locked/in && chmod 500 ~/locked
(trap '' TERM HUP; setsid sleep 600 &) >/dev/null 2>&1 </dev/null
until pgrep -P $PPID -x sleep >/dev/null; do :; done; echo $XDG_RUNTIME_DIR`

// hold is a host that opens a desktop and waits to be killed.
func hold(sandbox bool) {
	cfg := config.Default().Desktops[0]
	cfg.Sandbox = sandbox
	d, err := New(cfg, hclog.NewNullLogger()).Open(context.Background(), nil)
	if err != nil {
		panic(err)
	}
	dir, err := dt.Run(context.Background(), d, process.Command{Path: "bash", Args: []string{"-c", stubborn}})
	if err != nil {
		panic(err)
	}
	fmt.Println(dir)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func provide(change func(*config.Desktop)) desktop.Provider {
	cfg := config.Default().Desktops[0]
	cfg.Network = "none"
	if change != nil {
		change(&cfg)
	}
	return New(cfg, hclog.NewNullLogger())
}

func withAndWithoutSandbox(t *testing.T, test func(t *testing.T, sandbox bool)) {
	for _, sandbox := range []bool{true, false} {
		t.Run(fmt.Sprint("sandbox=", sandbox), func(t *testing.T) { test(t, sandbox) })
	}
}

func TestDesktopIsReadyWhenOpenReturns(t *testing.T) {
	t.Setenv("HOST_SECRET", "hush")
	withAndWithoutSandbox(t, func(t *testing.T, sandbox bool) {
		d := dt.Open(t, provide(func(c *config.Desktop) {
			c.Sandbox, c.Screen, c.View = sandbox, config.Size{Width: 1600, Height: 900}, config.Size{Width: 800, Height: 450}
		}))
		out := dt.Sh(t, d, `xprop -root; xdpyinfo; env; locale charmap; tr '\0' '\n' </proc/$PPID/environ`)
		for _, want := range []string{"_NET_SUPPORTING_WM_CHECK", "_NET_NUMBER_OF_DESKTOPS(CARDINAL) = 1", "AT_SPI_BUS(STRING)",
			"1600x900 pixels", "XTEST", "MIT-SHM", "DESKHOST_VIEW=800x450", "\nUTF-8"} {
			if !strings.Contains(out, want) {
				t.Errorf("the desktop lacks %q", want)
			}
		}
		if strings.Contains(out, "hush") || strings.Contains(out, "GLX") || strings.Contains(out, "DESKHOST_SANDBOX=1") != sandbox {
			t.Errorf("the desktop has a secret, GLX or a wrong DESKHOST_SANDBOX:\n%s", out)
		}
		if _, err := dt.Try(t, d, "XAUTHORITY=/dev/null xprop -root"); err == nil {
			t.Error("the display admits a client without its cookie")
		}
	})
}

func TestEveryToolkitJoinsTheAccessibilityBus(t *testing.T) {
	d := dt.Open(t, provide(nil))
	const names = `bus=$(xprop -root AT_SPI_BUS | cut -d'"' -f2)
ask() { dbus-send --bus="$bus" --reply-timeout=2000 --print-reply=literal --dest="$1" /org/a11y/atspi/accessible/root "${@:2}"; }
for app in $(ask org.a11y.atspi.Registry org.a11y.atspi.Accessible.GetChildren | grep -o ':1\.[0-9]*'); do
	ask $app org.freedesktop.DBus.Properties.Get string:org.a11y.atspi.Accessible string:Name
done; sleep 0.2`
	for name, command := range map[string]string{
		"mousepad": "mousepad", "gtk4-demo": "gtk4-demo", "featherpad": "featherpad",
		"chromium": "chromium about:blank", "soffice": "soffice --calc",
	} {
		app, err := d.Start(t.Context(), process.Command{Path: "sh", Args: []string{"-c", command + " >/dev/null 2>&1"}})
		if err != nil {
			t.Fatal(err)
		}
		poll.Until(t, name, func() bool { return strings.Contains(strings.ToLower(dt.Sh(t, d, names)), name) })
		app.Kill()
	}
}

func TestProcessesStartAsTheyWouldOnTheHost(t *testing.T) {
	d := dt.Open(t, provide(nil))
	write := func(name, contents string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(contents), 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	script := write("café tool", "#!/bin/sh\necho \"$1 $LANG $PWD\"; touch \"$SCRATCH/x\" && echo \"$SCRATCH\"\n")
	out, err := dt.Run(t.Context(), d, process.Command{
		Source: process.HostFile, Path: script, Args: []string{"$HOME"}, Env: []string{"LANG=C"}, Dir: "/tmp", ScratchEnv: "SCRATCH",
	})
	said, scratch, _ := strings.Cut(out, "\n")
	if err != nil || said != "$HOME C /tmp" || scratch == "" {
		t.Fatalf("the host's script said %q, %v", out, err)
	}
	dt.Sh(t, d, "test ! -e "+scratch)

	if out, err := dt.Run(t.Context(), d, process.Command{Source: process.Self, Args: []string{"-test.list=TestProcessesStart"}}); err != nil || out != t.Name() {
		t.Errorf("the desktop's own executable said %q, %v", out, err)
	}
	if _, err := d.Start(t.Context(), process.Command{Source: process.HostFile, Path: "/no/such"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
	for want, cmd := range map[string]process.Command{
		"working directory": {Path: "true", Dir: "/no/such"},
		"interpreter":       {Source: process.HostFile, Path: write("crlf", "#!/bin/sh\r\n")},
		"with a #! line":    {Source: process.HostFile, Path: write("text", "echo")},
		"exit status 3":     {Path: "sh", Args: []string{"-c", "exit 3"}},
	} {
		_, err := dt.Run(t.Context(), d, cmd)
		if dt.WantError(t, err, want); errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v reads as a missing program", err)
		}
	}

	dt.Sh(t, d, "for i in 1 2 3; do (setsid true &); done")
	poll.Until(t, "orphans to be reaped", func() bool { return !strings.Contains(dt.Sh(t, d, "ps -eo stat="), "Z") })
	dt.Sh(t, d, "sleep 600 &")
	poll.Until(t, "a process's group to end with it", func() bool { return dt.Sh(t, d, "pgrep -x sleep; true") == "" })
}

func TestCloseLeavesNothing(t *testing.T) {
	withAndWithoutSandbox(t, func(t *testing.T, sandbox bool) {
		d := dt.Open(t, provide(func(c *config.Desktop) { c.Sandbox, c.Network = sandbox, "outbound" }))
		dir := filepath.Dir(dt.Sh(t, d, stubborn))
		processes := proctest.Below(os.Getpid())
		if len(proctest.Named(processes, "sleep")) != 1 {
			t.Fatalf("the stubborn process is not among %v", processes)
		}
		_ = d.Close()
		if left := proctest.Alive(processes); len(left) > 0 {
			t.Errorf("these survived: %v", left)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s survived", dir)
		}
	})
}

func TestNothingSurvivesAKilledHost(t *testing.T) {
	withAndWithoutSandbox(t, func(t *testing.T, sandbox bool) {
		host := exec.Command(os.Args[0], "hold", fmt.Sprint(sandbox))
		host.Stderr = os.Stderr
		_, _ = host.StdinPipe()
		stdout, _ := host.StdoutPipe()
		if err := host.Start(); err != nil {
			t.Fatal(err)
		}
		dir, err := bufio.NewReader(stdout).ReadString('\n')
		processes := proctest.Below(host.Process.Pid)
		_ = host.Process.Kill()
		_ = host.Wait()
		if err != nil || len(proctest.Named(processes, "Xvfb")) != 1 {
			t.Fatalf("the host had no desktop: %v, %v", err, processes)
		}
		poll.Until(t, "the desktop's end", func() bool {
			_, err := os.Stat(filepath.Dir(dir))
			return err != nil && len(proctest.Alive(processes)) == 0
		})
	})
}

func TestDeathNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		victim string
		nth    int
		want   string
	}{
		{"Xvfb", 0, "X server (Xvfb) ended (signal: killed)"},
		{"openbox", 0, "window manager"},
		{"dbus-daemon", 0, "session bus"},
		{"dbus-daemon", 1, "accessibility bus"},
		{"bwrap", 0, "link to the desktop was lost"},
	} {
		t.Run(c.want, func(t *testing.T) {
			d := dt.Open(t, provide(nil))
			processes := proctest.Below(os.Getpid())
			if err := syscall.Kill(proctest.Named(processes, c.victim)[c.nth].Pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			if reason := dt.Death(t, d); !strings.Contains(reason, c.want) {
				t.Errorf("the reason is %q", reason)
			}
			_, err := d.Start(t.Context(), process.Command{Path: "true"})
			dt.WantError(t, err, c.want)
			poll.Until(t, "the rest to end", func() bool { return len(proctest.Alive(processes)) == 0 })
		})
	}
}

func TestKilledServerTakesItsDesktopAlong(t *testing.T) {
	d := dt.Open(t, provide(func(c *config.Desktop) { c.Sandbox = false }))
	dir := filepath.Dir(dt.Sh(t, d, "echo $XDG_RUNTIME_DIR"))
	processes := proctest.Below(os.Getpid())
	_, _ = dt.Try(t, d, "kill -KILL $PPID")
	if reason := dt.Death(t, d); !strings.Contains(reason, "signal: killed") {
		t.Errorf("the reason is %q", reason)
	}
	poll.Until(t, "the desktop's end", func() bool {
		_, err := os.Stat(dir)
		return err != nil && len(proctest.Alive(processes)) == 0
	})
}

func TestCancelledStartLeavesNothing(t *testing.T) {
	withAndWithoutSandbox(t, func(t *testing.T, sandbox bool) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := provide(func(c *config.Desktop) { c.Sandbox = sandbox }).Open(ctx, nil)
		if left := proctest.Below(os.Getpid()); !errors.Is(err, context.Canceled) || len(left) > 0 {
			t.Errorf("got %v, and these processes: %v", err, left)
		}
	})
}

func TestServiceThatCannotStartIsQuoted(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(bin+"/openbox", []byte("#!/bin/sh\necho no theme >&2; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	_, err := provide(func(c *config.Desktop) { c.Sandbox = false }).Open(t.Context(), nil)
	dt.WantError(t, err, "window manager", "exit status 1", "no theme")
}
