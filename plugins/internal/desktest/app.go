package desktest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// App is a program on the desktop, in a process group of its own.
type App struct {
	Window desk.Window // its first window as it was when Launch returned

	cmd     *exec.Cmd
	logs    string
	exited  chan struct{}
	stopped sync.Once
}

// Spawn starts a program, which is stopped when the test ends.
func (d *Desktop) Spawn(t testing.TB, argv ...string) *App {
	t.Helper()
	app, err := d.spawn(argv)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(app.Stop)
	return app
}

// Launch is Spawn, and then waits until a new window is visible. When the test
// ends it waits for that window to go, so the next test finds a clean screen.
func (d *Desktop) Launch(t testing.TB, argv ...string) *App {
	t.Helper()
	before, err := d.X.Windows()
	if err != nil {
		t.Fatal(err)
	}
	app := d.Spawn(t, argv...)
	err = d.X.Await(context.Background(), Patience, func() (bool, error) {
		windows, err := d.X.Windows()
		for _, w := range windows {
			if w.Visible && w.Type != "splash" && !slices.ContainsFunc(before, func(old desk.Window) bool { return old.ID == w.ID }) {
				app.Window = w
				return true, nil
			}
		}
		if app.Exited() && !app.cmd.ProcessState.Success() {
			return false, errors.New(app.cmd.ProcessState.String())
		}
		return false, err
	})
	if err == nil {
		err = d.X.SyncManager(context.Background())
	}
	if err != nil {
		t.Fatalf("%s showed no window: %v\n%s", argv[0], err, app.Stderr())
	}
	if w, err := d.X.Window(app.Window.ID); err == nil {
		app.Window = w
	}
	t.Cleanup(func() {
		app.Stop()
		// A program that handed its window to another process leaves it open.
		_ = d.X.Await(context.Background(), 5*time.Second, func() (bool, error) {
			windows, err := d.X.Windows()
			return len(desk.Match(windows, app.Window.Ref())) == 0, err
		})
	})
	return app
}

// Chromium is the command line that opens url in a fresh profile, with the
// browser's own traffic switched off. Pass it to Launch.
func (d *Desktop) Chromium(t testing.TB, url string, flags ...string) []string {
	t.Helper()
	profile, err := os.MkdirTemp(d.Home, "chromium")
	if err != nil {
		t.Fatal(err)
	}
	argv := []string{
		"chromium", "--user-data-dir=" + profile, "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-default-browser-check", "--disable-breakpad", "--password-store=basic", "--disable-dev-shm-usage",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
	}
	if os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox")
	}
	return append(append(argv, flags...), url)
}

func (d *Desktop) spawn(argv []string, extra ...*os.File) (*App, error) {
	logs, err := os.MkdirTemp(d.dir, "log")
	if err != nil {
		return nil, err
	}
	stdout, err := os.Create(filepath.Join(logs, "stdout"))
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(logs, "stderr"))
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	app := &App{cmd: d.Command(argv[0], argv[1:]...), logs: logs, exited: make(chan struct{})}
	app.cmd.Stdout, app.cmd.Stderr, app.cmd.ExtraFiles = stdout, stderr, extra
	app.cmd.SysProcAttr = ownGroup()
	started := make(chan error)
	go func() {
		// The program dies with the thread that started it, so that a test
		// which times out leaves nothing behind. Keep that thread until then.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(app.exited)
		err := app.cmd.Start()
		started <- err
		if err == nil {
			_ = app.cmd.Wait() // the outcome is in ProcessState
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.apps = append(d.apps, app)
	return app, nil
}

// PID is the id of the program's first process, and of its group.
func (a *App) PID() int { return a.cmd.Process.Pid }

// Stdout is what the program has written to standard output so far.
func (a *App) Stdout() string { return a.log("stdout") }

// Stderr is what the program has written to standard error so far.
func (a *App) Stderr() string { return a.log("stderr") }

func (a *App) log(name string) string {
	text, _ := os.ReadFile(filepath.Join(a.logs, name)) // gone once the desktop is closed
	return string(text)
}

// Exited reports whether the program's first process has ended.
func (a *App) Exited() bool {
	select {
	case <-a.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the program to end, and returns its standard output.
func (a *App) Wait(t testing.TB) string {
	t.Helper()
	select {
	case <-a.exited:
	case <-time.After(Patience):
		t.Fatalf("%s is still running after %s", a.cmd.Args[0], Patience)
	}
	return a.Stdout()
}

// Stop ends the program and its children.
func (a *App) Stop() {
	a.stopped.Do(func() {
		a.terminate() // lets Xvfb remove its socket
		select {
		case <-a.exited:
		case <-time.After(time.Second):
		}
		a.kill()
		<-a.exited
	})
}
