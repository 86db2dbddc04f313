package serve

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/internal/apps"
)

// desk is the desktop that this process serves.
type desk struct {
	family    *family
	dir, home string
	env       []string // complete once open has returned
	died      chan error

	screen, bus *service
	janitor     *child
	lifeline    *os.File // the janitor's stdin
}

// open brings the desktop up. The session bus starts beside the X server, and what
// needs the display follows as soon as that has its number.
func (d *desk) open(ctx context.Context, opts link.Options) (link.Inside, error) {
	if err := Require(Programs()...); err != nil {
		return link.Inside{}, err
	}
	if err := d.makeDirs(opts); err != nil {
		return link.Inside{}, fmt.Errorf("making the desktop's directories: %w", err)
	}
	furnish(d.home)
	d.env = d.baseEnv(opts)
	d.died = make(chan error, 1)

	var display string
	displayUp := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if display, err = d.startScreen(ctx, opts); err != nil {
			return err
		}
		close(displayUp)
		return d.startWindowManager(ctx, display)
	})
	group.Go(func() error {
		session, err := d.startSessionBus(ctx)
		if err != nil {
			return err
		}
		select {
		case <-displayUp:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := d.startAccessibility(ctx, session, display); err != nil {
			return fmt.Errorf("starting the accessibility bus (package at-spi2-core): %w", err)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return link.Inside{}, err
	}
	d.env = append(d.env, "DISPLAY="+display)
	return link.Inside{Place: d, Programs: d.path("programs"), Died: d.firstCause()}, nil
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) makeDirs(opts link.Options) (err error) {
	if d.dir = opts.WorkDir; d.dir == "" {
		parent := os.TempDir()
		if len(parent) > 32 || !filepath.IsAbs(parent) { // a socket's path has 107 bytes at most
			parent = "/tmp"
		}
		if d.dir, err = os.MkdirTemp(parent, "deskhost-desktop-"); err != nil {
			return err
		}
		if err := d.startJanitor(); err != nil {
			_ = os.Remove(d.dir)
			return err
		}
	}
	d.home = cmp.Or(opts.Home, d.path("home"))
	for _, dir := range []string{d.home, d.path("run"), d.path("tmp")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// janitorScript removes the desktop's files at the end of its stdin, and so also when we
// are killed. In that case programs may still be writing their last, hence the second try.
const janitorScript = `trap '' HUP INT TERM; read _; rm -rf -- "$1" || { sleep 1; chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }`

func (d *desk) startJanitor() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	stdin, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	d.lifeline = lifeline
	d.janitor, err = d.family.start(spec{
		path: "/bin/sh", argv: []string{"sh", "-c", janitorScript, "deskhost-janitor", d.dir},
		env: []string{"PATH=/usr/bin:/bin"}, dir: "/", files: []*os.File{stdin, null, null},
	})
	return err
}

// baseEnv inherits little: this process may have the secrets of a host or of an ssh login.
func (d *desk) baseEnv(opts link.Options) []string {
	name := strconv.Itoa(os.Getuid())
	if u, err := user.LookupId(name); err == nil {
		name = u.Username
	}
	env := append(PluginEnv(opts.View),
		"MOZ_DEFAULT_PREFS="+mozillaSettings,
		"HOME="+d.home, "USER="+name, "LOGNAME="+name, "SHELL="+shell(), "LANG=C.UTF-8",
		"XAUTHORITY="+d.path("Xauthority"), "DBUS_SESSION_BUS_ADDRESS="+d.busAddress(),
		"XDG_RUNTIME_DIR="+d.path("run"), "XDG_SESSION_TYPE=x11",
		"GSK_RENDERER=cairo", // GTK 4 would load a software OpenGL, at 100 MiB for each application
		"GIO_USE_VFS=local", "GTK_USE_PORTAL=0",
		apps.LogEnv+"="+d.path("launches.jsonl"),
	)
	if opts.Isolated || os.Getenv("DESKHOST_SANDBOX") == "1" { // a container's image may say so
		env = append(env, "DESKHOST_SANDBOX=1")
	} else {
		env = append(env, "TMPDIR="+d.path("tmp"))
	}
	for _, name := range []string{"PATH", "TZ", "http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func shell() string {
	if _, err := os.Stat("/bin/bash"); err == nil {
		return "/bin/bash"
	}
	return "/bin/sh"
}

func (d *desk) die(cause error) {
	select {
	case d.died <- cause:
	default:
	}
}

// firstCause delivers the first death among the services. Those that need the X server
// or the session bus follow them so closely that they may be noticed first.
func (d *desk) firstCause() <-chan error {
	cause := make(chan error, 1)
	go func() {
		err := <-d.died
		select {
		case <-d.screen.child.done:
			err = d.screen.obituary()
		case <-d.bus.child.done:
			err = d.bus.obituary()
		case <-time.After(200 * time.Millisecond):
		}
		cause <- err
	}()
	return cause
}

// closeTime is how long applications get to write what they hold back, such as a browser's cookies on a mount.
const closeTime = 4 * time.Second

// close ends every process and removes every file of the desktop.
func (d *desk) close() {
	apps.Close(os.Getpid(), closeTime)
	if os.Getpid() == 1 {
		return // the kernel does the rest
	}
	if d.screen != nil {
		// Only an X server that is asked to go removes its socket from /tmp/.X11-unix.
		d.family.signal(d.screen.child, syscall.SIGTERM)
		select {
		case <-d.screen.child.done:
		case <-time.After(time.Second):
		}
	}
	d.family.sweep(d.janitor)
	if d.janitor != nil {
		_ = d.lifeline.Close()
		<-d.janitor.done
	}
}
