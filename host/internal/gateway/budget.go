package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// A request takes several times its size in memory while it runs, so these bound the host's.
const (
	smallRequest  = 8 << 10        // bytes; such a request never waits, so that a call can always be cancelled
	tokenRequests = 2 * maxMessage // bytes of the larger ones, of one token
	allRequests   = 3 * maxMessage
	// tokenReplies is how many bytes of replies a token's clients may leave unread, before further large ones are dropped.
	tokenReplies = 64 << 20

	roomTimeout = time.Minute
)

var errNoRoom = errors.New("the host holds as many large requests as it can, and none ended within a minute; nothing was run, so try again")

// budget bounds the bytes in flight over HTTP, for each token and in all.
type budget struct {
	requests *semaphore.Weighted

	mu     sync.Mutex
	shares map[string]*share
}

type share struct {
	requests *semaphore.Weighted
	pace     *rate.Limiter

	// Guarded by the budget's lock.
	unread int
	active time.Time
}

func newBudget() *budget {
	return &budget{requests: semaphore.NewWeighted(allRequests), shares: map[string]*share{}}
}

func (b *budget) shareOf(owner string) *share {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shares[owner] == nil {
		b.shares[owner] = &share{requests: semaphore.NewWeighted(tokenRequests), pace: newPace()}
	}
	return b.shares[owner]
}

// A grant is the room that one request has. The zero value has none.
type grant struct {
	from []*semaphore.Weighted
	size int64
}

// reserve waits for room. A token's own share comes first, so that its waiting requests hold up no other's.
func (b *budget) reserve(ctx context.Context, owner string, size int64) (grant, error) {
	ctx, cancel := context.WithTimeout(ctx, roomTimeout)
	defer cancel()
	if b.awaitTurn(ctx, owner, size/bytesPerUnit) != nil {
		return grant{}, errNoRoom
	}
	g := grant{size: size}
	for _, room := range []*semaphore.Weighted{b.shareOf(owner).requests, b.requests} {
		if room.Acquire(ctx, size) != nil {
			g.shrink(0)
			return grant{}, errNoRoom
		}
		g.from = append(g.from, room)
	}
	return g, nil
}

// shrink gives back all but size bytes.
func (g *grant) shrink(size int64) {
	for _, room := range g.from {
		room.Release(g.size - size)
	}
	g.size = size
}

// sending counts a reply as unread until done is called. It reports false if there is no room for it.
func (b *budget) sending(owner string, size int) (done func(), ok bool) {
	s := b.shareOf(owner)
	b.mu.Lock()
	defer b.mu.Unlock()
	if size > smallRequest && s.unread > tokenReplies {
		return func() {}, false
	}
	s.unread += size
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		s.unread -= size
	}, true
}
