package tree

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/windows/uia"
)

// maxText bounds, in UTF-16 units, a text that a program claims to have.
const maxText = 16 << 20

// An asker sends messages. After a failure it sends no more, and all answers are zero.
type asker struct {
	ctx   context.Context
	limit time.Duration
	err   error

	scratch []uint16
}

// ask runs the questions about one control, and returns their first failure.
func ask(ctx context.Context, h win32.HWND, questions func(*asker)) error {
	a := &asker{ctx: ctx, limit: uia.CallLimit}
	if questions(a); a.err == nil && !h.Exists() {
		return desk.ErrStale
	}
	return a.err
}

// change is ask for messages that a program may yet act on after they have been given up.
func change(ctx context.Context, h win32.HWND, messages func(*asker)) error {
	if err := ask(ctx, h, func(a *asker) { a.send(h, win32.WM_NULL, 0, 0) }); err != nil {
		return err
	}
	err := ask(ctx, h, messages)
	if errors.Is(err, desk.ErrNotResponding) {
		return desk.OutcomeUnknown(err)
	}
	return err
}

// send takes a control that has just been destroyed for an empty one.
func (a *asker) send(h win32.HWND, message uint32, wParam, lParam any) int {
	if a.err == nil {
		a.err = a.ctx.Err()
	}
	if a.err != nil {
		return 0
	}
	answer, err := h.Send(a.limit, message, wParam, lParam)
	switch {
	case errors.Is(err, win32.ErrTimeout):
		a.err = desk.ErrNotResponding
	case errors.Is(err, win32.ErrDenied):
		a.err = err
	}
	return answer
}

// number is send for an answer of 32 bits.
func (a *asker) number(h win32.HWND, message uint32, wParam, lParam any) int {
	return int(int32(a.send(h, message, wParam, lParam)))
}

// units reads up to most units of a control's text, and the length of the whole.
func (a *asker) units(h win32.HWND, most int) (units []uint16, length int) {
	length = max(0, a.number(h, win32.WM_GETTEXTLENGTH, 0, 0))
	units = make([]uint16, min(length, most)+1)
	got := a.number(h, win32.WM_GETTEXT, len(units), units)
	return units[:max(0, min(got, len(units)-1))], length
}

// caption reads a control's text as a name.
func (a *asker) caption(h win32.HWND) string {
	units, _ := a.units(h, 4096)
	return decode(units)
}

func decode(units []uint16) string { return string(utf16.Decode(units)) }

// remoteText is the room for an item's text in a remote block, in UTF-16 units.
const remoteText = 512

// A remote is a block in a control's process. Windows carries a message's data across only for the
// oldest controls; the common controls take addresses of their own process.
type remote struct {
	*asker
	h       win32.HWND
	process windows.Handle
	address uintptr
}

// The block has a structure at its start, and then a text.
const remoteTextAt, remoteSize = 256, 256 + 2*remoteText

func (a *asker) openRemote(h win32.HWND) *remote {
	m := &remote{asker: a, h: h}
	var err error
	if m.process, err = windows.OpenProcess(windows.PROCESS_VM_OPERATION|windows.PROCESS_VM_READ|windows.PROCESS_VM_WRITE, false, uint32(h.PID())); err == nil {
		m.address, err = win32.VirtualAllocEx.Try(m.process, 0, remoteSize, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	}
	if m.address == 0 && a.err == nil && h.Exists() {
		a.err = fmt.Errorf("the items of its %s cannot be read: %w", h.Class(), err)
	}
	return m
}

func (m *remote) close() {
	if m.address != 0 && m.err == nil { // after a time-out the program may still come to write there
		win32.VirtualFreeEx.Call(m.process, m.address, 0, windows.MEM_RELEASE)
	}
	if m.process != 0 {
		win32.Close(m.process)
	}
}

// exchange sends a message whose lParam is a structure, and reads that back.
func exchange[T any](m *remote, message uint32, wParam int, structure *T) int {
	if m.address == 0 {
		return 0
	}
	block := make([]byte, remoteTextAt+2) // with an empty text
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(structure)), unsafe.Sizeof(*structure))
	copy(block, bytes)
	if windows.WriteProcessMemory(m.process, m.address, &block[0], uintptr(len(block)), nil) != nil {
		return 0
	}
	answer := m.number(m.h, message, wParam, m.address)
	_ = windows.ReadProcessMemory(m.process, m.address, &bytes[0], uintptr(len(bytes)), nil)
	return answer
}

func (m *remote) textAddress() uintptr { return m.address + remoteTextAt }

// text reads a text of the other process. A control may answer with an address of its own.
func (m *remote) text(address uintptr) string {
	units := make([]uint16, remoteText)
	// One of its own may end just before memory that cannot be read.
	for room := len(units); room > 0; room /= 2 {
		if windows.ReadProcessMemory(m.process, address, (*byte)(unsafe.Pointer(&units[0])), uintptr(2*room), nil) == nil {
			break
		}
	}
	return windows.UTF16ToString(units)
}

// sharesLayout reports whether a control's process has structures of 64 bits, and lets them be written.
func sharesLayout(h win32.HWND) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.PROCESS_VM_OPERATION, false, uint32(h.PID()))
	if err != nil {
		return false
	}
	defer win32.Close(process)
	var is32 bool
	return windows.IsWow64Process(process, &is32) == nil && !is32
}
