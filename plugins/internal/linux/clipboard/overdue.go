package clipboard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	// pasteDuration is how long an application may go on asking for one paste.
	pasteDuration = time.Second
	// maxOverdue bounds the pastes that are remembered, and overdueLife how long.
	maxOverdue  = 16
	overdueLife = time.Hour
)

// overdue holds the pastes whose key a stalled application has yet to read. When it does, it
// must get the text that was meant, and not what the selection holds by then.
type overdue struct {
	mu     sync.Mutex
	pastes []*overduePaste
}

type overduePaste struct {
	offer   *Offer
	window  xproto.Window
	waited  time.Duration // from the start of the offer until it was given up
	resumed time.Time     // when the application first showed life; guarded by overdue.mu
	drawn   atomic.Bool   // its window, which answers no ping, has been drawn in since
}

// KeepFor serves the offer to w's application for a paste key that has already been sent, also after the offer is replaced.
func (o *Offer) KeepFor(w desk.Window) {
	list := &o.board.overdue
	p := &overduePaste{offer: o, window: xproto.Window(w.ID), waited: time.Since(o.made)}
	list.mu.Lock()
	list.pastes = append(list.pastes[max(0, len(list.pastes)+1-maxOverdue):], p)
	list.mu.Unlock()
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), overdueLife)
		defer cancel()
		if errors.Is(o.conn.Ping(ctx, w.ID), x11.ErrNoPing) {
			go p.watchDrawing(ctx)
			_ = o.conn.AwaitGone(ctx, w.ID) // either way the paste is over
		}
		time.Sleep(pasteDuration)
		list.mu.Lock()
		defer list.mu.Unlock()
		list.pastes = slices.DeleteFunc(list.pastes, func(other *overduePaste) bool { return other == p })
	}()
}

func (p *overduePaste) watchDrawing(ctx context.Context) {
	drawing := p.offer.conn.WatchDrawingIn(p.window)
	defer drawing.Close()
	for range 2 {
		select {
		case <-drawing.Drawn():
			drawing.Rearm()
		case <-ctx.Done():
			return
		}
	}
	p.drawn.Store(true)
}

// Supersede comes before a further paste into w. An application that has drawn and not asked for an
// earlier text never got that key, as when a dialog took it, and would now be given the wrong text.
func (b *Board) Supersede(w desk.Window) {
	b.overdue.mu.Lock()
	defer b.overdue.mu.Unlock()
	b.overdue.pastes = slices.DeleteFunc(b.overdue.pastes, func(p *overduePaste) bool {
		return p.drawn.Load() && p.offer.conn.SameClient(p.window, xproto.Window(w.ID))
	})
}

func (l *overdue) any() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pastes) > 0
}

// contentsFor returns what an overdue paste that r belongs to was to deliver.
func (l *overdue) contentsFor(r xproto.SelectionRequestEvent) (map[xproto.Atom]content, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.pastes {
		if p.offer.conn.SameClient(p.window, r.Requestor) && p.claims(r.Time) {
			return p.offer.contents, true
		}
	}
	return nil, false
}

// claims reports whether a request of the application is for this paste. Most carry the time of
// their key. Of those that carry none, the first ones are taken to be.
func (p *overduePaste) claims(keyTime xproto.Timestamp) bool {
	if keyTime != xproto.TimeCurrentTime {
		return time.Duration(keyTime-p.offer.since)*time.Millisecond < p.waited
	}
	if p.resumed.IsZero() {
		p.resumed = time.Now()
	}
	return time.Since(p.resumed) < pasteDuration
}
