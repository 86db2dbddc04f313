package rfb

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/deskhost/deskhost/internal/fakeclock"
)

// A pixelServer shares two pixels. It answers requests for an update, and nothing else is sent to it.
type pixelServer struct {
	conn    net.Conn
	letter  atomic.Int32
	waiting atomic.Bool // an incremental request is outstanding
	silent  atomic.Bool
	out     chan []byte
}

func connectToPixels(t *testing.T) (*Conn, *pixelServer) {
	near, far := net.Pipe()
	s, c := &pixelServer{conn: far, out: make(chan []byte, 100)}, newConn(near, new(Picture))
	s.letter.Store('a')
	t.Cleanup(c.Close)
	go c.run(near)
	go s.read()
	go func() {
		for {
			select {
			case message := <-s.out:
				_, _ = far.Write(message)
			case <-c.Done():
				return
			}
		}
	}()
	if err := c.awaitScreen(t.Context()); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
	return c, s
}

func (s *pixelServer) read() {
	_, _ = io.CopyN(io.Discard, s.conn, 1)
	s.out <- serverInit(2, 1)
	_, _ = io.CopyN(io.Discard, s.conn, int64(20+4+4*len(encodings)))
	for request := make([]byte, 10); ; {
		if _, err := io.ReadFull(s.conn, request); err != nil {
			return
		}
		if s.waiting.Store(true); request[1] == 0 {
			s.answer()
		}
	}
}

func (s *pixelServer) answer() {
	if !s.silent.Load() && s.waiting.Swap(false) {
		s.out <- update(area(0, 0, 2, 1, encodingRaw, raw(string(s.letter.Load())+"-")))
	}
}

func (s *pixelServer) draw(letter rune) {
	s.letter.Store(letter)
	s.answer()
	synctest.Wait()
}

func TestUpdatesStopWhileNobodyLooksAndTheNextLookIsCurrent(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		c, s := connectToPixels(t)
		s.draw('b')
		time.Sleep(interestTime + time.Second)
		s.draw('c')
		s.draw('d')
		if got := drawing(c.picture); got != "c." {
			t.Errorf("with nobody looking, the picture is %q", got)
		}
		if err := c.Refresh(t.Context()); err != nil || drawing(c.picture) != "d." {
			t.Errorf("at the next look it is %q: %v", drawing(c.picture), err)
		}
		synctest.Wait()
		if s.draw('e'); drawing(c.picture) != "e." {
			t.Errorf("after that it is %q", drawing(c.picture))
		}
	})
}

func TestASilentServerDoesNotPassForAStillScreen(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		c, s := connectToPixels(t)
		s.silent.Store(true)
		time.Sleep(trustTime)
		if err := c.Refresh(t.Context()); err == nil || !strings.Contains(err.Error(), "has not answered for 15s") || c.Err() == nil {
			t.Errorf("got %v", err)
		}
	})
}
