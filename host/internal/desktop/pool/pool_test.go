package pool

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/internal/fakeclock"
)

// fake is a provider whose desktops remember what was done to them.
type fake struct{ open atomic.Int32 }

type fakeDesktop struct {
	desktop.Desktop
	provider *fake
	history  string
}

func (f *fake) Open(context.Context, func(string)) (desktop.Desktop, error) {
	f.open.Add(1)
	time.Sleep(100 * time.Millisecond)
	return &fakeDesktop{provider: f}, nil
}

func (d *fakeDesktop) Done() <-chan struct{} { return nil }

func (d *fakeDesktop) Close() error {
	time.Sleep(50 * time.Millisecond)
	d.provider.open.Add(-1)
	return nil
}

func marking(mark string, err error) Prepare {
	return func(_ context.Context, d desktop.Desktop) error {
		time.Sleep(200 * time.Millisecond)
		d.(*fakeDesktop).history += mark
		return err
	}
}

func TestEveryLeaseGetsItsOwnPreparationWithinTheLimit(t *testing.T) {
	errBroken := errors.New("broken")
	for seed := range uint64(60) {
		fakeclock.Test(t, func(t *testing.T) {
			random, provider := rand.New(rand.NewPCG(seed, 0)), new(fake)
			block := config.Desktop{Name: "d", Max: 1 + random.IntN(3), Warm: random.IntN(2), Reuse: random.IntN(3) == 0, Snapshot: []string{"", "block"}[random.IntN(2)]}
			set, _ := NewSet([]config.Desktop{block}, func(b config.Desktop) (Source, error) {
				if b.Snapshot == "" {
					return Source{Provider: provider}, nil
				}
				return Source{provider, marking(b.Snapshot, nil)}, nil
			}, hclog.NewNullLogger())
			p, _ := set.Get("")

			var callers sync.WaitGroup
			for range 12 {
				delay, kind := time.Duration(random.IntN(2000))*time.Millisecond, random.IntN(6)
				callers.Go(func() {
					time.Sleep(delay)
					prepare, want := []Prepare{nil, nil, marking("own", nil), marking("own", nil), marking("own", errBroken), nil}[kind], block.Snapshot
					if prepare != nil {
						want = "own"
					}
					l := p.Request("", prepare, func(error) {})
					defer l.Release()
					switch kind {
					case 3:
						time.Sleep(delay / 4) // and gives up, at any stage
						return
					case 5:
						p.Renew()
					}
					<-l.Ready() // the fake clock fails the test if this never comes
					if d, err := l.Desktop(); (kind == 4) != errors.Is(err, errBroken) || err == nil && d.(*fakeDesktop).history != want {
						t.Errorf("seed %d: a lease of kind %d got %+v, %v", seed, kind, d, err)
					}
					if open := provider.open.Load(); int(open) > block.Max {
						t.Errorf("seed %d: %d desktops exist", seed, open)
					}
					time.Sleep(300 * time.Millisecond)
				})
			}
			callers.Wait()
			time.Sleep(time.Minute)
			if stats := set.Stats(); stats.InUse != 0 || stats.Warm < block.Warm {
				t.Errorf("seed %d ends with %+v", seed, stats)
			}
			if set.Close(); provider.open.Load() != 0 {
				t.Errorf("seed %d leaves a desktop open", seed)
			}
		})
	}
}
