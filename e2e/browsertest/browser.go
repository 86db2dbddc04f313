// Package browsertest runs a real browser in a sandboxed desktop, on pages that the test serves on
// loopback. The test acts through the host's tools, and reads the outcome from the page itself.
package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// The browsers, by their commands.
const (
	Chromium = "chromium"
	Firefox  = "firefox-esr"
)

// Inside is where the desktop sees a Browser's Dir.
const Inside = "/mnt/work"

// Browser is a running browser, and a client of its desktop.
type Browser struct {
	*hosttest.Client
	Host *hosttest.Host
	Name string
	URL  string // of the site
	Dir  string

	site *Site
}

// Each runs a parallel subtest for each browser.
func Each(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{Chromium, Firefox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

// Start opens one of the pages in a browser that draws each CSS pixel as scale pixels.
func Start(t *testing.T, name string, scale float64, pages fs.FS, first string) *Browser {
	t.Helper()
	return start(t, name, scale, pages, first, func(string) string { return "" })
}

// StartWith is Start on a host with further blocks, which may name the site's URL.
func StartWith(t *testing.T, name string, pages fs.FS, first string, blocks func(site string) string) *Browser {
	t.Helper()
	return start(t, name, 1, pages, first, blocks)
}

func start(t *testing.T, name string, scale float64, pages fs.FS, first string, blocks func(site string) string) *Browser {
	t.Helper()
	b := &Browser{Name: name, site: NewSite(pages)}
	server := httptest.NewServer(b.site)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if hosts := b.site.Foreign(); len(hosts) > 0 {
			t.Errorf("%s tried to reach %v", name, hosts)
		}
	})
	b.URL = server.URL

	var err error
	if b.Dir, err = os.MkdirTemp("", "browsertest"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(b.Dir) })
	if err := os.Chmod(b.Dir, 0o777); err != nil { // the desktop may run as another user
		t.Fatal(err)
	}
	b.Host = hosttest.Start(t, hosttest.Bundled+blocks(b.URL)+fmt.Sprintf(`
desktop "xvfb" {
  warm    = 0
  network = "host"
  mount {
    source   = %q
    target   = %q
    writable = true
  }
}`, b.Dir, Inside))
	b.Client = b.Host.Connect(t)

	command := append(b.command(t, scale), b.URL+b.site.visit(first))
	b.Call(t, "launch_app", hosttest.Args{"command": command, "timeout_ms": hosttest.Patience.Milliseconds(), "observe": "none"})
	b.Call(t, "manage_window", hosttest.Args{"op": "maximize", "observe": "none"})
	b.awaitPage(t)
	return b
}

// command keeps the browser off the network, and otherwise leaves it as a user of the desktop has it.
func (b *Browser) command(t *testing.T, scale float64) []string {
	if b.Name == Chromium {
		return []string{
			b.Name, "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-default-browser-check", "--disable-breakpad", "--password-store=basic", "--test-type",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", fmt.Sprintf("--force-device-scale-factor=%g", scale),
		}
	}
	proxy, _ := url.Parse(b.URL)
	b.WriteFile(t, "user.js", fmt.Sprintf(firefoxOffline, proxy.Port(), scale))
	return []string{"sh", "-c", `mkdir ~/profile && cp ` + Inside + `/user.js ~/profile && MOZ_REMOTE_SETTINGS_DEVTOOLS=1 exec "$0" --profile ~/profile "$1"`, b.Name}
}

// firefoxOffline switches off the updates of its block lists and settings, which a desktop leaves on.
const firefoxOffline = `
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]s);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[1]s);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("layout.css.devPixelsPerPx", "%[2]g");
`

// WriteFile puts a file into Dir, and returns its path in the desktop.
func (b *Browser) WriteFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(b.Dir, name)
	if err := errors.Join(os.WriteFile(path, []byte(content), 0o644), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	return Inside + "/" + name
}

// Load goes to a fresh copy of a page, and waits until the tools see it.
func (b *Browser) Load(t *testing.T, name string) {
	t.Helper()
	old := b.site.current()
	eval(t, old, fmt.Sprintf("leaveFor = %q", b.site.visit(name)))
	b.awaitPage(t)
}

// Address is where a fresh copy of a page is, for a test that goes there through the tools.
func (b *Browser) Address(name string) string { return b.URL + b.site.visit(name) }

// awaitPage gives the page a title that no other has had, and waits for that to show in the tree.
func (b *Browser) awaitPage(t *testing.T) {
	t.Helper()
	title := fmt.Sprintf("Visit %d", b.site.current().number)
	b.Eval(t, fmt.Sprintf("document.title = %q", title))
	b.Call(t, "wait_for", hosttest.Args{"name": title, "role": "document", "timeout_ms": hosttest.Patience.Milliseconds()})
}

// Eval returns the value of a JavaScript expression in the page, as JSON. It waits for a promise.
func (b *Browser) Eval(t *testing.T, script string) json.RawMessage {
	t.Helper()
	return eval(t, b.site.current(), script)
}

func eval(t *testing.T, p *page, script string) json.RawMessage {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hosttest.Patience)
	defer cancel()
	value, err := p.run(ctx, script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return value
}
