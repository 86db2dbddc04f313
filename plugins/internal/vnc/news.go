package vnc

import (
	"context"
	"math"
	"sync"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

// A follower passes the relay's news on to the watches and the log of clicks. It starts when either is first wanted.
type follower struct {
	relay  *relay.Client
	clicks desk.ClickLog

	mu      sync.Mutex
	life    context.Context // of the latest run
	watches map[*watch]bool
}

// start returns a context that ends with the connection to the relay.
func (f *follower) start() context.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.life == nil || f.life.Err() != nil {
		life, end := context.WithCancelCause(context.Background())
		f.life = life
		go func() { end(f.follow(life)) }()
	}
	return f.life
}

func (f *follower) follow(ctx context.Context) error {
	seen := relay.News{ClickCount: math.MaxUint64} // earlier clicks are no news
	for {
		now, err := f.relay.News(ctx, seen)
		if err != nil {
			return err
		}
		for _, click := range now.Clicks {
			f.clicks.Add(click)
		}
		f.mu.Lock()
		for w := range f.watches {
			if now.Version != seen.Version {
				w.report()
			}
		}
		seen = relay.News{Version: now.Version, ClickCount: now.ClickCount, Watching: len(f.watches) > 0}
		f.mu.Unlock()
	}
}

// A watch is desk.Drawing.
type watch struct {
	follower *follower
	life     context.Context
	drawn    chan struct{}
}

func (f *follower) watch() *watch {
	w := &watch{follower: f, life: f.start(), drawn: make(chan struct{}, 1)}
	w.report()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watches[w] = true
	return w
}

func (w *watch) report() {
	select {
	case w.drawn <- struct{}{}:
	default:
	}
}

func (w *watch) Rearm() {
	select {
	case <-w.drawn:
	default:
	}
}

func (w *watch) Drawn() <-chan struct{} { return w.drawn }
func (w *watch) Done() <-chan struct{}  { return w.life.Done() }
func (w *watch) Err() error             { return context.Cause(w.life) }

func (w *watch) Close() {
	w.follower.mu.Lock()
	defer w.follower.mu.Unlock()
	delete(w.follower.watches, w)
}
