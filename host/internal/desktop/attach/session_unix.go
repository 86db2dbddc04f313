//go:build unix

package attach

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/serve"
	"github.com/deskhost/deskhost/host/internal/process"
)

const watchInterval = time.Second

func (p provider) attach() (desktop.Desktop, error) {
	display := os.Getenv("DISPLAY")
	if display == "" {
		return nil, errors.New(`desktop "attach" needs DISPLAY, which is not set; start the host from an X11 session, ` +
			`or use desktop "xvfb" for a desktop of its own`)
	}
	running := probe(display)
	if !running() {
		return nil, fmt.Errorf(`no X server is running at DISPLAY=%s; correct it, or use desktop "xvfb"`, display)
	}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		p.log.Warn("this is a Wayland session: only applications that run on X11 can be seen and driven")
	}
	home, _ := os.UserHomeDir()
	if info, err := os.Stat(home); err != nil || !info.IsDir() {
		home = ""
	}
	d := newAttached(process.Local{Env: append(sessionEnv(), serve.PluginEnv(p.view)...), Dir: home})
	go d.watch(display, running)
	return d, nil
}

// sessionEnv is the part of the host's environment that describes the login
// session. The rest, where the host's secrets are, stays with the host.
func sessionEnv() []string {
	names := []string{"DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS", "DESKTOP_SESSION", "XMODIFIERS",
		"HOME", "PATH", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE"}
	prefixes := []string{"LC_", "XDG_", "GTK_", "GDK_", "QT_", "XCURSOR_"}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, name) &&
			!slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func (d *attached) watch(display string, running func() bool) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for running() {
		select {
		case <-d.done:
			return
		case <-ticker.C:
		}
	}
	d.end(fmt.Errorf("the X server at DISPLAY=%s has gone", display))
}
