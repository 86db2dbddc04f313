package viewer

import (
	"context"
	"slices"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/pointer"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// keptClicks bounds what a watcher who lags is told.
const keptClicks = 16

// A click is the press of a button, in the screen's pixels.
type click struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Button int `json:"button"`
}

// clickLog hears of clicks from the X server itself, so it knows those of any plugin.
// Only one client gets a window's ButtonPress, but XKEYBOARD counts the buttons as
// part of the keyboard's state, and tells all who ask when that changes.
type clickLog struct {
	mu      sync.Mutex
	conn    *x11.Conn
	recent  []click
	count   uint64
	clicked chan struct{} // closed by the next click
}

// follow records the clicks on c from now on. On a server without XKEYBOARD there are none.
func (l *clickLog) follow(c *x11.Conn) {
	l.mu.Lock()
	known := l.conn == c
	l.conn = c
	l.mu.Unlock()
	if known {
		return
	}
	extension, err := c.Extension("XKEYBOARD")
	if err != nil {
		return
	}
	const stateNotify, pointerButtons, coreKeyboard = 2, 1 << 13, 0x100
	presses := c.Subscribe(func(e xgb.Event) bool {
		raw, ok := e.(x11.RawEvent)
		return ok && raw.Code() == extension.FirstEvent && raw[1] == stateNotify && raw[29] == xproto.ButtonPress
	})
	send := func(minor byte, reply bool, fields ...uint16) {
		request := make([]byte, 4+2*len(fields))
		request[0], request[1] = extension.MajorOpcode, minor
		xgb.Put16(request[2:], uint16(len(request)/4))
		for i, field := range fields {
			xgb.Put16(request[4+2*i:], field)
		}
		c.X.NewRequest(request, c.X.NewCookie(false, reply))
	}
	send(0, true, 1, 0)                                                                      // UseExtension 1.0
	send(1, false, coreKeyboard, 1<<stateNotify, 0, 0, 0, 0, pointerButtons, pointerButtons) // SelectEvents
	go func() {
		defer presses.Close()
		var half [256]bool
		for {
			e, err := presses.Next(context.Background()) // ends with the connection
			if err != nil {
				return
			}
			button := pointer.Button(e.Bytes()[28])
			if button > pointer.Right && button < pointer.Back {
				continue // the wheel
			}
			// Each press is reported for its device and again for the core pointer. The two look alike, their
			// times may differ, and while a window manager holds the core pointer up, others come between them.
			if half[button] = !half[button]; half[button] {
				continue
			}
			if at, err := xproto.QueryPointer(c.X, c.Root).Reply(); err == nil && at != nil {
				l.add(click{int(at.RootX), int(at.RootY), int(button)})
			}
		}
	}()
}

func (l *clickLog) add(c click) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = append(l.recent[max(0, len(l.recent)+1-keptClicks):], c)
	l.count++
	if l.clicked != nil {
		close(l.clicked)
		l.clicked = nil
	}
}

// since returns the clicks after the first seen ones, the count of all, and a channel that the next one closes.
func (l *clickLog) since(seen uint64) (clicks []click, count uint64, clicked <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clicked == nil {
		l.clicked = make(chan struct{})
	}
	fresh := min(l.count-min(seen, l.count), uint64(len(l.recent)))
	return slices.Clone(l.recent[len(l.recent)-int(fresh):]), l.count, l.clicked
}
