package native

import (
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/sdk/wire"
)

// handshake is go-plugin's line CORE|VERSION|NETWORK|ADDRESS|PROTOCOL|CERTIFICATE.
type handshake struct {
	line             string
	network, address string
	hasCertificate   bool
	refusal          error
}

// cutHandshake takes a handshake off the end of a line, where it lands after a print with no line break.
func cutHandshake(line string, place process.Place) (before string, shake *handshake) {
	fields := strings.Split(line, "|")
	for i := 0; i+4 < len(fields); i++ {
		version, err := strconv.Atoi(fields[i+1])
		network, address := fields[i+2], fields[i+3]
		knownNetwork := network == "unix" || network == "tcp"
		if !strings.HasSuffix(fields[i], "1") || err != nil || !knownNetwork {
			continue
		}
		shake = &handshake{line: "1|" + strings.Join(fields[i+1:], "|"), network: network, address: address}
		shake.hasCertificate = i+5 < len(fields) && fields[i+5] != ""
		switch {
		case version > wire.Version:
			shake.refusal = fmt.Errorf("the plugin speaks wire version %d and this host speaks %d; upgrade the host", version, wire.Version)
		case version < wire.Version:
			shake.refusal = fmt.Errorf("the plugin speaks wire version %d and this host speaks %d; rebuild it with this host's sdk", version, wire.Version)
		case fields[i+4] != "grpc":
			shake.refusal = errors.New("the plugin does not speak gRPC; build it with the Deskhost sdk")
		case network == "tcp" && !mayUseTCP(place, address):
			shake.refusal = errors.New("the plugin must listen on a Unix socket in PLUGIN_UNIX_SOCKET_DIR")
		}
		return strings.TrimSuffix(strings.Join(fields[:i+1], "|"), "1"), shake
	}
	return line, nil
}

// mayUseTCP keeps a plugin from pointing the host at an address that the plugin could not reach itself.
func mayUseTCP(place process.Place, address string) bool {
	_, local := place.(process.Local)
	target, err := netip.ParseAddrPort(address)
	return runtime.GOOS == "windows" && local && err == nil && target.Addr().IsLoopback()
}
