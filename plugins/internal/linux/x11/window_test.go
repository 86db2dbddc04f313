package x11_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// xwininfo reads a window's client area without the code under test.
func xwininfo(t *testing.T, d *desktest.Desktop, w desk.Window) image.Rectangle {
	t.Helper()
	out := d.Run(t, "xwininfo", "-id", w.Ref())
	number := func(label string) int {
		return must(strconv.Atoi(regexp.MustCompile(label + `: +(-?\d+)`).FindStringSubmatch(out)[1]))(t)
	}
	return image.Rect(0, 0, number("Width"), number("Height")).Add(image.Pt(number("Absolute upper-left X"), number("Absolute upper-left Y")))
}

func TestWindowsAreListedAndManaged(t *testing.T) {
	d := desktest.Start(t)
	c, ctx := d.X, t.Context()
	term := d.Launch(t, "xterm", "-T", "Plain terminal", "-e", "cat")
	editor := d.Launch(t, "mousepad")
	id := editor.Window.ID

	t.Run("listing", func(t *testing.T) {
		windows := must(c.Windows())(t)
		if len(windows) != 2 || windows[0].Title != "Plain terminal" || windows[0].App != "XTerm" || windows[1].PID != editor.PID() {
			t.Fatalf("windows: %#v", windows)
		}
		for _, w := range windows {
			if want := xwininfo(t, d, w); w.Client != want || !want.In(w.Bounds) || w.Bounds == want {
				t.Errorf("%s: client %v in %v, want %v inside a frame", w, w.Client, w.Bounds, want)
			}
		}
	})
	t.Run("a move is exact, from the maximized state too", func(t *testing.T) {
		if w := must(c.Maximize(ctx, id))(t); w.Bounds != image.Rect(0, 0, 1280, 800) {
			t.Errorf("maximized to %v", w.Bounds)
		}
		want := image.Rect(100, 50, 700, 450)
		if w := must(c.MoveResize(ctx, id, want))(t); w.Bounds != want || w.Maximized || w.Client != xwininfo(t, d, w) {
			t.Errorf("moved to %v, want %v", w.Bounds, want)
		}
	})
	t.Run("activating raises", func(t *testing.T) {
		if w := must(c.MoveResize(ctx, term.Window.ID, image.Rect(100, 50, 700, 450)))(t); w.Bounds.Min != image.Pt(100, 50) {
			t.Errorf("xterm, which asks for a border, is at %v", w.Bounds)
		}
		for _, want := range []desk.Window{term.Window, editor.Window, term.Window} {
			must(c.Activate(ctx, want.ID))(t)
			if got := strings.TrimSpace(d.Run(t, "xdotool", "getwindowfocus")); got != fmt.Sprint(want.ID) {
				t.Errorf("focus on %s, want %d", got, want.ID)
			}
			for _, p := range []image.Point{{300, 300}, {300, 55}} {
				if w, _, err := c.WindowAt(p); err != nil || w.ID != want.ID {
					t.Errorf("at %v: %s, %v; want %s", p, w, err, want)
				}
			}
		}
		if w, ok, _ := c.WindowAt(image.Pt(1270, 790)); ok {
			t.Errorf("found %s on the bare desktop", w)
		}
	})
	t.Run("minimize and restore", func(t *testing.T) {
		must(c.Minimize(ctx, id))(t)
		if out := d.Run(t, "xprop", "-id", editor.Window.Ref(), "WM_STATE"); !strings.Contains(out, "Iconic") {
			t.Error(out)
		}
		if w := must(c.Activate(ctx, id))(t); !w.Visible || w.Minimized || !w.Active {
			t.Errorf("restored: %#v", w)
		}
	})
	t.Run("a ping waits for the application", func(t *testing.T) {
		if err := c.Ping(ctx, term.Window.ID); !errors.Is(err, x11.ErrNoPing) {
			t.Errorf("xterm: %v", err)
		}
		editor.Freeze()
		short, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		if err := c.Ping(short, id); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("frozen: %v", err)
		}
		editor.Thaw()
		if err := c.Ping(ctx, id); err != nil {
			t.Error(err)
		}
	})
	t.Run("menus are popups", func(t *testing.T) {
		if popups := must(c.Popups())(t); len(popups) != 0 {
			t.Fatalf("popups at rest: %#v", popups)
		}
		d.Run(t, "xdotool", "key", "alt+f")
		var popups []desk.Window
		poll.Until(t, "a menu", func() bool { popups = must(c.Popups())(t); return len(popups) == 1 })
		if w, _, _ := c.WindowAt(popups[0].Bounds.Min.Add(image.Pt(20, 20))); !w.Popup {
			t.Errorf("under the menu: %s", w)
		}
		d.Run(t, "xdotool", "key", "Escape")
		poll.Until(t, "no menu", func() bool { return len(must(c.Popups())(t)) == 0 })
	})
	t.Run("closing reports a question", func(t *testing.T) {
		d.Run(t, "xdotool", "type", "unsaved")
		d.WaitWindow(t, "*Untitled")
		dialog := must(c.CloseWindow(ctx, id))(t)
		if dialog == nil || !dialog.Modal || dialog.TransientFor != id {
			t.Fatalf("dialog: %#v", dialog)
		}
		if w := must(c.Activate(ctx, id))(t); w.ID != dialog.ID {
			t.Errorf("active: %s, want the dialog", w)
		}
	})
	t.Run("a window that draws its own frame", func(t *testing.T) {
		want := image.Rect(40, 30, 840, 630)
		if w := must(c.MoveResize(ctx, d.Launch(t, "gnome-text-editor").Window.ID, want))(t); w.Bounds != want {
			t.Errorf("moved to %v, want %v", w.Bounds, want)
		}
	})
	t.Run("titles in the old encodings", func(t *testing.T) {
		d.Run(t, "xprop", "-id", term.Window.Ref(), "-remove", "_NET_WM_NAME")
		for _, title := range []string{"Zoë", "Привет 日本語"} {
			d.Run(t, "xprop", "-id", term.Window.Ref(), "-f", "WM_NAME", "8t", "-set", "WM_NAME", title)
			if w := d.WaitWindow(t, title); w.Title != title {
				t.Errorf("title %q, want %q", w.Title, title)
			}
		}
	})
	t.Run("closing", func(t *testing.T) {
		if dialog := must(c.CloseWindow(ctx, term.Window.ID))(t); dialog != nil {
			t.Fatalf("dialog: %s", dialog)
		}
		term.Wait(t)
		if _, err := c.Activate(ctx, term.Window.ID); !errors.Is(err, desk.ErrWindowGone) {
			t.Errorf("activating a closed window: %v", err)
		}
	})
}

func TestWindowsWithoutAManager(t *testing.T) {
	d := desktest.Start(t, desktest.Options{NoManager: true, NoBus: true})
	app := d.Launch(t, "zenity", "--info", "--title", "Zoë 日本語")
	w := must(d.Find("zoË 日本"))(t)
	if active := must(d.X.Activate(t.Context(), w.ID))(t); active.ID != w.ID {
		t.Errorf("active: %s", active)
	}
	to := w.Bounds.Add(image.Pt(-30, 20))
	if moved := must(d.X.MoveResize(t.Context(), w.ID, to))(t); moved.Bounds != to {
		t.Errorf("moved to %v, want %v", moved.Bounds, to)
	}
	if _, err := d.X.Maximize(t.Context(), w.ID); err == nil {
		t.Error("maximized without a window manager")
	}
	must(d.X.CloseWindow(t.Context(), w.ID))(t)
	app.Wait(t)
}
