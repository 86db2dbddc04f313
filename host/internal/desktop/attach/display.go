//go:build unix

package attach

import (
	"bytes"
	"os"
	"strings"
)

// probe returns a check of whether an X server may be at display. It looks for the socket and
// does not connect, because a server without -noreset starts over when its only client leaves.
func probe(display string) (running func() bool) {
	host, rest, found := strings.Cut(display, ":")
	if !found || host != "" && host != "unix" {
		return func() bool { return found } // over TCP, as with ssh -X, only the plugins can tell
	}
	number, _, _ := strings.Cut(rest, ".")
	socket := "/tmp/.X11-unix/X" + number
	listed := func() bool {
		// The table is read in pieces and skips a line when it changes between two, so one miss proves nothing.
		for range 3 {
			if table, _ := os.ReadFile("/proc/net/unix"); bytes.Contains(table, []byte(socket+"\n")) {
				return true
			}
		}
		return false
	}
	if listed() {
		return listed
	}
	// The server is in another network namespace, as when the host runs in a container.
	// Its file is weaker evidence, since it stays when the server is killed.
	return func() bool {
		_, err := os.Stat(socket)
		return err == nil
	}
}
