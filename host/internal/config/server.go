package config

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// LocalOwner owns the sessions of callers without a token, so no token may bear its name.
const LocalOwner = "local"

func readServer(b *block, s *Server, agents, desktops []string) {
	exposed := false
	if b.text("listen", &s.Listen) {
		host, port, err := net.SplitHostPort(s.Listen)
		if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || strings.ContainsAny(host, "/ ") {
			b.invalid("listen", s.Listen, `an address with a port, such as "127.0.0.1:8931"`)
		} else {
			exposed = !isLoopback(host)
		}
	}
	b.flag("auth", &s.Auth)
	b.flag("plaintext", &s.Plaintext)
	readAllowed(b, s)
	b.one("tls", nil, func(b *block) {
		s.TLS = new(TLS)
		b.location("cert", &s.TLS.Cert)
		b.location("key", &s.TLS.Key)
		b.require("cert", "key")
	})
	s.Tokens = readTokens(b, agents, desktops)

	if exposed && !s.Auth {
		b.failAt("auth", `= false is allowed only on loopback, and other machines can reach this listen address; listen on "127.0.0.1:PORT", or keep auth on`)
	}
	if exposed && s.TLS == nil && !s.Plaintext {
		b.failAt("listen", "reaches beyond loopback, where tokens would travel unencrypted; add a tls block, or set plaintext = true behind a proxy that encrypts")
	}
	if s.TLS != nil && s.Plaintext {
		b.failAt("plaintext", "= true contradicts the tls block; remove one of them")
	}
	if !s.Auth && s.Tokens != nil {
		b.failAt("auth", "= false would let everybody in despite the token blocks; remove it, or them")
	}
}

// isLoopback resolves no name: what a name means can change after the check.
func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}

func readAllowed(b *block, s *Server) {
	var hosts, origins []string
	b.list("allowed_hosts", &hosts)
	for _, host := range hosts {
		if u, err := url.Parse("//" + host); err != nil || u.Host != host || u.Hostname() == "" || strings.Contains(host, "*") {
			b.invalid("allowed_hosts", host, `one host, such as "desk.example.com" or "desk.example.com:8443"`)
		}
		s.AllowedHosts = append(s.AllowedHosts, strings.ToLower(host))
	}
	b.list("allowed_origins", &origins)
	for _, origin := range origins {
		plain := strings.ToLower(strings.TrimSuffix(origin, "/"))
		if u, err := url.Parse(plain); err != nil || u.Scheme+"://"+u.Host != plain || u.Hostname() == "" || strings.Contains(plain, "*") {
			b.invalid("allowed_origins", origin, `one origin, such as "https://app.example.com"`)
		}
		s.AllowedOrigins = append(s.AllowedOrigins, plain)
	}
}

func readTokens(b *block, agents, desktops []string) (tokens []Token) {
	owners := map[string]string{}
	b.named("token", []string{"NAME"}, func(b *block, name string) {
		b.checkSegment(name)
		if name == LocalOwner {
			b.fail("this name is kept for stdio, `host call` and auth = false; choose another")
		}
		t := Token{Name: name}
		if b.text("value", &t.Value) {
			if other, taken := owners[t.Value]; taken {
				b.failAt("value", "is the same as that of token %q; give each its own", other)
			} else if strings.ContainsFunc(t.Value, unicode.IsSpace) {
				b.failAt("value", `has a space, which a bearer token cannot have; give the token alone, without "Bearer"`)
			}
			owners[t.Value] = name
		}
		if b.references("agents", &t.Agents, "agent", agents) && len(t.Agents) == 0 {
			b.failAt("agents", "is empty, so the token could do nothing; leave it out to allow all agents")
		}
		b.references("desktops", &t.Desktops, "desktop", desktops)
		b.refuseEmpty("desktops", t.Desktops)
		b.count("max_sessions", &t.MaxSessions, 1, 1_000_000)
		b.count("max_desktops", &t.MaxDesktops, 1, 100_000)
		b.require("value")
		tokens = append(tokens, t)
	})
	return tokens
}
