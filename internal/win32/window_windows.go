package win32

import (
	"errors"
	"image"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Point is POINT.
type Point struct{ X, Y int32 }

// Image converts p.
func (p Point) Image() image.Point { return image.Pt(int(p.X), int(p.Y)) }

// Rect is RECT.
type Rect struct{ Min, Max Point }

// Image converts r.
func (r Rect) Image() image.Rectangle { return image.Rectangle{Min: r.Min.Image(), Max: r.Max.Image()} }

// HWND is a window or a control. None of its methods but Send waits for the window's program.
type HWND uintptr

// Foreground returns the window that has the keyboard, or 0.
func Foreground() HWND { return HWND(GetForegroundWindow.Call()) }

var (
	enumerating sync.Mutex
	enumerated  []HWND
	// A process has room for few callbacks, and they are never freed.
	collect = sync.OnceValue(func() uintptr {
		return syscall.NewCallback(func(w HWND, _ uintptr) uintptr {
			enumerated = append(enumerated, w)
			return 1
		})
	})
)

// TopLevel lists the desktop's windows, the topmost first.
func TopLevel() []HWND {
	enumerating.Lock()
	defer enumerating.Unlock()
	enumerated = nil
	EnumWindows.Call(collect(), 0)
	return enumerated
}

// Children lists the visible windows that are directly in w.
func (w HWND) Children() (children []HWND) {
	const most = 10_000 // the chain can loop while windows are reordered
	child := GetWindow.Call(w, GW_CHILD)
	for i := 0; child != 0 && i < most; i, child = i+1, GetWindow.Call(child, GW_HWNDNEXT) {
		if HWND(child).Style()&WS_VISIBLE != 0 {
			children = append(children, HWND(child))
		}
	}
	return children
}

// Exists reports whether w has not been destroyed.
func (w HWND) Exists() bool { return IsWindow.OK(w) }

// IsVisible reports whether neither w nor a window around it is hidden.
func (w HWND) IsVisible() bool { return IsWindowVisible.OK(w) }

// IsEnabled reports whether w itself takes input.
func (w HWND) IsEnabled() bool { return IsWindowEnabled.OK(w) }

// Style returns the WS_ flags, and those of w's class.
func (w HWND) Style() uint32 { return uint32(GetWindowLongW.Call(w, GWL_STYLE)) }

// ExStyle returns the WS_EX_ flags.
func (w HWND) ExStyle() uint32 { return uint32(GetWindowLongW.Call(w, GWL_EXSTYLE)) }

// Parent returns the window that w is in.
func (w HWND) Parent() HWND { return HWND(GetAncestor.Call(w, GA_PARENT)) }

// Root returns the top-level window that w is, or is in.
func (w HWND) Root() HWND { return HWND(GetAncestor.Call(w, GA_ROOT)) }

// Owner returns the window that a dialog belongs to, or 0.
func (w HWND) Owner() HWND { return HWND(GetWindow.Call(w, GW_OWNER)) }

// Class returns the name of w's class.
func (w HWND) Class() string { return w.name(GetClassNameW, 257) }

// Title returns the caption that the system has stored.
func (w HWND) Title() string { return w.name(InternalGetWindowText, 1024) }

func (w HWND) name(get Proc, room int) string {
	buffer := make([]uint16, room)
	return windows.UTF16ToString(buffer[:get.Int(w, buffer, room)])
}

// Thread returns the thread and the process that made w.
func (w HWND) Thread() (thread, process uint32) {
	thread = uint32(GetWindowThreadProcessId.Call(w, &process))
	return thread, process
}

// PID returns the process that made w.
func (w HWND) PID() int {
	_, process := w.Thread()
	return int(process)
}

// Focus returns the control that has the focus in w's thread, or 0.
func (w HWND) Focus() HWND {
	var info struct {
		size, _  uint32
		_, focus HWND
		_        [4]HWND
		_        Rect
	}
	info.size = uint32(unsafe.Sizeof(info))
	thread, _ := w.Thread()
	if thread == 0 || !GetGUIThreadInfo.OK(thread, &info) {
		return 0
	}
	return info.focus
}

// Bounds returns where w is on the screen.
func (w HWND) Bounds() image.Rectangle {
	var r Rect
	GetWindowRect.Call(w, &r)
	return r.Image()
}

// Client is Bounds without the frame, menu bar and scroll bars.
func (w HWND) Client() image.Rectangle {
	var r Rect
	GetClientRect.Call(w, &r)
	ClientToScreen.Call(w, &r.Min)
	ClientToScreen.Call(w, &r.Max)
	return r.Image().Canon() // a right-to-left window is mirrored
}

// ToScreen converts a box that w has given in reply to a message. Windows stretches a
// program that does not know the monitor's scale, and such a box is as it was before that.
func (w HWND) ToScreen(r Rect) image.Rectangle {
	var monitorDPI, vertical uint32
	GetDpiForMonitor.Call(MonitorFromWindow.Call(w, MONITOR_DEFAULTTONEAREST), 0, &monitorDPI, &vertical)
	dpi := int32(GetDpiForWindow.Int(w))
	for _, p := range []*Point{&r.Min, &r.Max} {
		if dpi > 0 && monitorDPI > 0 {
			p.X, p.Y = p.X*int32(monitorDPI)/dpi, p.Y*int32(monitorDPI)/dpi
		}
		ClientToScreen.Call(w, p)
	}
	return r.Image().Canon()
}

// UseRealPixels has all coordinates in this process be the screen's own, whatever its scale.
func UseRealPixels() {
	const perMonitorV2 = -4
	SetProcessDpiAwarenessContext.Call(perMonitorV2)
}

// Errors of Send, beside ErrTimeout.
var (
	ErrGone   = errors.New("the window is gone")
	ErrDenied = errors.New("it runs with more rights than the host, and Windows keeps the two apart; start it without \"Run as administrator\"")
)

// Send sends a message, and waits up to limit for the answer.
func (w HWND) Send(limit time.Duration, message uint32, wParam, lParam any) (int, error) {
	var result int
	ok, err := SendMessageTimeoutW.Try(w, message, wParam, lParam, 0, max(1, limit.Milliseconds()), &result)
	switch {
	case ok != 0:
		return result, nil
	case !w.Exists():
		return 0, ErrGone
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return 0, ErrDenied
	}
	return 0, ErrTimeout
}

// Msg is MSG.
type Msg struct {
	Window         HWND
	Message        uint32
	WParam, LParam uintptr
	_              [4]uint32
}

// Attach shares this thread's input state with w's, which lets it move the focus there. The thread must be locked.
func (w HWND) Attach() (detach func()) {
	PeekMessageW.Call(new(Msg), 0, 0, 0, 0) // gives this thread a queue
	theirs, _ := w.Thread()
	ours := windows.GetCurrentThreadId()
	AttachThreadInput.Call(ours, theirs, true)
	return func() { AttachThreadInput.Call(ours, theirs, false) }
}
