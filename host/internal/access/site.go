package access

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
)

// site holds the names under which the host is reached. A page that has its own name resolve
// to this machine gives itself away by Host; one that asks directly, by Origin.
type site struct {
	exposed bool // listens beyond loopback
	names   []string
	origins []string
	cert    *tls.Certificate // nil without TLS
}

func newSite(server config.Server) (site, error) {
	s := site{exposed: !isLoopback(hostname(server.Listen))}
	if s.exposed {
		s.names = append(s.names, hostname(server.Listen))
		if machine, err := os.Hostname(); err == nil {
			s.names = append(s.names, hostname(machine))
		}
	}
	for _, name := range server.AllowedHosts {
		s.names = append(s.names, hostname(name))
	}
	for _, origin := range server.AllowedOrigins {
		s.origins = append(s.origins, strings.ToLower(strings.TrimSuffix(origin, "/")))
	}
	if server.TLS != nil {
		pair, err := loadCertificate(server.TLS)
		if err != nil {
			return site{}, err
		}
		s.cert = &pair
	}
	return s, nil
}

func (s site) changesFrom(old site) (report []string) {
	if !slices.Equal(s.names, old.names) || !slices.Equal(s.origins, old.origins) {
		report = append(report, "changed the allowed hosts and origins")
	}
	if s.cert != nil && old.cert != nil && !s.cert.Leaf.Equal(old.cert.Leaf) {
		report = append(report, "new connections get the new certificate, which is valid until "+s.cert.Leaf.NotAfter.Format(time.DateOnly))
	}
	return report
}

func (s site) check(r *http.Request) error {
	if name := hostname(r.Host); !s.answersTo(name) {
		return fmt.Errorf("the host does not answer to the name %q; if it should, add that to server.allowed_hosts", name)
	}
	for _, origin := range r.Header.Values("Origin") {
		if !s.admits(strings.ToLower(origin), r.Host) {
			return fmt.Errorf("pages of %q may not use the host; if they should, add that to server.allowed_origins", origin)
		}
	}
	return nil
}

// answersTo ignores the port, which a tunnel changes.
func (s site) answersTo(name string) bool {
	if name == "" {
		return false
	}
	if isLoopback(name) || slices.Contains(s.names, name) {
		return true
	}
	if _, err := netip.ParseAddr(name); err == nil && s.exposed {
		return true // an address cannot be rebound, and behind NAT the host does not know its own
	}
	return s.cert != nil && s.cert.Leaf.VerifyHostname(name) == nil
}

// admits minds the port: another port of this machine is another program's page.
func (s site) admits(origin, host string) bool {
	if slices.Contains(s.origins, origin) {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" {
		return false
	}
	asked := url.URL{Host: host}
	return strings.EqualFold(page.Host, host) ||
		page.Port() == asked.Port() && isLoopback(page.Hostname()) && isLoopback(hostname(host))
}

// hostname returns the name in "name" or "name:port", in the form in which names are compared.
func hostname(authority string) string {
	if name, _, err := net.SplitHostPort(authority); err == nil {
		authority = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(authority, "[]"), "."))
}

func isLoopback(name string) bool {
	if name == "localhost" {
		return true
	}
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback()
}
