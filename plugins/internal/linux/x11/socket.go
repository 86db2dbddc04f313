package x11

import (
	"bufio"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// socket sits under xgb and supplies what xgb lacks on a connection that it
// did not dial: the right cookie, descriptor passing, word of each write
// for the watchdog, and one write for many requests.
type socket struct {
	net.Conn
	in       *bufio.Reader // xgb reads 32 bytes at a time
	greeting []byte        // sent in place of xgb's own first write
	file     atomic.Pointer[os.File]
	writes   atomic.Uint64
	wrote    chan struct{}

	mu       sync.Mutex // keeps writes in order, and guards the rest
	batching bool
	batched  []byte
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
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batched = append(s.batched, p...)
	if s.batching && s.file.Load() == nil {
		return len(p), nil
	}
	return len(p), s.flush()
}

func (s *socket) flush() (err error) {
	out := s.batched
	if s.batched = out[:0]; len(out) == 0 {
		return nil
	}
	if f := s.file.Swap(nil); f != nil {
		_, err = writeWithFile(s.Conn, out, f)
	} else {
		_, err = s.Conn.Write(out)
	}
	return err
}

// batch sends the requests that ask makes in one write, which wakes the server once. If ask or xgb
// waits for a reply meanwhile, the batch ends by itself.
func (s *socket) batch(ask func()) {
	set := func(batching bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.batching = batching
		if s.flush() != nil {
			s.Close() // which fails the requests
		}
	}
	set(true)
	overdue := time.AfterFunc(time.Millisecond, func() { set(false) })
	ask()
	overdue.Stop()
	set(false)
}
