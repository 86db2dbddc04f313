package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

const (
	pollEvery = 20 * time.Millisecond
	// changeWait is how long a program gets to do what is asked of its window.
	changeWait = 5 * time.Second
	// pingRounds covers the messages of a click or a key: a move, a press, a character, a release.
	pingRounds = 4
)

func (windows) Await(ctx context.Context, timeout time.Duration, done func() (bool, error)) error {
	for deadline := time.Now().Add(timeout); ; {
		isLast := !time.Now().Before(deadline)
		if ok, err := done(); ok || err != nil {
			return err
		}
		if isLast {
			return desk.ErrTimeout
		}
		if err := until.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

// Sync has no window manager to wait for.
func (windows) Sync(ctx context.Context) error { return ctx.Err() }

// Ping cannot ask whether input has been read. A program answers each time that it fetches a message, before
// it takes the next piece of input. So it is asked several times, and input is sent no faster than it answers.
func (windows) Ping(ctx context.Context, w desk.Window, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	for range pingRounds {
		if err := answer(ctx, w, deadline); err != nil {
			return err
		}
		time.Sleep(time.Millisecond) // or it would answer again within the same fetch
	}
	return nil
}

// answer waits for the thread that takes w's keys to fetch a message.
func answer(ctx context.Context, w desk.Window, deadline time.Time) error {
	const slice = 100 * time.Millisecond // between looks at ctx
	start := time.Now()
	for ctx.Err() == nil {
		h := win32.HWND(w.ID)
		if focus := h.Focus(); focus != 0 {
			h = focus
		}
		if _, err := h.Send(slice, win32.WM_NULL, 0, 0); !errors.Is(err, win32.ErrTimeout) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("window %s %w after %s; wait, or close it with manage_window", w, desk.ErrStalled, time.Since(start).Round(time.Second))
		}
	}
	return ctx.Err()
}

// ready returns a window that is able to do what it is asked.
func (ws windows) ready(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	w, err := ws.Get(id)
	if err == nil {
		err = checkRights(win32.HWND(id))
	}
	if err == nil {
		err = answer(ctx, w, time.Now().Add(changeWait))
	}
	return w, err
}

// awaitWindow returns the window once it fits, or else as it is after limit.
func (ws windows) awaitWindow(ctx context.Context, id desk.WindowID, limit time.Duration, fits func(desk.Window) bool) (w desk.Window, err error) {
	err = ws.Await(ctx, limit, func() (bool, error) {
		w, err = ws.Get(id)
		return fits(w), err
	})
	if errors.Is(err, desk.ErrTimeout) {
		return w, nil
	}
	return w, err
}

func (ws windows) show(ctx context.Context, id desk.WindowID, command int, fits func(desk.Window) bool) (desk.Window, error) {
	if w, err := ws.ready(ctx, id); err != nil || fits(w) {
		return w, err
	}
	win32.ShowWindowAsync.Call(id, command)
	return ws.awaitWindow(ctx, id, changeWait, fits)
}

func (ws windows) Maximize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	return ws.show(ctx, id, win32.SW_MAXIMIZE, func(w desk.Window) bool { return w.Maximized && !w.Minimized })
}

func (ws windows) Minimize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	return ws.show(ctx, id, win32.SW_MINIMIZE, func(w desk.Window) bool { return w.Minimized })
}

func (ws windows) unminimize(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	return ws.show(ctx, id, win32.SW_RESTORE, func(w desk.Window) bool { return !w.Minimized })
}

func (ws windows) MoveResize(ctx context.Context, id desk.WindowID, bounds image.Rectangle) (desk.Window, error) {
	if w, err := ws.unminimize(ctx, id); err != nil {
		return w, err
	}
	was, err := ws.show(ctx, id, win32.SW_RESTORE, func(w desk.Window) bool { return !w.Maximized })
	if err != nil {
		return was, err
	}
	outer := win32.HWND(id).Bounds()
	outer = image.Rectangle{Min: bounds.Min.Add(outer.Min.Sub(was.Bounds.Min)), Max: bounds.Max.Add(outer.Max.Sub(was.Bounds.Max))}
	win32.SetWindowPos.Call(id, 0, outer.Min.X, outer.Min.Y, outer.Dx(), outer.Dy(), win32.SWP_ASYNCWINDOWPOS|win32.SWP_NOZORDER|win32.SWP_NOACTIVATE)
	return ws.awaitWindow(ctx, id, desk.BriefWait, func(w desk.Window) bool { return w.Bounds == bounds || w.Bounds != was.Bounds })
}

func (ws windows) Activate(ctx context.Context, id desk.WindowID) (desk.Window, error) {
	w, err := ws.unminimize(ctx, id)
	if err != nil {
		return w, err
	}
	if dialogs := (&desk.Scene{Windows: listed(false)}).ModalsOf(w); len(dialogs) > 0 {
		w = dialogs[0]
	}
	h := win32.HWND(w.ID)
	for _, insist := range []bool{false, true} {
		// Raising a window waits for its program, and for the one that was in front.
		_, err := win32.OnThread(ctx, changeWait, func() (bool, error) { return raise(h, insist), nil })
		if err != nil {
			return w, fmt.Errorf("raising window %s: %w", w, err)
		}
		if w, err = ws.awaitWindow(ctx, w.ID, desk.BriefWait, func(w desk.Window) bool { return w.Active }); err != nil || w.Active {
			return w, err
		}
	}
	return w, fmt.Errorf("window %s was not let to the front; click it, or close a menu that is open", w)
}

// raise goes by the rules for who may change the foreground: whoever sent the last input, or shares the input of the window in front.
func raise(h win32.HWND, insist bool) bool {
	if insist {
		defer win32.Foreground().Attach()()
	}
	_ = send(mouseEvent(0, image.Point{}, 0))
	win32.SetWindowPos.Call(h, 0, 0, 0, 0, 0, win32.SWP_ASYNCWINDOWPOS|win32.SWP_NOMOVE|win32.SWP_NOSIZE|win32.SWP_NOACTIVATE)
	return win32.SetForegroundWindow.OK(h)
}

func (ws windows) Close(ctx context.Context, id desk.WindowID) (dialog *desk.Window, err error) {
	w, err := ws.Get(id)
	if err == nil {
		err = checkRights(win32.HWND(id))
	}
	if err != nil {
		return nil, err
	}
	before := listed(false)
	if dialogs := (&desk.Scene{Windows: before}).ModalsOf(w); len(dialogs) > 0 {
		return &dialogs[0], nil
	}
	win32.PostMessageW.Call(id, win32.WM_SYSCOMMAND, win32.SC_CLOSE, 0)
	err = ws.Await(ctx, changeWait, func() (bool, error) {
		if !win32.HWND(id).IsVisible() {
			return true, nil
		}
		for _, other := range listed(false) {
			if other.PID == w.PID && !slices.ContainsFunc(before, other.Is) {
				dialog = &other
			}
		}
		return dialog != nil, nil
	})
	if errors.Is(err, desk.ErrTimeout) {
		err = fmt.Errorf("window %s is still open %s after it was asked to close", w, changeWait)
	}
	return dialog, err
}
