package x11

import (
	"bufio"
	"net"
	"os"
	"sync/atomic"
)

// socket sits under xgb and supplies what xgb lacks on a connection that it
// did not dial: the right cookie, descriptor passing, and word of each write
// for the watchdog.
type socket struct {
	net.Conn
	in       *bufio.Reader // xgb reads 32 bytes at a time
	greeting []byte        // sent in place of xgb's own first write
	file     atomic.Pointer[os.File]
	writes   atomic.Uint64
	wrote    chan struct{}
}

func newSocket(conn net.Conn, cookie []byte) *socket {
	return &socket{Conn: conn, in: bufio.NewReader(conn), greeting: greeting(cookie), wrote: make(chan struct{}, 1)}
}

func (s *socket) Read(p []byte) (int, error) { return s.in.Read(p) }

func (s *socket) Write(p []byte) (int, error) {
	if msg := s.greeting; msg != nil {
		s.greeting = nil
		_, err := s.Conn.Write(msg)
		return len(p), err
	}
	s.writes.Add(1)
	select {
	case s.wrote <- struct{}{}:
	default:
	}
	if f := s.file.Swap(nil); f != nil {
		return writeWithFile(s.Conn, p, f)
	}
	return s.Conn.Write(p)
}
