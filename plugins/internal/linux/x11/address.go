package x11

import (
	"errors"
	"fmt"
	"net"
	"runtime"
	"strconv"
	"strings"
)

// address is a parsed display name, [host]:number[.screen].
type address struct {
	host           string // empty for the local socket
	number, screen int
}

func parseAddress(display string) (address, error) {
	if display == "" {
		return address{}, errors.New("there is no display: DISPLAY is not set; give the plugin scope = \"desktop\", or start the host inside an X session")
	}
	bad := fmt.Errorf("DISPLAY is %q, which is not of the form [host]:number[.screen]", display)
	colon := strings.LastIndex(display, ":")
	if colon < 0 {
		return address{}, bad
	}
	a := address{host: strings.Trim(display[:colon], "[]")}
	if a.host == "unix" || a.host == "unix/" {
		a.host = ""
	}
	number, screen, hasScreen := strings.Cut(display[colon+1:], ".")
	var err error
	if a.number, err = strconv.Atoi(number); err != nil || a.number < 0 {
		return address{}, bad
	}
	if hasScreen {
		if a.screen, err = strconv.Atoi(screen); err != nil || a.screen < 0 {
			return address{}, bad
		}
	}
	return a, nil
}

func (a address) dial() (net.Conn, error) {
	if a.host != "" {
		return net.DialTimeout("tcp", net.JoinHostPort(a.host, strconv.Itoa(6000+a.number)), replyDeadline)
	}
	path := "/tmp/.X11-unix/X" + strconv.Itoa(a.number)
	conn, err := net.DialTimeout("unix", path, replyDeadline)
	if err != nil && runtime.GOOS == "linux" {
		// A service with a private /tmp sees only the server's abstract socket.
		if abstract, err := net.DialTimeout("unix", "@"+path, replyDeadline); err == nil {
			return abstract, nil
		}
	}
	return conn, err
}
