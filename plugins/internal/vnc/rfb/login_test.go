package rfb

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

const password = "hunter2-and-more"

func logInTo(said []byte, loopback bool) (heard string, err error) {
	s := &script{said: bytes.NewReader(said)}
	l := &login{Settings: Settings{Address: "example.com:5900", Username: "agent", Password: password}, reader: newReader(s), conn: s, loopback: loopback}
	err = l.run()
	return s.heard.String(), err
}

func greeting(version string, rest ...any) []byte {
	return append([]byte("RFB "+version+"\n"), pack(rest...)...)
}

func reason(text string) []byte { return pack(uint32(len(text)), []byte(text)) }

// logins are what a server says, and what it then hears, or the error.
var logins = []struct {
	said        []byte
	heard, fail string
}{
	{said: greeting("003.003", uint32(1)), heard: "RFB 003.003\n"},
	{said: greeting("003.007", []byte{1, 1}), heard: "RFB 003.007\n\x01"},
	{said: greeting("003.889", []byte{2, 33, 1}, uint32(0)), heard: "RFB 003.008\n\x01"},
	{said: greeting("005.000", []byte{1, 1}, uint32(0)), heard: "RFB 003.008\n\x01"},
	{said: []byte("SSH-2.0-OpenSSH"), fail: "no VNC server"},
	{said: greeting("003.008", byte(0), reason("busy\x1b[2J\n")), fail: `away: "busy[2J"`},
	{said: greeting("003.008", []byte{1, 2}, [16]byte{}, uint32(1), reason("not "+password)), fail: `"not [password]"`},
	{said: greeting("003.008", []byte{1, 2}, [16]byte{}, uint32(1), uint32(1<<31)), fail: "refuses the username"},
	{said: greeting("003.008", []byte{1, 30}, uint16(2), uint16(65535)), fail: "a key of 65535 bytes"},
	{said: greeting("003.008", []byte{1, 30}, uint16(2), uint16(64), [128]byte{}), fail: "hides nothing"},
	{said: greeting("003.008", []byte{1, 30}, uint16(2), uint16(64), bytes.Repeat([]byte{0xfd}, 127)), fail: "EOF"},
	{said: greeting("003.008", []byte{1, 19, 0, 2, 0, 1}, uint32(256)), fail: "offers only type 256"}, // the password in the clear
	{said: greeting("003.008", []byte{2, 19, 2, 0, 2, 0, 1}, uint32(258)), fail: errNoSubtype.Error()},
	{said: greeting("003.008", []byte{1, 19, 0, 2, 0, 1}, uint32(262), byte(1), uint32(0)), fail: "EOF"}, // a result in place of TLS
}

func TestLoginsOfEachVersionAndTheirFailures(t *testing.T) {
	for _, c := range logins {
		heard, err := logInTo(c.said, true)
		if c.fail == "" && (err != nil || heard != c.heard) || c.fail != "" && (err == nil || !strings.Contains(err.Error(), c.fail)) {
			t.Errorf("%q: the server heard %q, and the error is %v", c.said, heard, err)
		}
	}
}

func TestNothingIsSentBeyondLoopbackWithoutTLS(t *testing.T) {
	for said, want := range map[string]string{
		string(greeting("003.003", uint32(2), [16]byte{})):                   "RFB 003.003\n",
		string(greeting("003.008", []byte{3, 1, 2, 30})):                     "RFB 003.008\n",
		string(greeting("003.008", []byte{2, 19, 2, 0, 2, 0, 1}, uint32(2))): "RFB 003.008\n\x13\x00\x02",
	} {
		if heard, err := logInTo([]byte(said), false); heard != want || !errors.Is(err, ErrLogin) || !strings.Contains(err.Error(), "plaintext = true") {
			t.Errorf("%q: the server heard %q, and the error is %v", said, heard, err)
		}
	}
}

func TestAltIsOptionOnAMac(t *testing.T) {
	s := new(script)
	c := newConn(s, nil)
	defer c.Close()
	c.apple = true
	if err := c.Send(Event{Key: 0xffe9, Down: true}); err != nil || !slices.Equal(s.heard.Bytes(), []byte{4, 1, 0, 0, 0, 0, 0xff, 0xe7}) {
		t.Errorf("the server heard %x: %v", s.heard.Bytes(), err)
	}
}

func FuzzLogin(f *testing.F) {
	for _, c := range logins {
		f.Add(c.said, true)
		f.Add(c.said, false)
	}
	f.Fuzz(func(t *testing.T, said []byte, loopback bool) {
		heard, err := logInTo(said, loopback)
		if strings.Contains(heard, password) || err == nil && !loopback {
			t.Errorf("without TLS, the server heard %q, and the error is %v", heard, err)
		}
	})
}
