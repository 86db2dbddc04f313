//go:build unix

package x11

import (
	"net"
	"os"
	"syscall"
)

func canPassFiles(conn net.Conn) bool {
	_, ok := conn.(*net.UnixConn)
	return ok
}

func writeWithFile(conn net.Conn, p []byte, f *os.File) (int, error) {
	n, _, err := conn.(*net.UnixConn).WriteMsgUnix(p, syscall.UnixRights(int(f.Fd())), nil)
	if err != nil || n == len(p) {
		return n, err
	}
	rest, err := conn.Write(p[n:])
	return n + rest, err
}
