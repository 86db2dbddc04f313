// Package until waits for what an application does not announce, by asking again.
package until

import (
	"context"
	"time"
)

// True asks done until it says true or fails, or the time is up. Toolkits send events for some
// changes only, so they are asked; less and less often, and never for more than half the time.
func True(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	began := time.Now()
	deadline := began.Add(limit)
	for {
		start := time.Now()
		if ok, err := done(); ok || err != nil {
			return ok && err == nil, err
		}
		if start.After(deadline) {
			return false, nil
		}
		pause := min(time.Millisecond+time.Since(began)/8, 100*time.Millisecond) // so a wait is too long by an eighth at most
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(min(max(pause, time.Since(start)), time.Until(deadline))):
		}
	}
}

// Sleep waits for a time in which something may yet happen, and that no question can shorten.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
