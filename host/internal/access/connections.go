package access

import (
	"container/list"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// Neither bound is above a quarter of the descriptors that the host may open.
	maxAnonymous = 1024 // connections that have shown no token
	maxPerToken  = 2048

	// anonymousGrace is how long a new connection is safe from being closed to make room.
	anonymousGrace = 250 * time.Millisecond
)

// boundedListener keeps connections from using up the host's descriptors and memory.
// At the bound, the oldest one without a token makes room for a new one.
type boundedListener struct {
	net.Listener
	maxAnonymous, maxPerToken int

	mu        sync.Mutex
	anonymous list.List // of *connection, oldest first
	owned     map[string]int
}

func bound(listener net.Listener, descriptors int) *boundedListener {
	return &boundedListener{
		Listener: listener, owned: map[string]int{},
		maxAnonymous: min(maxAnonymous, descriptors/4), maxPerToken: min(maxPerToken, descriptors/4),
	}
}

type connection struct {
	*net.TCPConn
	listener *boundedListener
	accepted time.Time

	// Guarded by the listener's lock. A closed connection has neither.
	anonymous *list.Element
	owner     string
}

func (l *boundedListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for oldest := l.inTheWay(); oldest != nil; oldest = l.inTheWay() {
		if time.Since(oldest.accepted) >= anonymousGrace {
			_ = oldest.Close()
		} else {
			time.Sleep(anonymousGrace / 50) // it may yet show a token
		}
	}
	c := &connection{TCPConn: accepted.(*net.TCPConn), listener: l, accepted: time.Now()}
	l.mu.Lock()
	defer l.mu.Unlock()
	c.anonymous = l.anonymous.PushBack(c)
	return c, nil
}

// inTheWay returns the oldest connection without a token if there is no room for another, or nil.
func (l *boundedListener) inTheWay() *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.anonymous.Len() < l.maxAnonymous {
		return nil
	}
	return l.anonymous.Front().Value.(*connection)
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	c.uncount()
	c.listener.mu.Unlock()
	return c.TCPConn.Close()
}

// uncount takes c off whichever count it is on. The caller holds the lock.
func (c *connection) uncount() {
	if c.anonymous != nil {
		c.listener.anonymous.Remove(c.anonymous)
	} else if c.owner != "" {
		c.listener.owned[c.owner]--
	}
	c.anonymous, c.owner = nil, ""
}

// assign counts c as owner's. Behind a proxy, one connection carries several tokens in turn.
func (c *connection) assign(owner string) error {
	l := c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if closed := c.anonymous == nil && c.owner == ""; closed || c.owner == owner {
		return nil
	}
	if l.owned[owner] >= l.maxPerToken {
		return fmt.Errorf("this token has %d open connections, which is the limit; close some", l.maxPerToken)
	}
	c.uncount()
	c.owner = owner
	l.owned[owner]++
	return nil
}

type connectionKey struct{}

// ConnContext is for the http.Server of a listener from Listen, so that Admit finds a request's connection.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn()
	}
	return context.WithValue(ctx, connectionKey{}, c)
}

// Assign counts the connection of the request whose context is given as owner's, so that it is not closed to make room.
func Assign(ctx context.Context, owner string) error {
	if c, ok := ctx.Value(connectionKey{}).(*connection); ok {
		return c.assign(owner)
	}
	return nil
}

// Admit is Assign for a request that is yet to be answered. If it reports false, it has answered.
func Admit(w http.ResponseWriter, r *http.Request, owner string) bool {
	err := Assign(r.Context(), owner)
	if err != nil {
		w.Header().Set("Connection", "close")
		http.Error(w, err.Error(), http.StatusTooManyRequests)
	}
	return err == nil
}
