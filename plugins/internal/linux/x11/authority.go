package x11

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jezek/xgb"
)

const (
	cookieScheme = "MIT-MAGIC-COOKIE-1"
	familyLocal  = 256
	familyWild   = 65535
)

func authorityFile() string {
	if path := os.Getenv("XAUTHORITY"); path != "" {
		return path
	}
	return filepath.Join(os.Getenv("HOME"), ".Xauthority")
}

// findCookie picks the cookie for a out of an Xauthority file. Without one the
// server may still admit us by user id, so finding none is not an error.
func findCookie(file []byte, a address) []byte {
	host := a.host
	if host == "" || host == "localhost" {
		host, _ = os.Hostname()
	}
	var otherHost []byte
	for len(file) >= 2 {
		family := binary.BigEndian.Uint16(file)
		file = file[2:]
		var fields [4][]byte // address, display number, scheme, cookie
		for i := range fields {
			if len(file) < 2 {
				return otherHost
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			if len(file) < end {
				return otherHost
			}
			fields[i], file = file[2:end], file[end:]
		}
		if number := string(fields[1]); string(fields[2]) != cookieScheme || number != "" && number != strconv.Itoa(a.number) {
			continue
		}
		if family == familyWild || family == familyLocal && string(fields[0]) == host {
			return fields[3]
		}
		// The host's name differs in a container, and after a rename.
		if otherHost == nil && (family == familyLocal) == (a.host == "") {
			otherHost = fields[3]
		}
	}
	return otherHost
}

// greeting is the first message of the protocol: little-endian, version 11.0.
func greeting(cookie []byte) []byte {
	scheme := cookieScheme
	if len(cookie) == 0 {
		scheme = ""
	}
	msg := make([]byte, 12+xgb.Pad(len(scheme))+xgb.Pad(len(cookie)))
	msg[0] = 'l'
	xgb.Put16(msg[2:], 11)
	xgb.Put16(msg[6:], uint16(len(scheme)))
	xgb.Put16(msg[8:], uint16(len(cookie)))
	copy(msg[12:], scheme)
	copy(msg[12+xgb.Pad(len(scheme)):], cookie)
	return msg
}
