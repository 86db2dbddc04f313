package rfb

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
)

// veNCrypt agrees on a subtype, and starts TLS if that has it. outer is what the server offered beside VeNCrypt.
func (l *login) veNCrypt(outer []security) (security, error) {
	if version := l.u16(); version < 2 {
		l.fail("VeNCrypt 0.%d", version)
	}
	l.send(uint16(2))
	if l.u8() != 0 {
		l.fail("it refuses VeNCrypt 0.2")
	}
	var offered []security
	for range l.u8() {
		offered = append(offered, security(l.u32()))
	}
	if l.err != nil {
		return 0, l.err
	}
	chosen, err := l.choose(offered, x509Plain, x509Password, x509None, securityPassword, securityNone)
	if err != nil {
		if _, err := l.choose(outer, securityApple, securityPassword, securityNone); err == nil {
			return 0, errNoSubtype
		}
		return 0, err
	}
	l.send(uint32(chosen))
	if !chosen.encrypts() {
		return chosen, l.err
	}
	if l.u8() != 1 {
		l.fail("it cannot start TLS")
	}
	if l.err != nil {
		return 0, l.err
	}
	return chosen, l.startTLS()
}

func (l *login) startTLS() error {
	host, _, _ := net.SplitHostPort(l.Address)
	trusted, err := parseCertificates(l.Certificates)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLogin, err)
	}
	secure := tls.Client(l.conn, &tls.Config{
		ServerName: host,
		// The usual check is replaced by one that also knows a server's own certificate.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return verify(state.PeerCertificates, host, trusted) },
	})
	// A new reader, so that nothing which came before the handshake passes for encrypted.
	l.conn, l.reader = secure, newReader(secure)
	return secure.Handshake()
}

func parseCertificates(text []byte) (all []*x509.Certificate, err error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			all = append(all, certificate)
		}
	}
	if text != nil && all == nil {
		return nil, errors.New("ca_file holds no certificate in PEM form")
	}
	return all, nil
}

// verify accepts a certificate that is itself among the trusted ones, whatever name it has, since servers make
// their own with any. Another must be for the host, and signed by a trusted one, or else by the system's.
func verify(chain []*x509.Certificate, host string, trusted []*x509.Certificate) error {
	if slices.ContainsFunc(trusted, chain[0].Equal) {
		return nil
	}
	options := x509.VerifyOptions{DNSName: host, Intermediates: poolOf(chain[1:])}
	if trusted != nil {
		options.Roots = poolOf(trusted)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return fmt.Errorf("%w: the server's certificate is not trusted (%.300q); set ca_file to a copy of it, or to its authority's", ErrLogin, err.Error())
	}
	return nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, c := range certificates {
		pool.AddCert(c)
	}
	return pool
}
