package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/router"
)

const (
	// sessionTTL is long because the router's sweeper frees the desktop much sooner, and because
	// many clients do not recover when their transport session is gone.
	sessionTTL = 24 * time.Hour
	// maxSessions bounds the transport sessions of one token.
	maxSessions = 10_000
)

var (
	errSessionEnded = errors.New("the client closed its transport session")
	errClosing      = errors.New("the host is shutting down")
	errTooMany      = errors.New("this token has too many open connections; close some")
)

// session is a transport session: what Mcp-Session-Id names in the revisions before 2026-07-28.
type session struct {
	client
	owner, id string
	// implicit is the router's session for calls that name none. It is not derived from id,
	// because the token's other clients can list it.
	implicit string
	changed  changes
	end      context.CancelCauseFunc
	holders  sync.WaitGroup

	// The table's lock guards the rest.
	held      int // running requests and open streams
	idleSince time.Time
	expiry    *time.Timer
	endStream context.CancelFunc // of the latest GET
}

// sessionTable owns the transport sessions. Whoever removes one from it must release it.
type sessionTable struct {
	router Router

	mu     sync.Mutex
	owners map[string]map[string]*session // by owner first: no token can name another's
	closed bool
}

func newSessionTable(r Router) *sessionTable {
	return &sessionTable{router: r, owners: map[string]map[string]*session{}}
}

// open makes a session. At the limit, it replaces the owner's longest idle one.
func (t *sessionTable) open(owner string) (*session, error) {
	s := &session{owner: owner, id: rand.Text(), implicit: "mcp-" + strings.ToLower(rand.Text()[:12])}
	s.connected, s.end = context.WithCancelCause(context.Background())
	s.changed = watch(t.router)
	evicted, err := t.insert(s)
	if err != nil {
		s.changed.stop()
		return nil, err
	}
	if evicted != nil {
		t.release(evicted)
	}
	return s, nil
}

func (t *sessionTable) insert(s *session) (evicted *session, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errClosing
	}
	owned := t.owners[s.owner]
	if owned == nil {
		owned = map[string]*session{}
		t.owners[s.owner] = owned
	}
	if len(owned) >= maxSessions {
		for _, other := range owned {
			if other.held == 0 && (evicted == nil || other.idleSince.Before(evicted.idleSince)) {
				evicted = other
			}
		}
		if evicted == nil {
			return nil, errTooMany
		}
		delete(owned, evicted.id)
	}
	owned[s.id] = s
	s.idleSince = time.Now()
	s.expiry = time.AfterFunc(sessionTTL, func() { t.expire(s) })
	return evicted, nil
}

// hold returns the session, or nil, and keeps it from expiring until drop.
func (t *sessionTable) hold(owner, id string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.owners[owner][id]
	if s != nil {
		s.held++
		s.holders.Add(1)
	}
	return s
}

func (t *sessionTable) drop(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.held--
	s.idleSince = time.Now()
	s.holders.Done()
}

// replaceStream ends the session's earlier stream. A client opens a second one when it has
// lost the first, which would otherwise swallow notifications until the host noticed too.
func (t *sessionTable) replaceStream(s *session, end context.CancelFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.endStream != nil {
		s.endStream()
	}
	s.endStream = end
}

func (t *sessionTable) expire(s *session) {
	t.mu.Lock()
	left := sessionTTL
	if s.held == 0 {
		left -= time.Since(s.idleSince)
	}
	present := !t.closed && t.owners[s.owner][s.id] == s
	if present && left > 0 {
		s.expiry.Reset(left)
	} else if present {
		delete(t.owners[s.owner], s.id)
	}
	t.mu.Unlock()
	if present && left <= 0 {
		t.release(s)
	}
}

// remove ends a session, and reports whether there was one.
func (t *sessionTable) remove(owner, id string) bool {
	t.mu.Lock()
	s := t.owners[owner][id]
	delete(t.owners[owner], id)
	t.mu.Unlock()
	if s != nil {
		t.release(s)
	}
	return s != nil
}

// release waits for the session's calls, or one on its way to the router would make the
// implicit session anew after its end.
func (t *sessionTable) release(s *session) {
	s.expiry.Stop()
	s.changed.stop()
	s.end(errSessionEnded)
	s.holders.Wait()
	s.tasks.Wait()
	t.router.Release(router.Caller{Owner: s.owner, Session: s.implicit, Implicit: true})
}

// close admits no more sessions and stops the timers. The sessions stay, so that their calls
// can still be cancelled; the router's own shutdown releases what they hold.
func (t *sessionTable) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	for _, owned := range t.owners {
		for _, s := range owned {
			s.expiry.Stop()
		}
	}
}
