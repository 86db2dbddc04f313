package pointer

import (
	"context"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// LogClicks adds every click on the display to log, until the connection ends. Only one client gets
// a window's ButtonPress, but XKEYBOARD counts the buttons as part of the keyboard's state, and
// tells all who ask when that changes. On a server without that extension there are none.
func LogClicks(c *x11.Conn, log *desk.ClickLog) {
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
			button := desk.Button(e.Bytes()[28])
			if button > desk.Right && button < desk.Back {
				continue // the wheel
			}
			// Each press is reported for its device and again for the core pointer. The two look alike, their
			// times may differ, and while a window manager holds the core pointer up, others come between them.
			if half[button] = !half[button]; half[button] {
				continue
			}
			if at, err := xproto.QueryPointer(c.X, c.Root).Reply(); err == nil && at != nil {
				log.Add(desk.Click{At: image.Pt(int(at.RootX), int(at.RootY)), Button: button})
			}
		}
	}()
}
