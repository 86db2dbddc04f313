package gateway

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/time/rate"
)

// While several tokens are at work, each may keep the host busy for only a part of its time. The unit is the microsecond.
const (
	requestCost  = 300
	bytesPerUnit = 100
	shareOfACore = 125_000 // in a second
	allowance    = 500_000 // that a token may use at once
	// recently is how long a token counts as at work after a request.
	recently = 5 * time.Second
)

func newPace() *rate.Limiter {
	return rate.NewLimiter(rate.Limit(shareOfACore*runtime.GOMAXPROCS(0)), allowance)
}

// contended notes that a token is at work, and returns its limiter if another is too.
func (b *budget) contended(owner string) *rate.Limiter {
	own, now := b.shareOf(owner), time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	own.active = now
	for _, other := range b.shares {
		if other != own && now.Sub(other.active) < recently {
			return own.pace
		}
	}
	return nil
}

// awaitTurn holds a token back that has used more than its share. It fails only if ctx ends first.
func (b *budget) awaitTurn(ctx context.Context, owner string, cost int64) error {
	if pace := b.contended(owner); pace != nil {
		return pace.WaitN(ctx, int(min(cost, allowance)))
	}
	return nil
}

// charge counts work that has been done against the token's next requests.
func (b *budget) charge(owner string, cost int) {
	if pace := b.contended(owner); pace != nil {
		pace.ReserveN(time.Now(), min(cost, allowance))
	}
}
