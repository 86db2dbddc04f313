// Package settle waits until the screen has finished reacting to an action, in
// spite of carets, spinners and videos, and says whether it changed.
package settle

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// The defaults of Options.
const (
	FirstChange = 250 * time.Millisecond
	Quiet       = 70 * time.Millisecond
	Deadline    = 3 * time.Second
)

const (
	// frameInterval is the least time between two looks at the screen.
	frameInterval = 12 * time.Millisecond
	// An application that takes longer than busyAnswer to answer a ping was at
	// work, and has yet to paint the outcome. On a loaded machine every answer
	// is slow, hence the limit on how often that prolongs a wait.
	busyAnswer    = 15 * time.Millisecond
	maxBusyRounds = 3
)

// Options tunes a wait. A zero field has the default of the same name.
type Options struct {
	FirstChange time.Duration // how long a reaction may take to begin
	Quiet       time.Duration // how long the screen must be still after it
	Deadline    time.Duration // when to give up
	Least       time.Duration // how long to watch in any case; no default
}

// Result says what the screen did between Arm and the end of a wait.
type Result struct {
	// Changed means that the screen looks different, in more than a blinking
	// caret or a small animation that is still running.
	Changed bool
	Area    image.Rectangle // roughly where, in screen pixels
	// Animating means that something was still moving, and was not waited for.
	Animating bool
	// Settled is false if the deadline came first.
	Settled bool
	// Busy means that the active application had not answered by then.
	Busy bool
}

// Watch compares the screen with how it was at Arm. It is for one goroutine.
type Watch struct {
	screen  desk.Screen
	windows desk.Windows
	drawing desk.Drawing
	tracker tracker

	waiting           bool // the clocks below are running
	start, stillSince time.Time
}

// Arm notes how the screen looks now. Call it before the action, and Close after.
func Arm(ctx context.Context, b *desk.Backend) (*Watch, error) {
	drawing, err := b.Screen.WatchDrawing()
	if err != nil {
		return nil, err
	}
	w := &Watch{screen: b.Screen, windows: b.Windows, drawing: drawing}
	if _, err := w.look(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close ends the watch.
func (w *Watch) Close() { w.drawing.Close() }

// Still waits for the screen to be still, where no action is known to have come before.
func Still(ctx context.Context, b *desk.Backend) (Result, error) {
	w, err := Arm(ctx, b)
	if err != nil {
		return Result{}, err
	}
	defer w.Close()
	// Not knowing what began the movement, it allows for longer pauses in it.
	return w.Wait(ctx, Options{FirstChange: 2 * Quiet, Quiet: 2 * Quiet})
}

// Wait returns when the active application has dealt with its input and the
// screen has been quiet, or at the deadline, which is not an error. It may be
// called again; its result always compares with the screen at Arm.
func (w *Watch) Wait(ctx context.Context, o Options) (Result, error) {
	firstChange, quiet := cmp.Or(o.FirstChange, FirstChange), cmp.Or(o.Quiet, Quiet)
	limited, cancel := context.WithTimeout(ctx, cmp.Or(o.Deadline, Deadline))
	defer cancel()

	answered := w.catchUp(limited)
	w.begin()
	defer func() { w.waiting = false }()
	confirmed, busyRounds := false, 0
	for {
		// Stillness is proven only up to the moment before a look.
		lookedAt := time.Now()
		seen, err := w.look(ctx)
		if err != nil {
			return Result{}, err
		}
		confirmed = confirmed && !seen.fresh
		due, least := w.stillSince.Add(quiet), o.Least
		if !w.tracker.reacted() {
			least = max(least, firstChange)
		}
		if last := w.start.Add(least); last.After(due) {
			due = last
		}
		still := !lookedAt.Before(due)
		switch {
		case still && confirmed, limited.Err() != nil:
			r := w.tracker.result(lookedAt.Add(-quiet))
			r.Settled, r.Busy = still && confirmed, !answered
			return r, context.Cause(ctx)
		case still:
			// A still screen may hide an application that is building a dialog.
			asked := time.Now()
			confirmed = w.catchUp(limited)
			took := time.Since(asked)
			answered = confirmed || took < quiet // the deadline may have left it no time
			if took > busyAnswer && busyRounds < maxBusyRounds {
				w.stillSince, confirmed = time.Now(), false
				busyRounds++
			}
		default:
			w.pause(limited, lookedAt.Add(frameInterval), due)
		}
	}
}

// Elapsed is the time since the last wait began.
func (w *Watch) Elapsed() time.Duration { return time.Since(w.start) }

// begin starts the clocks, unless Early has. They start when the application has read its input,
// however long a loaded machine keeps it from that.
func (w *Watch) begin() {
	if !w.waiting {
		w.waiting, w.start = true, time.Now()
		w.stillSince = w.start
		w.tracker.begin(w.start)
	}
}

// catchUp reports whether the active application, and then the window manager,
// got through their queues before ctx ended. A window that cannot be pinged or
// has closed is no obstacle, and a lost connection shows at the next look.
func (w *Watch) catchUp(ctx context.Context) bool {
	deadline, _ := ctx.Deadline()
	if active, ok, _ := w.windows.Active(); ok {
		_ = w.windows.Ping(ctx, active, time.Until(deadline)+time.Second) // ctx ends first
	}
	_ = w.windows.Sync(ctx)
	return ctx.Err() == nil
}

// pause returns at latest, or from earliest on if something has been drawn.
func (w *Watch) pause(ctx context.Context, earliest, latest time.Time) {
	end := time.NewTimer(time.Until(latest))
	defer end.Stop()
	select {
	case <-time.After(time.Until(earliest)):
	case <-end.C:
		return
	}
	select {
	case <-w.drawing.Drawn():
	case <-end.C:
	case <-ctx.Done():
	}
}

// look reads the screen, and says how it has moved since the look before.
func (w *Watch) look(ctx context.Context) (seen movement, err error) {
	view, err := w.screen.View()
	if err != nil {
		return seen, err
	}
	w.drawing.Rearm()
	err = w.screen.Grab(ctx, image.Rectangle{Max: view.Screen}, func(f pixels.Frame) error {
		seen = w.tracker.see(f, time.Now())
		return nil
	})
	if errors.Is(err, desk.ErrResized) && w.tracker.first != nil {
		seen, err = movement{true, true, true}, nil
	}
	if seen.fresh {
		w.stillSince = time.Now()
	}
	return seen, err
}
