// Package until waits for what an application does not announce, by asking again.
package until

import (
	"context"
	"time"
)

// True asks done until it says true or fails, or the time is up. Toolkits send events for some
// changes only, so they are asked; less and less often, and never for more than half the time.
func True(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		start := time.Now()
		if ok, err := done(); ok || err != nil {
			return ok && err == nil, err
		}
		if start.After(deadline) {
			return false, nil
		}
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
