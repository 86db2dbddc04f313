//go:build linux

package main

import (
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// click is timed until the reply is complete and the window has the release, whichever is later.
func click(r *run) error {
	s := r.screen
	const side = 300
	w, err := s.x.newWindow(image.Rect(0, 0, side, side), false)
	if err != nil {
		return err
	}
	defer xproto.DestroyWindow(s.x.Conn, w)
	idle(time.Second) // the window manager places it, and others redraw
	corner, err := xproto.TranslateCoordinates(s.x.Conn, w, s.x.root, 0, 0).Reply()
	if err != nil {
		return err
	}
	var n int
	var pause time.Duration
	clicker := func(name string, press func(x, y int) (result, error)) contestant {
		return contestant{name, func() (sample, error) {
			n++
			x, y := int(corner.DstX)+n*37%side, int(corner.DstY)+n*53%side
			idle(pause)
			done, err := press(x, y)
			if err != nil {
				return sample{}, err
			}
			arrived, err := s.x.awaitClick(x, y)
			return sample{took: done.took, until: arrived.Sub(done.start)}, err
		}}
	}
	clickers := []contestant{
		clicker(ours, func(x, y int) (result, error) {
			return s.host.call(clickTool, object{"x": x, "y": y, "observe": "none"})
		}),
		clicker(cuaName, func(x, y int) (result, error) {
			return s.cua.call("click", object{"scope": "desktop", "x": x, "y": y})
		}),
		clicker("xdotool", func(x, y int) (result, error) {
			return runTimed(s.env, "xdotool", "mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "--delay", "0", "1")
		}),
	}
	// After a pause every process on the way has to be woken, with cold caches.
	for _, way := range []struct {
		what  string
		pause time.Duration
	}{{"Click by coordinates, delivered, back to back", 0}, {"The same after a pause of 10 ms", 10 * time.Millisecond}} {
		pause = way.pause
		all, err := inTurn(r.samples(20), 5, clickers...)
		if err != nil {
			return err
		}
		r.report.compare(way.what, all[0].effect, all[1].effect, noTarget)
		r.report.compare(way.what, all[0].effect, all[2].effect, noTarget)
	}
	return nil
}

// awaitClick returns when the left button, pressed at x,y, was released there.
func (d *display) awaitClick(x, y int) (time.Time, error) {
	var pressed bool
	there := func(e xproto.ButtonPressEvent) bool { return e.Detail == 1 && int(e.RootX) == x && int(e.RootY) == y }
	e, err := d.next(fmt.Sprintf("the click at %d,%d", x, y), func(e xgb.Event) bool {
		if press, ok := e.(xproto.ButtonPressEvent); ok {
			pressed = there(press)
		}
		release, ok := e.(xproto.ButtonReleaseEvent)
		return ok && pressed && there(xproto.ButtonPressEvent(release))
	})
	return e.at, err
}

// typing reads the outcome from the file that the editor saves.
func typing(r *run) error {
	s := r.screen
	random := rand.New(rand.NewPCG(1, 2))
	typist := func(name string, enter func(text string) (result, error)) contestant {
		return contestant{name, func() (sample, error) {
			text := prose(random, 200)
			if err := s.prepare(s.editor, "key", "ctrl+a", "BackSpace"); err != nil {
				return sample{}, err
			}
			idle(stillFor)
			done, err := enter(text)
			if err != nil {
				return sample{}, err
			}
			read, err := s.x.ping(s.editor.window)
			if err != nil {
				return sample{}, err
			}
			if err := s.prepare(s.editor, "key", "ctrl+s"); err != nil {
				return sample{}, err
			}
			return sample{took: done.took, until: read.Sub(done.start)}, await(func() error {
				saved, err := os.ReadFile(s.notes)
				if err == nil && string(saved) != text {
					err = fmt.Errorf("typed %q, but the editor saved %q", text, saved)
				}
				return err
			})
		}}
	}
	keys := func(observe string) func(string) (result, error) {
		return func(text string) (result, error) {
			return s.host.call(typeTool, object{"text": text, "method": "keys", "observe": observe})
		}
	}
	all, err := inTurn(r.samples(10), 1,
		typist(ours, keys("none")),
		typist(cuaName, func(text string) (result, error) {
			return s.cua.call("type_text", object{"scope": "desktop", "text": text})
		}),
		typist("xdotool", func(text string) (result, error) {
			return runTimed(s.env, "xdotool", "type", "--delay", "0", "--", text)
		}),
		typist(ours+", observing", keys("changes")),
	)
	if err != nil {
		return err
	}
	r.report.compare("200 ASCII characters as keys", all[0].time, all[1].time, lowerBy(15))
	r.report.compare("200 ASCII characters as keys", all[0].time, all[2].time, noTarget)
	r.report.compare("The same, until the editor has read the last key", all[0].effect, all[1].effect, noTarget)
	r.report.compare("The same, read back and with the changes reported", all[3].time, all[1].time, noTarget)
	return nil
}

// prose is n random characters, mostly letters.
func prose(random *rand.Rand, n int) string {
	const characters = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789          .,:;!?-_/@$%&*+="
	text := make([]byte, n)
	for i := range text {
		text[i] = characters[random.IntN(len(characters))]
	}
	return string(text)
}
