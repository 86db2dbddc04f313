package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/sdk"
)

// Launch starts a program, waits until its window takes input, and gives that the keyboard. It adds
// what followed to the sentence that describe makes. It sends no input while it waits, so it does
// not hold the input lock, and other calls go on.
func (a *Actor) Launch(ctx context.Context, observe Observe, argv []string, timeout time.Duration,
	describe func(desk.Launched) (string, error),
) (sdk.Result, error) {
	if a.Launcher == nil {
		return sdk.Result{}, fmt.Errorf("starting programs is %w on this desktop", desk.ErrUnsupported)
	}
	w, err := a.startWatch(ctx, observe)
	if err != nil {
		return sdk.Result{}, err
	}
	defer w.close()
	deadline := time.Now().Add(timeout)
	older, err := a.Windows.List()
	if err != nil {
		return sdk.Result{}, err
	}
	l, err := a.Launcher.Launch(ctx, argv, timeout)
	if err != nil {
		return sdk.Result{}, err
	}
	if l.Window != nil {
		window, err := a.welcomeAfterSplash(ctx, *l.Window, older, time.Until(deadline))
		if err != nil {
			return sdk.Result{}, fmt.Errorf("%s opened window %s, but: %w%s", l.Name, l.Window, err, l.StderrNote())
		}
		l.Window = &window
		sdk.SetMeta(ctx, TargetKey, Resolved{Window: window.Title, App: window.App})
	}
	done, err := describe(l)
	if err != nil {
		return sdk.Result{}, err
	}
	return w.report(ctx, done), nil
}

// welcomeAfterSplash is welcome, for the program's next window if the first closes meanwhile.
func (a *Actor) welcomeAfterSplash(ctx context.Context, first desk.Window, older []desk.Window, limit time.Duration) (desk.Window, error) {
	w, gone := a.welcome(ctx, first)
	if !errors.Is(gone, desk.ErrWindowGone) || first.PID == 0 {
		return w, gone
	}
	err := a.Windows.Await(ctx, min(max(limit, 0), EffectTimeout), func() (bool, error) {
		windows, err := a.Windows.List()
		at := slices.IndexFunc(windows, func(other desk.Window) bool {
			return other.PID == first.PID && other.ID != first.ID && !slices.ContainsFunc(older, other.Is)
		})
		if at >= 0 {
			w = windows[at]
		}
		return at >= 0, err
	})
	if err != nil {
		return w, gone
	}
	return a.welcome(ctx, w)
}

// welcome waits until a new window takes input, and gives it the keyboard.
func (a *Actor) welcome(ctx context.Context, w desk.Window) (desk.Window, error) {
	if w.CanPing {
		if err := a.Windows.Ping(ctx, w, desk.StallLimit); err != nil && !errors.Is(err, desk.ErrStalled) {
			return w, err
		}
		// Toolkits that answer pings mostly have a tree, and some offer it only after they show the window.
		_ = a.Windows.Await(ctx, desk.BriefWait, func() (bool, error) {
			_, err := a.Reader.ReadNow(ctx, w.ID, desk.ReadOptions{NoCells: true})
			return !errors.Is(err, desk.ErrNoTree), nil
		})
	}
	unlock, err := a.Input.Lock(ctx)
	if err != nil {
		return w, err
	}
	defer unlock()
	if err := a.Windows.Sync(ctx); err != nil {
		return w, err
	}
	if w, err = a.Windows.Get(w.ID); err != nil || w.Active {
		return w, err
	}
	active, ok, err := a.Windows.Active()
	if err != nil {
		return w, err
	}
	if prefersAnother := ok && active.PID == w.PID; !prefersAnother {
		_, _ = a.Windows.Activate(ctx, w.ID) // some windows, such as a clock's, never take the keyboard
	}
	return w, ctx.Err()
}
