package access_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/config"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// certificate writes a self-signed certificate for names.
func certificate(t *testing.T, names ...string) (*config.TLS, *x509.CertPool) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{DNSNames: names, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	both := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
	path := filepath.Join(t.TempDir(), "both.pem")
	if err := os.WriteFile(path, both, 0o600); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(both)
	return &config.TLS{Cert: path, Key: path}, roots
}

func TestHostAndOrigin(t *testing.T) {
	files, _ := certificate(t, "desk.example")
	local := config.Server{Listen: "127.0.0.1:8931"}
	exposed := config.Server{Listen: ":8931", TLS: files}
	proxied := config.Server{Listen: "127.0.0.1:8931", AllowedHosts: []string{"proxy.example"}, AllowedOrigins: []string{"https://app.example"}}
	for _, test := range []struct {
		server       config.Server
		host, origin string
		admitted     bool
	}{
		{local, "127.0.0.1:8931", "", true},
		{local, "LOCALHOST:9000", "http://localhost:9000", true},
		{local, "[::1]:8931", "http://localhost:8931", true},
		{local, "other.example:8931", "http://other.example:8931", false},
		{local, "localhost.other.example", "", false},
		{local, "192.0.2.1:8931", "", false},
		{local, "", "", false},
		{local, "127.0.0.1:8931", "http://other.example:8931", false},
		{local, "127.0.0.1:8931", "http://127.0.0.1:3000", false},
		{local, "127.0.0.1:8931", "null", false},
		{exposed, "192.0.2.1:8931", "", true},
		{exposed, "desk.example", "https://desk.example", true},
		{exposed, "other.example", "", false},
		{proxied, "proxy.example:443", "https://app.example", true},
		{proxied, "proxy.example", "http://app.example", false},
	} {
		request, recorder := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Host = test.host
		if test.origin != "" {
			request.Header.Set("Origin", test.origin)
		}
		reached := false
		must(access.New(test.server)).SameSite(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(recorder, request)
		if reached != test.admitted || reached == (recorder.Code == http.StatusForbidden) {
			t.Errorf("on %s, Host %q and Origin %q: status %d, reached %v", test.server.Listen, test.host, test.origin, recorder.Code, reached)
		}
	}
}

func TestBearerTokens(t *testing.T) {
	guard := must(access.New(config.Server{Auth: true, Tokens: []config.Token{{Name: "ci", Value: "secret"}, {Name: "blank"}}}))
	for header, owner := range map[string]string{"Bearer secret": "ci", "bearer  secret": "ci", "Bearer secre": "", "Bearer ": "", "Basic secret": "", "": ""} {
		request, recorder := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", header)
		who, ok := guard.Authenticate(recorder, request)
		refused := recorder.Code == http.StatusUnauthorized && recorder.Header().Get("WWW-Authenticate") != ""
		if who.Owner != owner || ok != (owner != "") || ok == refused {
			t.Errorf("%q: %+v, %v, status %d", header, who, ok, recorder.Code)
		}
	}
	if who, ok := must(access.New(config.Server{})).Identify(""); !ok || who.Owner != "local" {
		t.Errorf("with auth off: %+v, %v", who, ok)
	}
}

func TestRacingHostsAgreeOnOnePrivateToken(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	t.Setenv("DESKHOST_STATE_DIR", dir)
	tokens := make([]string, 20)
	var wg sync.WaitGroup
	for i := range tokens {
		wg.Go(func() { tokens[i] = must(access.Token()) })
	}
	wg.Wait()
	if tokens = slices.Compact(tokens); len(tokens) != 1 {
		t.Fatalf("%d tokens", len(tokens))
	}
	if files := must(os.ReadDir(dir)); len(files) != 1 || must(files[0].Info()).Mode() != 0o600 {
		t.Errorf("want one file of mode 0600, have %v", files)
	}
	if who, _ := must(access.New(config.Server{Auth: true})).Identify(tokens[0]); who.Owner != "local" {
		t.Errorf("the token stands for %+v", who)
	}

	if err := os.Truncate(filepath.Join(dir, "token"), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := access.Token(); err == nil || !strings.Contains(err.Error(), "delete it") {
		t.Errorf("an empty file gives %v", err)
	}
}

func listen(server config.Server) (net.Listener, string, error) {
	guard, err := access.New(server)
	if err != nil {
		return nil, "", err
	}
	return guard.Listen()
}

func TestClientReachesAndTrustsTheBaseURL(t *testing.T) {
	files, roots := certificate(t, "localhost")
	for prefix, files := range map[string]*config.TLS{"http://127.0.0.1:": nil, "https://localhost:": files} {
		listener, base, err := listen(config.Server{Listen: "127.0.0.1:0", TLS: files})
		if err != nil || !strings.HasPrefix(base, prefix) {
			t.Fatalf("%s, %v; want %s", base, err, prefix)
		}
		server := &http.Server{Handler: http.NotFoundHandler()}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		must(client.Get(base)).Body.Close()

		if _, _, err := listen(config.Server{Listen: listener.Addr().String()}); err == nil || !strings.Contains(err.Error(), "change server.listen") {
			t.Errorf("a taken port gives %v", err)
		}
	}
}

func TestUnsafeListenersAreRefused(t *testing.T) {
	t.Setenv("DESKHOST_STATE_DIR", t.TempDir())
	for want, server := range map[string]config.Server{
		"auth = false":    {Listen: ":0", Plaintext: true},
		"add a tls block": {Listen: "0.0.0.0:0", Auth: true},
		"missing.pem":     {Listen: "127.0.0.1:0", TLS: &config.TLS{Cert: "missing.pem", Key: "missing.pem"}},
	} {
		if _, _, err := listen(server); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNewCertificateServesNewConnections(t *testing.T) {
	first, _ := certificate(t, "localhost")
	second, roots := certificate(t, "localhost", "desk.example")
	guard := must(access.New(config.Server{Listen: "127.0.0.1:0", TLS: first}))
	listener, base, err := guard.Listen()
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: http.NotFoundHandler()}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	if _, err := guard.Plan(config.Server{TLS: &config.TLS{Cert: "missing.pem"}}); err == nil {
		t.Error("a missing certificate was taken")
	}
	if report := must(guard.Plan(config.Server{TLS: second}))(); len(report) != 1 || !strings.Contains(report[0], "new certificate") {
		t.Errorf("the report is %q", report)
	}
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "desk.example"}}}
	must(client.Get(base)).Body.Close()
}
