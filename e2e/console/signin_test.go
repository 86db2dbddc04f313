package console

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

// certify writes a certificate for 127.0.0.1.
func certify(t *testing.T, dir string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	cert, errCert := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, errPrivate := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(errCert, errPrivate,
		os.WriteFile(filepath.Join(dir, "cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestSignInWithTokenOverTLS(t *testing.T) {
	h := Prepare(t, camera+`
server {
  listen = "127.0.0.1:0"
  token "ann" {
    value  = "`+annToken+`"
    agents = ["worker"]
  }
  tls {
    cert = "./cert.pem"
    key  = "./key.pem"
  }
}
agent "worker" {
  root "default" { plugins = ["screenshot", "broken"] }
}
plugin "action" "broken" { command = ["sh", "-c", "echo '<i>no licence</i>' >&2; exit 3"] }
`)
	certify(t, h.Dir)
	h.Launch(t)
	const id = `<script>alert(1)</script> a/b?c&d#é%`
	h.Run(t, "call", "screenshot", "--session", id, "--out", "shot.png")

	inBrowsers(t, func(t *testing.T, u *profile) {
		p := u.open(base(h))
		p.shows("form", "host console")
		p.write("wrong\n")
		p.shows(".error", "not one of the host’s tokens")
		p.shoot("sign-in")
		p.press(ctrl + "a")
		p.write(annToken + "\n")
		p.shows("#who", "ann")
		p.shows(".empty", base(h)+"/mcp") // the session is the local owner's
		p.shows(".figures dd", "1 of 100 on the host, 0 yours")
		p.shows(".plugin", "Failed", "<i>no licence</i>")

		once := link(t, h)
		eval[any](p, "location.href = %q", once)
		p.shows(".tile", id, "No active window")
		p.shoot("broken-plugin")
		p.click(".tile")
		p.shows("h1", id)
		p.shows(".hint", "Live")
		p.resize(390, 760)
		p.fitsItsWidth()
		p.shoot("narrow")

		p.click("#sign-out")
		p.shows("form", "Sign in")
		eval[any](p, "location.href = %q", once)
		p.shows(".error", "has been used")
	})
}

func TestSigningOutEndsEverySignInOfTheBrowser(t *testing.T) {
	h := Start(t, camera)
	inBrowsers(t, func(t *testing.T, u *profile) {
		var tabs []*tab
		var keys []string
		for range 3 {
			p := u.open(link(t, h))
			p.shows("#who", "operator")
			tabs, keys = append(tabs, p), append(keys, eval[string](p, `localStorage["deskhost.key"]`))
		}
		tabs[0].close()
		tabs[1].do("browsingContext.activate", Args{})
		feed := OpenSocket(t, base(h), Args{"key": keys[0], "view": "overview"})
		feed.Until("overview")
		tabs[1].click("#sign-out")
		tabs[1].shows("form", "Sign in")
		tabs[2].shows("form", "Sign in")
		feed.Ends() // once the host has been told
		for _, key := range keys {
			poll.Until(t, "the key is refused", func() bool {
				_, more := OpenSocket(t, base(h), Args{"key": key, "view": "overview"}).Next()
				return !more
			})
		}
		tabs[2].reload()
		tabs[2].shows("form", "Sign in")
	})
}

// A frozen host is silent on open connections, as is a proxy that drops the traffic.
func TestASilentHostIsNoticed(t *testing.T) {
	h := Start(t, camera)
	h.Connect(t, Dial{Path: "?session=work"}).Call(t, "screenshot", nil)
	inBrowsers(t, func(t *testing.T, u *profile) {
		p := u.open(link(t, h))
		p.click(".tile")
		p.takeOver()
		p.resize(390, 400)
		h.Signal(t, syscall.SIGSTOP)
		defer h.Signal(t, syscall.SIGCONT)
		p.shows("#offline", "does not answer")
		p.shows(".placeholder", "you no longer have control")
		p.lists(".heading .state", "Not connected")
		if top := eval[float64](p, `(scrollTo(0, 9999), scrollY > 0 ? document.querySelector("#offline").getBoundingClientRect().top : -1)`); top != 0 {
			t.Errorf("when the page is scrolled, the notice is at %g", top)
		}
		p.shoot("offline")

		h.Signal(t, syscall.SIGCONT)
		p.lists("#offline")
		p.shows(".hint", "Live, view only")

		h.Signal(t, syscall.SIGSTOP)
		p.click("#sign-out")
		p.lists("canvas")
		p.shows(".error", "the host could not be told")
	})
}
