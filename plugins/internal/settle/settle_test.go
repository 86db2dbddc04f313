package settle_test

import (
	"context"
	"errors"
	"image"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/settle"
)

// patient waits in a way that no load on the machine can cut short.
var patient = settle.Options{FirstChange: desktest.Patience, Deadline: desktest.Patience}

func start(t *testing.T, o desktest.Options) (*desktest.Desktop, func() *settle.Watch) {
	d := desktest.Start(t, o)
	b := backend.New()
	t.Cleanup(b.Close)
	return d, func() *settle.Watch {
		w, err := settle.Arm(t.Context(), b)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(w.Close)
		return w
	}
}

func wait(t *testing.T, w *settle.Watch, o settle.Options) settle.Result {
	t.Helper()
	r, err := w.Wait(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestALateChangeIsWaitedForAndARepaintIsNone(t *testing.T) {
	for name, args := range map[string][]string{"damage": nil, "polling": {"-extension", "DAMAGE"}} {
		t.Run(name, func(t *testing.T) {
			d, arm := start(t, desktest.Options{Screen: "320x200", NoManager: true, NoBus: true, XvfbArgs: args})
			box := image.Rect(64, 32, 100, 64)
			w := arm()
			time.AfterFunc(300*time.Millisecond, func() { d.Fill(t, box, 0xff0000) })
			ctx, cancel := context.WithTimeout(t.Context(), desktest.Patience/2) // fails if only a timer wakes the wait
			defer cancel()
			if r, err := w.Wait(ctx, patient); err != nil || r != (settle.Result{Changed: true, Area: box, Settled: true}) {
				t.Errorf("a late change: %+v, %v", r, err)
			}

			w = arm()
			d.Fill(t, box, 0xff0000)
			if r := wait(t, w, settle.Options{Deadline: desktest.Patience}); r != (settle.Result{Settled: true}) {
				t.Errorf("the same pixels again: %+v", r)
			}
			if r := wait(t, w, settle.Options{FirstChange: time.Hour, Deadline: 50 * time.Millisecond}); r.Settled {
				t.Errorf("past the deadline: %+v", r)
			}
			time.AfterFunc(50*time.Millisecond, cancel)
			if _, err := w.Wait(ctx, patient); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled: %v", err)
			}
		})
	}
}

func TestRealApplications(t *testing.T) {
	d, arm := start(t, desktest.Options{NoBus: true})
	usual := settle.Options{Deadline: desktest.Patience}

	t.Run("an editor", func(t *testing.T) {
		editor := d.Launch(t, "mousepad")
		// Longer than a blink of its caret.
		blink := settle.Options{FirstChange: 1300 * time.Millisecond, Deadline: desktest.Patience}
		poll.Until(t, "an idle editor to count as unchanged", func() bool {
			return wait(t, arm(), blink) == settle.Result{Settled: true}
		})

		w := arm()
		editor.Freeze()
		d.Run(t, "xdotool", "key", "ctrl+o")
		if r := wait(t, w, settle.Options{Deadline: 400 * time.Millisecond}); r.Settled || !r.Busy || r.Changed {
			t.Errorf("while it hangs: %+v", r)
		}
		time.AfterFunc(2*settle.FirstChange, editor.Thaw)
		r := wait(t, w, usual)
		if dialog, err := d.Find("Open File"); err != nil || !r.Settled || !r.Changed || !dialog.Client.Overlaps(r.Area) {
			t.Errorf("after the wait: %+v, dialog %v, %v", r, dialog.Bounds, err)
		}
	})
	t.Run("spinners", func(t *testing.T) {
		d.Launch(t, "gtk3-demo", "--run=spinner")
		d.WaitWindow(t, "Spinner")
		poll.Until(t, "spinners to count as an animation and no change", func() bool {
			return wait(t, arm(), usual) == settle.Result{Settled: true, Animating: true}
		})
	})
}

func TestEarlyNeedsBothAnAccountAndASmallChange(t *testing.T) {
	d, arm := start(t, desktest.Options{Screen: "640x400", NoManager: true, NoBus: true})
	small, large := image.Rect(64, 32, 100, 64), image.Rect(0, 0, 640, 400)
	colour := uint32(0)
	early := func(drawn image.Rectangle, account settle.Account) bool {
		w := arm()
		if colour += 0x10; !drawn.Empty() {
			d.Fill(t, drawn, colour)
		}
		done, err := w.Early(t.Context(), func() settle.Account { return account })
		if err != nil {
			t.Fatal(err)
		}
		if r := wait(t, w, settle.Options{Deadline: desktest.Patience}); !done && r.Changed == drawn.Empty() {
			t.Errorf("the wait that followed, for %v: %+v", drawn, r)
		}
		return done
	}
	// A loaded machine may always take the long way.
	poll.Until(t, "an early end", func() bool { return early(small, settle.Told) })
	if early(image.Rectangle{}, settle.Told) || early(large, settle.Told) || early(small, settle.Untold) || early(small, settle.Unfinished) {
		t.Error("it ended early")
	}
}
