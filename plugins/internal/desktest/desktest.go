// Package desktest gives a package's tests a real desktop: Xvfb, D-Bus, the
// accessibility bus and openbox, with a private HOME and no sandbox.
package desktest

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Patience is how long a test waits for anything. It allows for a busy machine.
const Patience = 90 * time.Second

// Options describes a desktop. The zero value is the usual one.
type Options struct {
	Screen    string   // "1280x800" if empty
	Depth     int      // 24 if zero
	View      string   // the value of DESKHOST_VIEW
	XvfbArgs  []string // further arguments, such as "-extension", "MIT-SHM"
	NoManager bool     // leave openbox out
	NoBus     bool     // leave D-Bus and accessibility out
}

// Desktop is a running desktop.
type Desktop struct {
	Home   string
	Env    []string  // the whole environment of its programs
	X      *x11.Conn // the test's own connection
	Server *App      // Xvfb

	dir  string
	mu   sync.Mutex
	apps []*App
}

// Start brings up a desktop for one test, and puts the test's process into its
// environment. Subtests may share it.
func Start(t testing.TB, opts ...Options) *Desktop {
	t.Helper()
	d, err := New(append(opts, Options{})[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	d.Enter(t)
	return d
}

// New brings up a desktop that outlives a test, for TestMain. Close it.
func New(opts Options) (*Desktop, error) {
	dir, err := os.MkdirTemp("", "desktest")
	if err != nil {
		return nil, err
	}
	d := &Desktop{dir: dir, Home: filepath.Join(dir, "home")}
	if err := d.start(opts); err != nil {
		d.Close()
		return nil, fmt.Errorf("starting a test desktop: %w", err)
	}
	return d, nil
}

// Enter gives the test's process the desktop's environment until the test ends.
func (d *Desktop) Enter(t testing.TB) {
	for _, entry := range d.Env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// Close ends every process of the desktop and removes its files.
func (d *Desktop) Close() {
	if d.X != nil {
		d.X.Close()
	}
	d.mu.Lock()
	apps := d.apps
	d.apps = nil
	d.mu.Unlock()
	for i := len(apps) - 1; i >= 0; i-- {
		apps[i].Stop()
	}
	os.RemoveAll(d.dir)
}

func (d *Desktop) start(opts Options) error {
	runtime, authority := filepath.Join(d.dir, "run"), filepath.Join(d.dir, "Xauthority")
	for _, dir := range []string{d.Home, runtime} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	d.Env = []string{
		"HOME=" + d.Home, "XDG_RUNTIME_DIR=" + runtime, "XAUTHORITY=" + authority,
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "DESKHOST_VIEW=" + opts.View,
		"XDG_CONFIG_HOME=" + d.Home + "/.config", "XDG_DATA_HOME=" + d.Home + "/.local/share", "XDG_CACHE_HOME=" + d.Home + "/.cache",
		"ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"SAL_USE_VCLPLUGIN=gtk3", "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "GSK_RENDERER=cairo",
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0",
	}
	if err := d.startServer(opts, authority); err != nil {
		return err
	}
	if opts.NoBus {
		d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "GTK_A11Y=none")
	} else if err := d.startBuses(runtime); err != nil {
		return err
	}
	if opts.NoManager {
		return nil
	}
	return d.startManager()
}

func (d *Desktop) startManager() error {
	// openbox runs its startup command, in HOME, once it manages windows.
	manager, err := d.spawn([]string{"openbox", "--sm-disable", "--startup", "touch ../managed"})
	if err != nil {
		return err
	}
	return d.X.Await(context.Background(), Patience, func() (bool, error) {
		if manager.Exited() {
			return false, fmt.Errorf("openbox ended: %s", manager.Stderr())
		}
		if _, err := os.Stat(filepath.Join(d.dir, "managed")); err != nil {
			return false, nil
		}
		// It overlooks events that came during its start until another one arrives.
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		return d.X.SyncManager(ctx) == nil, d.X.Err()
	})
}

func (d *Desktop) startServer(opts Options, authority string) error {
	record := []byte{0xff, 0xff} // for any host, and with the empty number for any display
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", rand.Text()[:16]} {
		record = append(binary.BigEndian.AppendUint16(record, uint16(len(field))), field...)
	}
	if err := os.WriteFile(authority, record, 0o600); err != nil {
		return err
	}
	if opts.Screen == "" {
		opts.Screen = "1280x800"
	}
	if opts.Depth == 0 {
		opts.Depth = 24
	}
	server, number, err := d.startAndRead(append([]string{
		"Xvfb", "-displayfd", "3", "-auth", authority, "-nolisten", "tcp", "-noreset", "-extension", "GLX",
		"-screen", "0", fmt.Sprintf("%sx%d", opts.Screen, opts.Depth),
	}, opts.XvfbArgs...)...)
	if err != nil {
		return err
	}
	d.Server = server
	d.Env = append(d.Env, "DISPLAY=:"+number)
	d.X, err = x11.Dial(":"+number, authority)
	return err
}

func (d *Desktop) startBuses(runtime string) error {
	_, address, err := d.startAndRead("dbus-daemon", "--session", "--nofork", "--nosyslog", "--print-address=3", "--address=unix:path="+runtime+"/bus")
	if err != nil {
		return err
	}
	d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	// The first call starts the accessibility bus; toolkits then look at the property.
	for _, call := range [][]string{
		{"org.a11y.Bus.GetAddress"},
		{"org.freedesktop.DBus.Properties.Set", "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true"},
	} {
		cmd := d.Command("dbus-send", append([]string{"--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus"}, call...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("the accessibility bus: %w: %s", err, out)
		}
	}
	return nil
}

// startAndRead starts a program and waits for the line that it writes to descriptor 3.
func (d *Desktop) startAndRead(argv ...string) (*App, string, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	app, err := d.spawn(argv, w)
	w.Close()
	if err != nil {
		return nil, "", err
	}
	_ = r.SetReadDeadline(time.Now().Add(Patience))
	line, err := bufio.NewReader(r).ReadString('\n')
	if err != nil {
		return nil, "", fmt.Errorf("%s did not come up: %w\n%s", argv[0], err, app.Stderr())
	}
	return app, strings.TrimSpace(line), nil
}

// Command prepares a short-lived program, such as xdotool, to run on the desktop.
func (d *Desktop) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = d.Env, d.Home
	return cmd
}

// Run runs a short-lived program and returns its standard output.
func (d *Desktop) Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := d.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, stderr.String())
	}
	return string(out)
}

// Find returns the window that desk.Pick finds by query now.
func (d *Desktop) Find(query string) (desk.Window, error) {
	windows, err := d.X.Windows()
	if err != nil {
		return desk.Window{}, err
	}
	return desk.Pick(windows, query)
}

// WaitWindow waits for a visible window that desk.Match finds by query.
func (d *Desktop) WaitWindow(t testing.TB, query string) desk.Window {
	t.Helper()
	var found desk.Window
	var windows []desk.Window
	err := d.X.Await(context.Background(), Patience, func() (ok bool, err error) {
		windows, err = d.X.Windows()
		for _, w := range desk.Match(windows, query) {
			found = w
		}
		return found.Visible, err
	})
	if err != nil {
		t.Fatalf("waiting for window %q: %v; open: %v", query, err, windows)
	}
	return found
}

// Pointer asks the server where the pointer is, in screen pixels.
func (d *Desktop) Pointer(t testing.TB) *xproto.QueryPointerReply {
	t.Helper()
	reply, err := xproto.QueryPointer(d.X.X, d.X.Root).Reply()
	if err != nil {
		t.Fatal(err)
	}
	return reply
}
