package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"sync"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// Names that the plugins of one signed-in session share.
const (
	lockName = `Local\deskhost-input`
	// heldName exists while a process lives that has left a key or button down.
	heldName = `Local\deskhost-input-held`
)

// input is desk.Input. The lock guards its fields.
type input struct {
	recovered   bool       // from the death of an earlier process
	held        sys.Handle // of heldName
	lastClick   click
	clickUnread bool // so keys must wait, since they go to the window that is active when they are sent

	mu sync.Mutex // is held with the lock, whose order Go's memory model does not know
}

func (in *input) Lock(ctx context.Context) (unlock func(), err error) {
	taken, release := make(chan error), make(chan struct{})
	var abandoned bool
	go func() {
		runtime.LockOSThread() // a mutex belongs to the thread that took it
		defer runtime.UnlockOSThread()
		mutex, err := sys.CreateMutex(nil, false, &win32.UTF16(lockName)[0])
		if mutex != 0 {
			defer win32.Close(mutex)
			abandoned, err = take(ctx, mutex)
		}
		if taken <- err; err == nil {
			<-release
			_ = sys.ReleaseMutex(mutex)
		}
	}()
	if err := <-taken; err != nil {
		return nil, fmt.Errorf("wait for another program's input to end: %w", err)
	}
	in.mu.Lock()
	if abandoned || !in.recovered && !isHeld() {
		_ = in.ReleaseAll() // a failure shows at the next input
	}
	in.recovered = true
	return func() {
		in.mu.Unlock()
		close(release)
	}, nil
}

func take(ctx context.Context, mutex sys.Handle) (abandoned bool, err error) {
	for ctx.Err() == nil {
		outcome, err := sys.WaitForSingleObject(mutex, uint32(pollEvery.Milliseconds()))
		if outcome != uint32(sys.WAIT_TIMEOUT) {
			return outcome == sys.WAIT_ABANDONED, err
		}
	}
	return false, ctx.Err()
}

// noteHeld keeps the next process to start from releasing what this one leaves down.
func (in *input) noteHeld() {
	if in.held == 0 {
		in.held, _ = sys.CreateEvent(nil, 0, 0, &win32.UTF16(heldName)[0])
	}
}

func isHeld() bool {
	event, err := sys.OpenEvent(sys.SYNCHRONIZE, false, &win32.UTF16(heldName)[0])
	if err == nil {
		win32.Close(event)
	}
	return err == nil
}

// Flush is CatchUp: here a program moves the focus itself, when it reads the click.
func (in *input) Flush(ctx context.Context) error { return in.CatchUp(ctx) }

func (*input) CatchUp(ctx context.Context) error {
	active := desk.Window{ID: desk.WindowID(win32.Foreground())}
	if err := (windows{}).Ping(ctx, active, desk.BriefWait); !errors.Is(err, desk.ErrStalled) {
		return err
	}
	return nil
}

func (*input) ReleaseAll() error {
	var events []event
	for _, b := range buttons {
		if isDown(b.key) {
			events = append(events, mouseEvent(b.up, image.Point{}, b.data))
		}
	}
	for key := virtualKey(win32.VK_BACK); key < 0xff; key++ {
		hasSides := key == win32.VK_SHIFT || key == win32.VK_CONTROL || key == win32.VK_MENU
		if !hasSides && isDown(key) {
			events = append(events, stroke{key: key}.up())
		}
	}
	return send(events...)
}

func isDown(key virtualKey) bool { return win32.GetAsyncKeyState.Call(key)&0x8000 != 0 }

// event is INPUT, whose union is as large as MOUSEINPUT.
type event struct {
	kind  uint32
	union [4]uint64
}

type mouseInput struct {
	x, y, data int32
	flags      uint32
}

func (e *event) mouse() *mouseInput { return (*mouseInput)(unsafe.Pointer(&e.union)) }

func mouseEvent(flags uint32, to image.Point, data int32) event {
	e := event{kind: win32.INPUT_MOUSE}
	*e.mouse() = mouseInput{int32(to.X), int32(to.Y), data, flags}
	return e
}

func keyEvent(flags uint32, key virtualKey, scan uint16) event {
	type keyInput struct {
		key   virtualKey
		scan  uint16
		flags uint32
	}
	e := event{kind: win32.INPUT_KEYBOARD}
	*(*keyInput)(unsafe.Pointer(&e.union)) = keyInput{key, scan, flags}
	return e
}

// send puts events into the input stream, with nobody else's between them.
func send(events ...event) error {
	if len(events) > 0 && win32.SendInput.Int(len(events), events, unsafe.Sizeof(events[0])) != len(events) {
		return errors.New("the input was refused; " + noScreen)
	}
	return nil
}

// checkRights refuses a window whose input Windows would drop without a word.
func checkRights(h win32.HWND) error {
	if sys.GetCurrentProcessToken().IsElevated() {
		return nil
	}
	process, err := sys.OpenProcess(sys.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(h.PID()))
	if err != nil {
		return nil
	}
	defer win32.Close(process)
	var token sys.Token
	if sys.OpenProcessToken(process, sys.TOKEN_QUERY, &token) != nil {
		return nil
	}
	defer token.Close()
	if token.IsElevated() {
		return fmt.Errorf("window %s takes no input: %w", describe(h), win32.ErrDenied)
	}
	return nil
}

// stallDeadline is when a program that is asked now has stalled.
func stallDeadline() time.Time { return time.Now().Add(desk.StallLimit) }
