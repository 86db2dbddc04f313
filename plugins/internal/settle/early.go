package settle

import (
	"context"
	"time"
)

const (
	// oneFrame outlasts the pause between two frames of an application that draws 60 a second.
	oneFrame = 20 * time.Millisecond
	// earlyLimit is how long a reaction may take to be told, and still end a wait early.
	earlyLimit = 150 * time.Millisecond
)

// An Account is what an application itself tells of its reaction, as its tree does.
type Account int

// The accounts.
const (
	Untold     Account = iota // it tells of none yet
	Told                      // it tells of one, which it did not tell in just this way the time before
	ToldAgain                 // it tells the same as the time before
	Unfinished                // it tells of one that only the screen can show the end of
)

// Early is a short way through Wait. It reports true once the application has dealt with its input and told
// its reaction, and that has stood for a frame: either no pixel has moved since, or only a few have, as when a
// button fades, and it tells the same again. After false, Wait goes on from where this left off.
func (w *Watch) Early(ctx context.Context, ask func() Account) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, earlyLimit)
	defer cancel()
	if !w.catchUp(limited) {
		return false, context.Cause(ctx)
	}
	w.begin()
	var toldAt time.Time // when the account that stands was asked for
	for limited.Err() == nil {
		askedAt := time.Now()
		seen, err := w.look(ctx)
		if err != nil || seen.large {
			return false, err
		}
		if !w.tracker.differs() { // a screenshot would show nothing yet, and the account would have to be asked for twice
			w.pause(limited, askedAt.Add(time.Since(askedAt)*2), time.Now().Add(frameInterval))
			continue
		}
		if toldAt.IsZero() || seen.some {
			switch ask() {
			case Unfinished:
				return false, nil
			case Untold:
				toldAt = time.Time{}
				w.pause(limited, time.Now().Add(time.Since(askedAt)/2), time.Now().Add(frameInterval))
				continue
			case Told:
				toldAt = askedAt
			case ToldAgain:
			}
		}
		if askedAt.Sub(toldAt) >= oneFrame {
			return w.isIdle(limited), nil
		}
		time.Sleep(time.Until(toldAt.Add(oneFrame)))
	}
	return false, context.Cause(ctx)
}

// isIdle reports whether the active application answers at once, and so is not building a dialog.
func (w *Watch) isIdle(ctx context.Context) bool {
	asked := time.Now()
	return w.catchUp(ctx) && time.Since(asked) <= busyAnswer
}
