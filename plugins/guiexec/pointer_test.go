package guiexec_test

import (
	"context"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// canvas covers the screen with a window of the test's own, and returns the pointer events that it gets.
func (d desk) canvas(t *testing.T) *x11.Subscription {
	id, err := xproto.NewWindowId(d.X.X)
	if err != nil {
		t.Fatal(err)
	}
	events := d.X.Subscribe(func(e xgb.Event) bool {
		switch e.(type) {
		case xproto.ButtonPressEvent, xproto.ButtonReleaseEvent, xproto.MotionNotifyEvent:
			return true
		}
		return false
	})
	xproto.CreateWindow(d.X.X, 0, id, d.X.Root, 0, 0, d.X.Screen.WidthInPixels, d.X.Screen.HeightInPixels, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{1, xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskPointerMotion})
	if err := xproto.MapWindowChecked(d.X.X, id).Check(); err != nil {
		t.Fatal(err)
	}
	return events
}

// until returns the events up to the nth release.
func until(t *testing.T, events *x11.Subscription, releases int) (buttons []string, dragged []image.Point) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), desktest.Patience)
	defer cancel()
	for releases > 0 {
		event, err := events.Next(ctx)
		switch e := event.(type) {
		case xproto.ButtonPressEvent:
			buttons = append(buttons, fmt.Sprintf("down %d at %d,%d with %d", e.Detail, e.RootX, e.RootY, e.State))
		case xproto.ButtonReleaseEvent:
			buttons = append(buttons, fmt.Sprintf("up at %d,%d", e.RootX, e.RootY))
			releases--
		case xproto.MotionNotifyEvent:
			if e.State&xproto.ButtonMask1 != 0 {
				dragged = append(dragged, image.Pt(int(e.RootX), int(e.RootY)))
			}
		default:
			t.Fatalf("after %v: %v", buttons, err)
		}
	}
	return buttons, dragged
}

func TestPointerSpeaksTheViewsCoordinates(t *testing.T) {
	d := start(t, desktest.Options{Screen: "2560x1440", View: "1280x720", NoBus: true})
	events := d.canvas(t)
	expect := func(want ...string) []image.Point {
		t.Helper()
		got, dragged := until(t, events, len(want)/2)
		if !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if mask := d.Pointer(t).Mask; mask != 0 {
			t.Errorf("left down: %#x", mask)
		}
		return dragged
	}

	d.refuse(t, "click", args{"x": -5, "y": 99999}, "0 to 1279", "0 to 719")
	d.refuse(t, "drag", args{"x": 5, "y": 5, "to_x": 1280, "to_y": 5}, "0 to 1279")
	d.do(t, "click", args{"x": 640, "y": 360}, "at 640,360", "Nothing changed")
	expect("down 1 at 1280,720 with 0", "up at 1280,720")

	d.do(t, "click", args{"x": 0, "y": 0, "button": "right", "count": 2, "modifiers": []string{"ctrl", "Shift"}, "observe": "none"}, "at 0,0")
	expect("down 3 at 0,0 with 5", "up at 0,0", "down 3 at 0,0 with 5", "up at 0,0")

	d.do(t, "scroll", args{"x": 10, "y": 20, "direction": "left", "amount": 2, "observe": "none"}, "at 10,20")
	expect("down 6 at 20,40 with 0", "up at 20,40", "down 6 at 20,40 with 0", "up at 20,40")

	d.do(t, "pointer", args{"op": "down", "x": 1, "y": 2, "button": "middle", "observe": "none"}, "at 1,2")
	d.do(t, "pointer", args{"op": "move", "x": 3, "y": 4, "observe": "none"}, "at 3,4")
	d.do(t, "pointer", args{"op": "up", "button": "middle", "observe": "none"}, "at 3,4")
	expect("down 2 at 2,4 with 0", "up at 6,8")

	d.do(t, "click", args{"button": "back", "observe": "none"}, "at 3,4")
	d.do(t, "click", args{"button": "forward", "observe": "none"}, "at 3,4")
	expect("down 8 at 6,8 with 0", "up at 6,8", "down 9 at 6,8 with 0", "up at 6,8")

	d.do(t, "scroll", args{"x": 10, "y": 20, "direction": "up", "amount": 1, "modifiers": []string{"ctrl"}, "observe": "none"})
	d.do(t, "drag", args{"x": 10, "y": 20, "to_x": 40, "to_y": 30, "modifiers": []string{"shift"}, "observe": "none"})
	expect("down 4 at 20,40 with 4", "up at 20,40", "down 1 at 20,40 with 1", "up at 80,60")

	d.do(t, "drag", args{"x": 100, "y": 100, "to_x": 400, "to_y": 300, "observe": "none"}, "at 100,100", "at 400,300")
	if dragged := expect("down 1 at 200,200 with 0", "up at 800,600"); len(dragged) < 8 {
		t.Errorf("the drag moved by %v", dragged)
	}

	if r := d.client.Call(t, "pointer", args{"op": "move", "x": 5, "y": 5, "observe": "screenshot"}); len(r.Images) != 1 {
		t.Errorf("%d images: %s", len(r.Images), r.Text)
	}
}

func TestCancelledDragLeavesNoButtonDown(t *testing.T) {
	d := start(t, desktest.Options{NoBus: true})
	// A stopped application holds the drag up until the cancel.
	app := d.Launch(t, "zenity", "--info")
	app.Freeze()
	events := d.canvas(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failed := make(chan bool)
	go func() {
		r, err := d.client.CallContext(ctx, "drag", args{"x": 100, "y": 100, "to_x": 400, "to_y": 300, "observe": "none"})
		failed <- err != nil || r.IsError
	}()
	poll.Until(t, "the press", func() bool { return d.Pointer(t).Mask&xproto.ButtonMask1 != 0 })
	cancel()
	if !<-failed {
		t.Error("the drag claims success")
	}
	if got, _ := until(t, events, 1); got[1] != "up at 100,100" || d.Pointer(t).Mask != 0 {
		t.Errorf("got %q", got)
	}
}
