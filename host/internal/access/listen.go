package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"

	"github.com/deskhost/deskhost/host/internal/config"
)

// Listen opens the server's address, with TLS if it has a tls block.
// The base URL has the real port and no path.
func (g *Guard) Listen() (listener net.Listener, baseURL string, err error) {
	server := g.server
	if !isLoopback(hostname(server.Listen)) {
		if !server.Auth {
			return nil, "", fmt.Errorf("%s is beyond loopback, so auth = false is not allowed", server.Listen)
		}
		if server.TLS == nil && !server.Plaintext {
			return nil, "", fmt.Errorf("%s is beyond loopback; add a tls block, or plaintext = true", server.Listen)
		}
	}
	listener, err = net.Listen("tcp", server.Listen)
	if IsInUse(err) {
		return nil, "", fmt.Errorf("%w; stop the program that has it, or change server.listen", err)
	} else if err != nil {
		return nil, "", fmt.Errorf("%w; check server.listen", err)
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	base := url.URL{Scheme: "http", Host: net.JoinHostPort(dialName(server.Listen, nil), port)}
	listener = bound(listener, descriptors())
	if server.TLS != nil {
		base = url.URL{Scheme: "https", Host: net.JoinHostPort(dialName(server.Listen, g.rules.Load().site.cert.Leaf), port)}
		current := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return g.rules.Load().site.cert, nil }
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: current})
	}
	return listener, base.String(), nil
}

// dialName is the name by which a client reaches the address and, if possible, accepts the certificate.
func dialName(listen string, cert *x509.Certificate) string {
	name := hostname(listen)
	addr, _ := netip.ParseAddr(name)
	everywhere := name == "" || addr.IsUnspecified()
	if everywhere {
		name = "127.0.0.1"
	}
	if cert == nil || cert.VerifyHostname(name) == nil {
		return name
	}
	for _, certified := range cert.DNSNames {
		if !strings.Contains(certified, "*") && (everywhere || isLoopback(certified) == isLoopback(name)) {
			return certified
		}
	}
	return name
}

func loadCertificate(files *config.TLS) (tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	if err != nil {
		return pair, fmt.Errorf("server.tls needs a PEM certificate in %s and its key in %s: %w", files.Cert, files.Key, err)
	}
	return pair, nil
}

// IsInUse reports whether Listen failed because another program has the address.
func IsInUse(err error) bool {
	const onWindows = syscall.Errno(10048) // WSAEADDRINUSE
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, onWindows)
}
