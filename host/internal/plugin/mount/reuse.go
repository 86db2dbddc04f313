package mount

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

// A server that restarts closes the connections that are kept for reuse. net/http learns of that a
// moment later, and a call written meanwhile fails with its outcome unknown, although it never ran.

var errPeerClosed = errors.New("the server has closed this connection")

// checkedConn writes nothing once its peer has closed it.
type checkedConn struct {
	net.Conn
	writes atomic.Int64
}

func (c *checkedConn) Write(b []byte) (int, error) {
	if closedByPeer(c.Conn) {
		return 0, errPeerClosed
	}
	c.writes.Add(1)
	return c.Conn.Write(b)
}

func newNetwork() *http.Transport {
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = 32
	dial := network.DialContext
	network.DialContext = func(ctx context.Context, kind, address string) (net.Conn, error) {
		conn, err := dial(ctx, kind, address)
		if err != nil {
			return nil, err
		}
		return &checkedConn{Conn: conn}, nil
	}
	return network
}

// deliver sends a request, and moves on from a reused connection that took no byte of it.
func deliver(network *http.Transport, req *http.Request) (*http.Response, error) {
	for {
		var reused *checkedConn
		var before int64
		// Only a connection without TLS is seen here, and for that this runs on the caller's goroutine.
		trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
			if conn, plain := got.Conn.(*checkedConn); plain {
				if reused, before = nil, conn.writes.Load(); got.Reused {
					reused = conn
				}
			}
		}}
		resp, err := network.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
		unsent := err != nil && reused != nil && reused.writes.Load() == before
		canResend := req.GetBody != nil && req.Context().Err() == nil
		if !unsent || !canResend {
			return resp, err
		}
		req = req.Clone(req.Context())
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
}
