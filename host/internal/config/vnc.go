package config

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

// VNC describes the servers of a block, each of which is one desktop.
type VNC struct {
	Addresses          []string // HOST:PORT, in lower case
	Username, Password string
	CAFile             string
	Plaintext          bool
	Typing             string // auto or keys
	RejoinTimeout      time.Duration
}

// vncSettings are those that only this provider takes.
var vncSettings = []string{"addresses", "username", "password", "ca_file", "plaintext", "typing", "rejoin_timeout"}

func readVNC(b *block, d *Desktop) {
	v := &d.VNC
	var addresses []string
	if b.list("addresses", &addresses) && len(addresses) == 0 {
		b.failAt("addresses", `is empty; give one such as "mac1.example.com:5900"`)
	}
	for _, address := range addresses {
		host, port, err := net.SplitHostPort(strings.ToLower(address))
		number, portErr := strconv.ParseUint(port, 10, 16)
		if err != nil || portErr != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@ ") {
			// It is not quoted, since it may be a URL with a password.
			b.failAt("addresses", `must each be a host and a port, such as "mac1.example.com:5900"`)
			continue
		}
		address = net.JoinHostPort(host, strconv.FormatUint(number, 10))
		if slices.Contains(v.Addresses, address) {
			b.failAt("addresses", "has %s twice; two sessions would share its screen", b.quote("addresses", address))
		}
		v.Addresses = append(v.Addresses, address)
	}
	b.optional("username", &v.Username)
	b.optional("password", &v.Password)
	b.location("ca_file", &v.CAFile)
	b.flag("plaintext", &v.Plaintext)
	b.choice("typing", &v.Typing, "auto", "keys")
	b.duration("rejoin_timeout", &v.RejoinTimeout)
	if d.Provider != "vnc" {
		return
	}
	b.require("addresses")
	d.Max = max(1, len(addresses))
	if v.Username != "" && b.lacks("password") {
		b.failAt("username", "needs a password")
	}
	if v.CAFile != "" && v.Plaintext {
		b.failAt("plaintext", "= true contradicts ca_file, which requires TLS; remove one of them")
	}
}

// sharesScreen reports whether two blocks name the same VNC server.
func (d Desktop) sharesScreen(other Desktop) bool {
	return slices.ContainsFunc(d.VNC.Addresses, func(address string) bool { return slices.Contains(other.VNC.Addresses, address) })
}

// HowToGrow says which setting would give the block another desktop.
func (d Desktop) HowToGrow() string {
	if len(d.VNC.Addresses) == d.Max {
		return "add to desktop.addresses"
	}
	return "raise desktop.max"
}
