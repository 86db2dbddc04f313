package win32

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"syscall"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Proc is a function of a system library. Its arguments may be integers, booleans, nil, pointers,
// slices, and strings, which it gets as UTF-16. Memory is pinned for the call, and no longer.
type Proc struct{ lazy *windows.LazyProc }

func library(name string) func(function string) Proc {
	dll := windows.NewLazySystemDLL(name)
	return func(function string) Proc { return Proc{dll.NewProc(function)} }
}

// Call returns the function's result.
func (p Proc) Call(args ...any) uintptr {
	result, _ := p.Try(args...)
	return result
}

// Int is Call for a function that returns 32 bits.
func (p Proc) Int(args ...any) int { return int(int32(p.Call(args...))) }

// OK is Call for a function that returns a BOOL.
func (p Proc) OK(args ...any) bool { return p.Int(args...) != 0 }

// Try also returns the last error, which means something only if the result says so.
// A function that this version of Windows lacks returns 0.
func (p Proc) Try(args ...any) (uintptr, error) {
	if err := p.lazy.Find(); err != nil {
		return 0, err
	}
	return callAddress(p.lazy.Addr(), args)
}

func callAddress(function uintptr, args []any) (uintptr, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	words := make([]uintptr, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			arg = UTF16(text)
		}
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		case v.Kind() == reflect.Bool:
			if v.Bool() {
				words[i] = 1
			}
		default:
			pinner.Pin(v.UnsafePointer())
			words[i] = uintptr(v.UnsafePointer())
		}
	}
	result, _, lastError := syscall.SyscallN(function, words...)
	return result, lastError
}

// UTF16 returns text with a zero after it.
func UTF16(text string) []uint16 { return append(utf16.Encode([]rune(text)), 0) }

// At returns memory that is not Go's.
func At[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// Close closes a handle.
func Close(handle windows.Handle) { _ = windows.CloseHandle(handle) }

// ErrTimeout is OnThread's error for work that has not ended in time.
var ErrTimeout = errors.New("timed out")

// OnThread runs work on a thread of its own. It serves calls that are bound to a thread, and those
// which another program can block. After limit it gives up waiting, so work must share nothing with its caller.
func OnThread[T any](ctx context.Context, limit time.Duration, work func() (T, error)) (zero T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	done := make(chan outcome, 1)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		value, err := work()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return zero, ctx.Err()
	case <-time.After(limit):
		return zero, fmt.Errorf("%w after %s", ErrTimeout, limit)
	}
}
