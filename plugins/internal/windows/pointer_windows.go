package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

type button struct {
	down, up uint32
	data     int32
	key      virtualKey
}

// buttons are the mouse's own, before a left-handed user's swap.
var buttons = map[desk.Button]button{
	desk.Left:    {win32.MOUSEEVENTF_LEFTDOWN, win32.MOUSEEVENTF_LEFTUP, 0, win32.VK_LBUTTON},
	desk.Right:   {win32.MOUSEEVENTF_RIGHTDOWN, win32.MOUSEEVENTF_RIGHTUP, 0, win32.VK_RBUTTON},
	desk.Middle:  {win32.MOUSEEVENTF_MIDDLEDOWN, win32.MOUSEEVENTF_MIDDLEUP, 0, win32.VK_MBUTTON},
	desk.Back:    {win32.MOUSEEVENTF_XDOWN, win32.MOUSEEVENTF_XUP, 1, win32.VK_XBUTTON1},
	desk.Forward: {win32.MOUSEEVENTF_XDOWN, win32.MOUSEEVENTF_XUP, 2, win32.VK_XBUTTON2},
}

func buttonEvents(b desk.Button) (down, up event) {
	if (b == desk.Left || b == desk.Right) && win32.GetSystemMetrics.OK(win32.SM_SWAPBUTTON) {
		b = desk.Left + desk.Right - b
	}
	own := buttons[b]
	return mouseEvent(own.down, image.Point{}, own.data), mouseEvent(own.up, image.Point{}, own.data)
}

func (*input) Position() (image.Point, error) {
	var p win32.Point
	if !win32.GetCursorPos.OK(&p) {
		return image.Point{}, errors.New("the pointer cannot be found; " + noScreen)
	}
	return p.Image(), nil
}

// moveTo is the event that puts the pointer on a pixel.
func moveTo(p image.Point) event {
	size := screenBounds().Size()
	// Its coordinates run to 65536. The middle of the pixel survives either way of rounding.
	scaled := image.Pt((2*p.X+1)*32768/max(1, size.X), (2*p.Y+1)*32768/max(1, size.Y))
	return mouseEvent(win32.MOUSEEVENTF_MOVE|win32.MOUSEEVENTF_ABSOLUTE, scaled, 0)
}

// at has a button's event carry its place, so that no other movement of the pointer can come before it.
func (e event) at(p image.Point) event {
	placed := moveTo(p)
	placed.mouse().flags |= e.mouse().flags
	placed.mouse().data = e.mouse().data
	return placed
}

func (in *input) Move(to image.Point) error {
	if err := send(moveTo(to)); err != nil {
		return err
	}
	if at, err := in.Position(); err != nil || at == to {
		return err
	}
	win32.SetCursorPos.Call(to.X, to.Y)
	at, err := in.Position()
	if miss := at.Sub(to); err == nil && max(miss.X, -miss.X, miss.Y, -miss.Y) > 1 {
		return fmt.Errorf("the pointer is at %v of the screen and not at %v: a program confines it, or someone is moving the mouse", at, to)
	}
	return err
}

// reach moves to a point whose window takes input, and lets the program see that. Wine tells it of the
// old place once more, and that between a press and its release would make a drag of a click.
func (in *input) reach(p image.Point) error {
	if err := checkRights(rootAt(p)); err != nil {
		return err
	}
	if err := in.Move(p); err != nil {
		return err
	}
	return in.CatchUp(context.Background()) // which is brief
}

type click struct {
	desk.Click
	when time.Time
}

// awaitSingle keeps a click from making a double one with the one before.
func (in *input) awaitSingle(next desk.Click) {
	reach := image.Pt(win32.GetSystemMetrics.Int(win32.SM_CXDOUBLECLK), win32.GetSystemMetrics.Int(win32.SM_CYDOUBLECLK))
	last := in.lastClick
	if last.Button == next.Button && next.At.In(image.Rectangle{Min: last.At.Sub(reach), Max: last.At.Add(reach)}) {
		interval := time.Duration(win32.GetDoubleClickTime.Int()) * time.Millisecond
		time.Sleep(time.Until(last.when.Add(interval + pollEvery)))
	}
}

func (in *input) Click(at image.Point, b desk.Button, count int) error {
	in.awaitSingle(desk.Click{At: at, Button: b})
	if err := in.reach(at); err != nil {
		return err
	}
	down, up := buttonEvents(b)
	var events []event
	for range count {
		events = append(events, down.at(at), up.at(at))
	}
	err := send(events...)
	in.lastClick = click{desk.Click{At: at, Button: b}, time.Now()}
	in.clickUnread = true
	return err
}

func (in *input) ButtonDown(b desk.Button) error {
	at, err := in.Position()
	if err == nil {
		err = checkRights(rootAt(at))
	}
	if err != nil {
		return err
	}
	in.noteHeld()
	in.clickUnread = true
	down, _ := buttonEvents(b)
	return send(down.at(at))
}

func (*input) ButtonUp(b desk.Button) error {
	_, up := buttonEvents(b)
	return send(up)
}

func (in *input) Wheel(at image.Point, dx, dy int) error {
	if err := in.reach(at); err != nil {
		return err
	}
	return send(append(notches(win32.MOUSEEVENTF_HWHEEL, dx), notches(win32.MOUSEEVENTF_WHEEL, -dy)...)...)
}

func notches(wheel uint32, count int) (events []event) {
	step := int32(win32.WHEEL_DELTA)
	if count < 0 {
		step, count = -step, -count
	}
	for range count {
		events = append(events, mouseEvent(wheel, image.Point{}, step))
	}
	return events
}

func (in *input) Drag(ctx context.Context, from, to image.Point, wait func(context.Context, desk.DragStage) error) (err error) {
	in.awaitSingle(desk.Click{At: from, Button: desk.Left})
	if err := in.reach(from); err != nil {
		return err
	}
	if err := in.ButtonDown(desk.Left); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			to = from
		}
		_, up := buttonEvents(desk.Left)
		err = errors.Join(err, send(up.at(to)))
	}()
	for _, step := range desk.DragPath(from, to) {
		if err := in.Move(step.At); err != nil {
			return err
		}
		if err := errors.Join(wait(ctx, step.Stage), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (*input) Clicks() *desk.ClickLog { return clickLog() }

// clickLog is filled by a hook, which lasts as long as the process. It stays empty if there can be none.
var clickLog = sync.OnceValue(func() *desk.ClickLog {
	log, hooked := new(desk.ClickLog), make(chan struct{})
	pressed := map[uintptr]desk.Button{win32.WM_LBUTTONDOWN: desk.Left, win32.WM_MBUTTONDOWN: desk.Middle, win32.WM_RBUTTONDOWN: desk.Right}
	hook := syscall.NewCallback(func(code int32, message, details uintptr) uintptr {
		if b, ok := pressed[message]; ok && code >= 0 {
			log.Add(desk.Click{At: win32.At[win32.Point](details).Image(), Button: b})
		}
		return win32.CallNextHookEx.Call(0, code, message, details)
	})
	go func() {
		runtime.LockOSThread()
		win32.SetWindowsHookExW.Call(win32.WH_MOUSE_LL, hook, win32.GetModuleHandleW.Call(nil), 0)
		close(hooked)
		for win32.GetMessageW.Int(new(win32.Msg), 0, 0, 0) > 0 { // the hook is called from within
		}
	}()
	<-hooked
	return log
})
