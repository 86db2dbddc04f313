package router_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
)

// The world itself checks that there are never more desktops than max, that none serves two
// sessions, and that no desktop, instance or goroutine is left. This adds that no call is swept.
func TestRandomInterleavingsKeepTheInvariants(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			inWorld(t, func(c *config.Config) {
				c.Desktops[0].Max, c.Desktops[0].Warm, c.Desktops[0].Reuse = 1+random.IntN(3), random.IntN(2), random.IntN(3) == 0
				c.Desktops[0].AcquireTimeout, c.Execution.Timeout, c.Execution.Workers = 2*time.Second, 8*time.Second, 2
				c.Sessions.IdleTimeout, c.Sessions.SweepInterval, c.Sessions.ShutdownGrace = time.Second, 100*time.Millisecond, time.Second
				c.Plugins[1].Reset = random.IntN(2) == 0
			}, func(_ *testing.T, w *world) { interleave(w, random) })
		})
	}
}

func interleave(w *world, random *rand.Rand) {
	var steps sync.WaitGroup
	defer steps.Wait()
	// Round pauses make steps fall on the same instant as each other and as the timers.
	pause := func() time.Duration {
		return []time.Duration{0, 0, 10, 20, 100, 100, 1000, 3000, 10000}[random.IntN(9)] * time.Millisecond
	}
	ctx := w.t.Context()
	for range 120 {
		session, name := fmt.Sprint("s", random.IntN(5)), []string{"work", "work", "shared_work"}[random.IntN(3)]
		switch step := random.IntN(100); {
		case step < 55:
			j, patience := job{Takes: pause(), Stubborn: random.IntN(5) == 0, Crash: random.IntN(15) == 0}, 5*pause()
			steps.Go(func() {
				ctx, cancel := context.WithTimeout(ctx, patience)
				defer cancel()
				start := time.Now()
				// A notice about an earlier sweep comes at once; any later, the sweep hit this call.
				if text, _ := w.call(ctx, session, name, j).Split(); strings.Contains(text, "swept") && time.Since(start) > 0 {
					w.t.Errorf("a session was swept under a running call: %s", text)
				}
			})
		case step < 65:
			steps.Go(func() { w.call(ctx, session, "cleanup_session", nil) })
		case step < 72:
			w.set(func() {
				if n := len(w.desktops); n > 0 {
					w.desktops[max(0, n-1-random.IntN(3))].die(errors.New("crashed"))
				}
			})
		case step < 76:
			w.set(func() { w.openErr = []error{nil, nil, errors.New("no start")}[random.IntN(3)] })
		case step < 80:
			steps.Go(func() {
				_ = w.catalog.Restart(ctx, strings.Replace(strings.TrimSuffix(name, "_work"), "work", "gui", 1))
			})
		case step < 83:
			for _, s := range w.sessions.All() {
				s.Toolsets.Reset()
			}
		default:
			time.Sleep(pause())
		}
	}
	w.close()
}
