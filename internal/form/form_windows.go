package form

import (
	"fmt"
	"image"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// A Form is a top-level window. Its methods are for the function that builds it.
type Form struct {
	Window win32.HWND
	// Record is told each change, as a control's name and its new value.
	Record func(name, value string)
	// Hook, if set, sees each message of the window first.
	Hook func(message uint32, wParam, lParam uintptr)

	dpi      int
	commands []func(code int) // by a control's id, less firstID
}

// firstID is above the ids that Enter and Escape send.
const firstID = 100

// Run shows a form of some size at 96 DPI, and returns when it is closed.
func Run(title string, size image.Point, record func(name, value string), build func(*Form)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	win32.InitCommonControls.Call()
	f := &Form{Record: record}
	window, err := win32.CreateWindowExW.Try(win32.WS_EX_CONTROLPARENT, register(f.handle), title, win32.WS_OVERLAPPEDWINDOW, 0, 0, 100, 100, 0, 0, 0, nil)
	if window == 0 {
		return fmt.Errorf("opening a window: %w", err)
	}
	f.Window, f.dpi = win32.HWND(window), max(96, win32.GetDpiForWindow.Int(window))
	build(f)
	box := f.scale(image.Rectangle{Max: size}.Add(image.Pt(40, 20)))
	win32.SetWindowPos.Call(window, 0, box.Min.X, box.Min.Y, box.Dx(), box.Dy(), win32.SWP_SHOWWINDOW)
	for message := new(win32.Msg); win32.GetMessageW.Int(message, 0, 0, 0) > 0; {
		if !win32.IsDialogMessageW.OK(window, message) {
			win32.TranslateMessage.Call(message)
			win32.DispatchMessageW.Call(message)
		}
	}
	return nil
}

// register makes a window class for one window, and returns its name.
func register(handle func(h win32.HWND, message uint32, wParam, lParam uintptr) uintptr) string {
	const arrow = 32512
	procedure := syscall.NewCallback(handle)
	name := fmt.Sprintf("Deskhost%x", procedure)
	class := struct { // WNDCLASSEXW
		size, _            uint32
		procedure          uintptr
		_                  [3]uintptr
		cursor, background uintptr
		_, name            *uint16
		_                  uintptr
	}{procedure: procedure, cursor: win32.LoadCursorW.Call(0, arrow), background: win32.COLOR_BTNFACE + 1, name: &win32.UTF16(name)[0]}
	class.size = uint32(unsafe.Sizeof(class))
	win32.RegisterClassExW.Call(&class)
	return name
}

func (f *Form) handle(h win32.HWND, message uint32, wParam, lParam uintptr) uintptr {
	if f.Hook != nil {
		f.Hook(message, wParam, lParam)
	}
	switch i := int(uint16(wParam)) - firstID; {
	case message == win32.WM_COMMAND && i >= 0 && i < len(f.commands):
		f.commands[i](int(uint16(wParam >> 16)))
	case message == win32.WM_DESTROY:
		win32.PostQuitMessage.Call(0)
	}
	return win32.DefWindowProcW.Call(h, message, wParam, lParam)
}

func (f *Form) scale(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(f.dpi).Div(96), Max: r.Max.Mul(f.dpi).Div(96)}
}

// Command returns a new id, whose WM_COMMAND goes to do.
func (f *Form) Command(do func(code int)) int {
	f.commands = append(f.commands, do)
	return firstID + len(f.commands) - 1
}

// Add adds a control. If on is set, it gets the control's notifications.
func (f *Form) Add(class, text string, style uint32, box image.Rectangle, on func(h win32.HWND, code int)) (h win32.HWND) {
	id := f.Command(func(code int) {
		if on != nil && h != 0 {
			on(h, code)
		}
	})
	box = f.scale(box)
	h = win32.HWND(win32.CreateWindowExW.Call(0, class, text, win32.WS_CHILD|win32.WS_VISIBLE|style, box.Min.X, box.Min.Y, box.Dx(), box.Dy(), f.Window, id, 0, nil))
	return h
}

// Send sends a message to a control of the form's own.
func Send(h win32.HWND, message uint32, wParam, lParam any) int {
	answer, _ := h.Send(time.Minute, message, wParam, lParam) // it is called directly
	return answer
}

// Text returns a control's text.
func Text(h win32.HWND) string {
	text := make([]uint16, Send(h, win32.WM_GETTEXTLENGTH, 0, 0)+1)
	Send(h, win32.WM_GETTEXT, len(text), text)
	return windows.UTF16ToString(text)
}

// Row is the place of a control in the first column.
func Row(row int) image.Rectangle { return image.Rect(110, 10+30*row, 310, 34+30*row) }

// Label writes a name to the left of a row.
func (f *Form) Label(row int, name string) {
	f.Add("Static", name, 0, image.Rect(10, Row(row).Min.Y+3, 105, Row(row).Max.Y), nil)
}

// Field adds a text field with a label.
func (f *Form) Field(row int, name string, style uint32) win32.HWND {
	f.Label(row, name)
	return f.Add("Edit", "", win32.WS_TABSTOP|win32.WS_BORDER|win32.ES_AUTOHSCROLL|style, Row(row), func(h win32.HWND, code int) {
		if code == win32.EN_CHANGE {
			f.Record(name, Text(h))
		}
	})
}

// Button adds a button of any kind. Each click is recorded with the button's check.
func (f *Form) Button(row int, name string, style uint32) win32.HWND {
	return f.Add("Button", "&"+name, win32.WS_TABSTOP|style, Row(row), func(h win32.HWND, code int) {
		if code == win32.BN_CLICKED {
			f.Record(name, fmt.Sprint(Send(h, win32.BM_GETCHECK, 0, 0)))
		}
	})
}

// DropDown adds a combo box with a label.
func (f *Form) DropDown(row int, name string, style uint32, options ...string) {
	f.Label(row, name)
	box := Row(row)
	box.Max.Y += 100 // for its list
	h := f.Add("ComboBox", "", win32.WS_TABSTOP|style, box, func(h win32.HWND, code int) {
		switch chosen := Send(h, win32.CB_GETCURSEL, 0, 0); {
		case code == win32.CBN_SELCHANGE && chosen >= 0:
			f.Record(name, options[chosen])
		case code == win32.CBN_EDITCHANGE:
			f.Record(name, Text(h))
		}
	})
	for _, option := range options {
		Send(h, win32.CB_ADDSTRING, 0, option)
	}
	Send(h, win32.CB_SETCURSEL, 0, 0)
}

// Menu gives the form a menu bar with one menu. A choice is recorded under the menu's name.
func (f *Form) Menu(name string, items ...string) {
	bar, menu := win32.CreateMenu.Call(), win32.CreatePopupMenu.Call()
	for _, item := range items {
		win32.AppendMenuW.Call(menu, win32.MF_STRING, f.Command(func(int) { f.Record(name, item) }), "&"+item+"\tF9")
	}
	win32.AppendMenuW.Call(bar, win32.MF_POPUP, menu, "&"+name)
	win32.SetMenu.Call(f.Window, bar)
}
