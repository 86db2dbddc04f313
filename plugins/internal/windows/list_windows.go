package windows

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// windows is desk.Windows. A WindowID is the window's handle, of which only 32 bits count.
type windows struct{}

func (windows) List() ([]desk.Window, error)   { return listed(false), nil }
func (windows) Popups() ([]desk.Window, error) { return listed(true), nil }

func listed(popups bool) (found []desk.Window) {
	for _, h := range slices.Backward(win32.TopLevel()) {
		if isShown(h) && isPopup(h) == popups {
			found = append(found, describe(h))
		}
	}
	return found
}

// isShown leaves out what a person does not take for a window: the wallpaper, shadows, overlays and hidden helpers.
func isShown(h win32.HWND) bool {
	const thinnest = 12 // some programs make their borders of windows
	if !h.IsVisible() || isCloaked(h) {
		return false
	}
	switch h.Class() {
	case "Progman", "WorkerW", "SysShadow", "#32769":
		return false
	case "tooltips_class32":
		return true
	}
	const overlay = win32.WS_EX_LAYERED | win32.WS_EX_TRANSPARENT
	size := h.Bounds().Size()
	return win32.IsIconic.OK(h) || h.ExStyle()&overlay != overlay && min(size.X, size.Y) >= thinnest
}

// isCloaked reports a window on another virtual desktop, or of an app that is suspended.
func isCloaked(h win32.HWND) bool {
	var cloaked uint32
	win32.DwmGetWindowAttribute.Call(h, sys.DWMWA_CLOAKED, &cloaked, unsafe.Sizeof(cloaked))
	return cloaked != 0
}

// isPopup knows the system's own by their class. Another is a bare window of the active program that is not itself active.
func isPopup(h win32.HWND) bool {
	switch h.Class() {
	case "#32768", "ComboLBox", "tooltips_class32":
		return true
	}
	style, active := h.Style(), win32.Foreground()
	isBare := style&win32.WS_POPUP != 0 && style&win32.WS_CAPTION != win32.WS_CAPTION
	isAside := h.ExStyle()&(win32.WS_EX_TOOLWINDOW|win32.WS_EX_NOACTIVATE) != 0
	return isBare && isAside && h != active && h.PID() == active.PID() && !isTaskbar(h)
}

func isTaskbar(h win32.HWND) bool {
	return h.Class() == "Shell_TrayWnd" || h.Class() == "Shell_SecondaryTrayWnd"
}

func describe(h win32.HWND) desk.Window {
	w := desk.Window{
		ID: desk.WindowID(h), Title: h.Title(), PID: h.PID(),
		Bounds: seenBounds(h), Client: h.Client(),
		Active: h == win32.Foreground(), Minimized: win32.IsIconic.OK(h), Maximized: win32.IsZoomed.OK(h),
		Popup: isPopup(h), Type: "normal", CanPing: true,
	}
	w.App = programOf(w.PID)
	w.Instance = w.App + ".exe"
	w.Content, w.Visible = w.Client, !w.Minimized
	if owner := h.Owner(); owner != 0 && owner.IsVisible() {
		w.TransientFor, w.Modal = desk.WindowID(owner), !owner.IsEnabled() && !w.Popup
	}
	switch class := h.Class(); {
	case class == "tooltips_class32":
		w.Type = "tooltip"
	case w.Popup:
		w.Type = "popup_menu"
	case isTaskbar(h):
		w.Type = "dock"
	case class == "#32770", w.Modal:
		w.Type = "dialog"
	}
	return w
}

// seenBounds leaves out the unseen border by which a window is resized.
func seenBounds(h win32.HWND) image.Rectangle {
	var r win32.Rect
	if win32.DwmGetWindowAttribute.Int(h, sys.DWMWA_EXTENDED_FRAME_BOUNDS, &r, unsafe.Sizeof(r)) != 0 || r.Image().Empty() {
		return h.Bounds()
	}
	return r.Image()
}

// programOf names a process's file, without its directory and ".exe".
func programOf(pid int) string {
	process, err := sys.OpenProcess(sys.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return ""
	}
	defer win32.Close(process)
	path := make([]uint16, 1024)
	size := uint32(len(path))
	if sys.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	name := filepath.Base(sys.UTF16ToString(path))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (windows) Get(id desk.WindowID) (desk.Window, error) {
	// Many programs only hide a window that is closed.
	if h := win32.HWND(id); h.IsVisible() {
		return describe(h), nil
	}
	return desk.Window{}, desk.ErrWindowGone
}

func (windows) Active() (desk.Window, bool, error) {
	if h := win32.Foreground(); isShown(h) {
		return describe(h), true, nil
	}
	return desk.Window{}, false, nil
}

func (ws windows) KeyWindow() (desk.Window, bool, error) { return ws.Active() }

func (windows) At(p image.Point) (desk.Window, bool, error) {
	if h := rootAt(p); isShown(h) {
		return describe(h), true, nil
	}
	// WindowFromPoint passes over a window that a dialog has disabled.
	for _, h := range win32.TopLevel() {
		if !h.IsEnabled() && isShown(h) && p.In(seenBounds(h)) {
			return describe(h), true, nil
		}
	}
	return desk.Window{}, false, nil
}

func rootAt(p image.Point) win32.HWND {
	byValue := uint64(uint32(p.X)) | uint64(uint32(p.Y))<<32
	return win32.HWND(win32.WindowFromPoint.Call(byValue)).Root()
}
