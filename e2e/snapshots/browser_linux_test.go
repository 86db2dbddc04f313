package snapshots

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// site has a login with a lasting cookie, a session cookie and local storage. Its page reports all three,
// and then shows a button that changes them, so a desktop that shared anything with another would report that.
type site struct {
	url string

	mu     sync.Mutex
	visits []string
}

func newSite(t *testing.T) *site {
	s := new(site)
	mux := http.NewServeMux()
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Sign in</title><button onclick="document.cookie = 'lasting=ada; max-age=9999';
			document.cookie = 'brief=ada'; localStorage.user = 'ada'; location = '/shop'">Sign in</button>`)
	})
	mux.HandleFunc("/shop", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(w, `<!doctype html><title>Shop</title>
			<button hidden onclick="document.cookie = 'cart=full; max-age=9999'; localStorage.user = 'changed'; document.title = 'Bought'">Buy</button>
			<script>fetch('/visit?user=' + localStorage.user, {method: 'POST'}).then(() => document.querySelector('button').hidden = false)</script>`)
	})
	mux.HandleFunc("/visit", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visits = append(s.visits, r.URL.RawQuery+"; "+r.Header.Get("Cookie"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) await(t *testing.T, count int) (visits []string) {
	t.Helper()
	poll.Until(t, fmt.Sprint("visit number ", count), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		visits = s.visits
		return len(visits) >= count
	})
	return visits
}

const signedIn = "user=ada; lasting=ada; brief=ada"

func chromium(args ...string) Args {
	return Args{"timeout_ms": 120_000, "command": append([]string{"chromium", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}, args...)}
}

func (s session) press(t *testing.T, name string) {
	t.Helper()
	s.call(t, "wait_for", Args{"name": name, "role": "button", "timeout_ms": 120_000})
	s.call(t, "click", Args{"name": name, "role": "button"})
}

func TestTwentyDesktopsStartSignedInAndApart(t *testing.T) {
	web := newSite(t)
	h := Start(t, Bundled+`desktop "xvfb" {
  network         = "host"
  max             = 4
  acquire_timeout = "10m"
}`)
	c := h.Connect(t)
	first := session{c, "first"}
	first.call(t, "launch_app", chromium(web.url+"/login"))
	first.press(t, "Sign in")
	web.await(t, 1)
	Contains(t, first.call(t, "save_desktop", Args{"name": "signed in"}), "Applications to reopen: chromium.", "Not kept: unsaved text")
	first.press(t, "Buy") // the session goes on, and what it does now is in no copy
	first.call(t, "cleanup_session", nil)

	const copies = 20
	t.Run("copies", func(t *testing.T) {
		var all sync.WaitGroup
		for i := range copies {
			all.Go(func() {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					s := session{c, fmt.Sprint("copy", i)}
					defer s.call(t, "cleanup_session", nil)
					Contains(t, s.call(t, "start_session", Args{"snapshot": "signed in"}), "Reopened: chromium.")
					s.press(t, "Buy")
					s.call(t, "wait_for", Args{"window": "Bought", "timeout_ms": 120_000})
				})
			})
		}
		all.Wait()
	})
	for i, visit := range web.await(t, 2+copies) {
		if visit != signedIn {
			t.Errorf("visit %d came with %q", i+1, visit)
		}
	}
}

func TestFirefoxStartsSignedIn(t *testing.T) {
	web := newSite(t)
	c := Start(t, Bundled+"desktop \"xvfb\" {\n network = \"host\"\n warm = 0\n}").Connect(t)
	first := session{c, "first"}
	// With the site as its proxy, it reaches nothing else.
	first.call(t, "launch_app", Args{"timeout_ms": 120_000, "command": []string{"env", "all_proxy=" + web.url, "firefox-esr", web.url + "/login"}})
	first.press(t, "Sign in")
	web.await(t, 1)
	first.call(t, "save_desktop", Args{"name": "signed in"})
	first.call(t, "cleanup_session", nil)
	session{c, "copy"}.call(t, "start_session", Args{"snapshot": "signed in"})
	if visit := web.await(t, 2)[1]; !strings.Contains(visit, "user=ada") || !strings.Contains(visit, "lasting=ada") || !strings.Contains(visit, "brief=ada") {
		t.Errorf("the second visit came with %q", visit)
	}
}

func TestBrowserOnAMountKeepsItsCookiesAtCleanup(t *testing.T) {
	web := newSite(t)
	h := Start(t, Bundled+fmt.Sprintf(`desktop "xvfb" {
  network = "host"
  max     = 1
  warm    = 0
  mount {
    source   = %q
    target   = "/home/agent/profile"
    writable = true
  }
}`, t.TempDir()))
	s := session{h.Connect(t), "s"}
	s.call(t, "launch_app", chromium("--user-data-dir=/home/agent/profile", web.url+"/login"))
	s.press(t, "Sign in")
	web.await(t, 1)
	s.call(t, "cleanup_session", nil)
	s.call(t, "launch_app", chromium("--user-data-dir=/home/agent/profile", web.url+"/shop"))
	if visit := web.await(t, 2)[1]; !strings.HasPrefix(visit, "user=ada; lasting=ada") {
		t.Errorf("the second visit came with %q", visit)
	}
}
