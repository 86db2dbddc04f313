//go:build !unix

package x11

import (
	"errors"
	"net"
	"os"
)

func canPassFiles(net.Conn) bool { return false }

func writeWithFile(net.Conn, []byte, *os.File) (int, error) { return 0, errors.ErrUnsupported }
