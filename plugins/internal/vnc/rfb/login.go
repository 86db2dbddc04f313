package rfb

import (
	"crypto/des"
	"errors"
	"fmt"
	"math/bits"
	"net"
	"slices"
	"strings"
)

// Settings say how to reach a server and log in.
type Settings struct {
	Address            string
	Username, Password string
	// Certificates are the authorities to trust, or the server's own certificate, as PEM. They make TLS
	// a must. Without them the system's authorities are trusted.
	Certificates []byte
	// Plaintext allows a link without TLS beyond loopback.
	Plaintext bool
}

// ErrLogin is wrapped by the errors that another try with the same settings would meet again.
var ErrLogin = errors.New("cannot log in")

// errNoSubtype means that VeNCrypt was a dead end, and that the server has another way.
var errNoSubtype = errors.New("no usable kind of VeNCrypt")

// A security is a type of login, or a subtype of VeNCrypt: they share their numbers.
type security uint32

const (
	securityNone     security = 1
	securityPassword security = 2
	securityVeNCrypt security = 19
	securityApple    security = 30
	x509None         security = 260
	x509Password     security = 261
	x509Plain        security = 262
)

func (s security) String() string {
	switch s {
	case securityNone:
		return "None"
	case securityPassword:
		return "VncAuth (needs password)"
	case securityVeNCrypt:
		return "VeNCrypt"
	case securityApple:
		return "Apple (needs username and password)"
	case x509None:
		return "X509None"
	case x509Password:
		return "X509Vnc (needs password)"
	case x509Plain:
		return "X509Plain (needs username and password)"
	case 257, 258, 259:
		return "TLS without a certificate (not supported)"
	}
	return fmt.Sprintf("type %d (not supported)", uint32(s))
}

func (s security) encrypts() bool { return s == securityVeNCrypt || s >= x509None }

// A login is the start of a connection, up to the result of its security handshake.
type login struct {
	Settings
	*reader
	conn net.Conn // the TLS connection, once there is one

	loopback     bool
	skipVeNCrypt bool
	minor        int // of the version in use
	apple        bool
}

func (l *login) send(fields ...any) {
	if l.err == nil {
		_, l.err = l.conn.Write(pack(fields...))
	}
}

func (l *login) run() error {
	l.agreeOnVersion()
	offered, err := l.readOffer()
	if err != nil {
		return err
	}
	if l.skipVeNCrypt {
		offered = slices.DeleteFunc(offered, func(s security) bool { return s == securityVeNCrypt })
	}
	chosen, err := l.choose(offered, securityVeNCrypt, securityApple, securityPassword, securityNone)
	if err != nil {
		return err
	}
	if l.minor > 3 {
		l.send(byte(chosen))
	}
	if chosen == securityVeNCrypt {
		if chosen, err = l.veNCrypt(offered); err != nil {
			return err
		}
	} else if chosen == securityNone && l.minor < 8 {
		return l.err // no result follows
	}
	switch chosen {
	case securityPassword, x509Password:
		l.answerChallenge()
	case x509Plain:
		l.send(uint32(len(l.Username)), uint32(len(l.Password)), []byte(l.Username+l.Password))
	case securityApple:
		l.sendAppleCredentials()
	}
	return l.readResult()
}

func (l *login) agreeOnVersion() {
	greeting := string(l.bytes(12))
	var major, minor int
	if _, err := fmt.Sscanf(greeting, "RFB %03d.%03d\n", &major, &minor); l.err == nil && (err != nil || major < 3) {
		l.err = fmt.Errorf("this is no VNC server: it says %q", greeting)
	}
	l.apple = major == 3 && minor == 889
	switch {
	case major > 3 || minor >= 8:
		l.minor = 8
	case minor == 7:
		l.minor = 7
	default:
		l.minor = 3
	}
	l.send(fmt.Appendf(nil, "RFB 003.%03d\n", l.minor))
}

func (l *login) readOffer() (offered []security, err error) {
	if l.minor > 3 {
		for range l.u8() {
			offered = append(offered, security(l.u8()))
		}
	} else if only := l.u32(); only != 0 {
		offered = append(offered, security(only))
	}
	if len(offered) == 0 && l.err == nil {
		return nil, fmt.Errorf("the server turns the connection away%s", l.reason())
	}
	return offered, l.err
}

// reason reads the server's words on a failure, which may quote what it was sent.
func (l *login) reason() string {
	said := l.text()
	if l.Password != "" {
		said = strings.ReplaceAll(said, l.Password, "[password]")
	}
	if said == "" {
		return ""
	}
	return fmt.Sprintf(": %.200q", said)
}

// choose returns the first of the preferred types that is offered, and that the settings allow.
func (l *login) choose(offered []security, preferred ...security) (security, error) {
	mayBePlain := l.Certificates == nil && (l.loopback || l.Plaintext)
	usable := slices.DeleteFunc(preferred, func(s security) bool { return !slices.Contains(offered, s) || !l.hasCredentials(s) })
	for _, s := range usable {
		if s.encrypts() || mayBePlain {
			return s, nil
		}
	}
	switch {
	case len(usable) > 0 && l.Certificates != nil:
		return 0, fmt.Errorf("%w: ca_file is set, and the server offers no login with a certificate", ErrLogin)
	case len(usable) > 0:
		return 0, fmt.Errorf("%w: the screen and the keys would cross the network unencrypted; give the server a certificate, "+
			"reach it through a tunnel on loopback, or set plaintext = true", ErrLogin)
	}
	var names []string
	for _, s := range offered[:min(len(offered), 12)] {
		names = append(names, s.String())
	}
	return 0, fmt.Errorf("%w: the server offers only %s", ErrLogin, strings.Join(slices.Compact(names), ", "))
}

func (l *login) hasCredentials(s security) bool {
	switch s {
	case securityPassword, x509Password:
		return l.Password != ""
	case securityApple, x509Plain:
		return l.Password != "" && l.Username != ""
	}
	return true
}

// answerChallenge encrypts the server's challenge with DES. The key is the password's first 8 bytes, each mirrored.
func (l *login) answerChallenge() {
	key := make([]byte, des.BlockSize)
	for i := range min(len(key), len(l.Password)) {
		key[i] = bits.Reverse8(l.Password[i])
	}
	challenge := l.bytes(2 * des.BlockSize)
	cipher, err := des.NewCipher(key)
	if err != nil {
		l.err = err
		return
	}
	cipher.Encrypt(challenge, challenge)
	cipher.Encrypt(challenge[des.BlockSize:], challenge[des.BlockSize:])
	l.send(challenge)
}

func (l *login) readResult() error {
	if failed := l.u32() != 0; l.err != nil || !failed {
		return l.err
	}
	var reason string
	if l.minor == 8 {
		reason = l.reason()
	}
	return fmt.Errorf("%w: the server refuses the username or the password%s", ErrLogin, reason)
}
