package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

const bufferSize = 256 << 10

// Listen listens on a pipe that only this user can open, and only from this machine. It makes no file.
//
// It is not go-winio's, which keeps an instance that it never serves. Wine connects clients to that.
func Listen(path string) (net.Listener, error) {
	p, err := pipeFor(path)
	if err != nil {
		return nil, err
	}
	l := &listener{pipe: p}
	if l.security, err = windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", p.user)); err != nil {
		return nil, err
	}
	if l.waiting, err = l.instance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE); err != nil {
		return nil, &fs.PathError{Op: "listen", Path: path, Err: err}
	}
	if l.closing, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(l.waiting))
	}
	return l, nil
}

type listener struct {
	pipe
	security *windows.SECURITY_DESCRIPTOR
	closing  windows.Handle // an event that interrupts Accept
	once     sync.Once

	accepting sync.Mutex
	// waiting is the instance for the next client, and 0 after Close. There always is one, so the name stays ours.
	waiting windows.Handle
	// These are not on a stack, which may move while the system has their addresses.
	request windows.Overlapped
	events  [2]windows.Handle
}

func (l *listener) instance(flags uint32) (windows.Handle, error) {
	attributes := windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: l.security}
	return windows.CreateNamedPipe(l.name, flags|windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED, windows.PIPE_REJECT_REMOTE_CLIENTS,
		windows.PIPE_UNLIMITED_INSTANCES, bufferSize, bufferSize, 0, &attributes)
}

func (l *listener) Accept() (net.Conn, error) {
	l.accepting.Lock()
	defer l.accepting.Unlock()
	if l.waiting == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := l.instance(0)
	if err != nil {
		return nil, err
	}
	accepted := l.conn(l.waiting)
	l.waiting = next
	return accepted, nil
}

func (l *listener) awaitClient() error {
	runtime.LockOSThread() // the request is cancelled if its thread ends, as one that another goroutine takes over may
	defer runtime.UnlockOSThread()
	connected, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(connected) //nolint:errcheck // nothing to do about it
	l.request, l.events = windows.Overlapped{HEvent: connected}, [2]windows.Handle{connected, l.closing}
	err = windows.ConnectNamedPipe(l.waiting, &l.request)
	switch {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA): // it has come, and may have gone
		return nil
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	if which, _ := windows.WaitForMultipleObjects(l.events[:], false, windows.INFINITE); which != windows.WAIT_OBJECT_0 {
		_ = windows.CancelIoEx(l.waiting, &l.request)
	}
	if err = windows.GetOverlappedResult(l.waiting, &l.request, new(uint32), true); errors.Is(err, windows.ERROR_OPERATION_ABORTED) {
		return net.ErrClosed
	}
	return err
}

func (l *listener) Addr() net.Addr { return l.pipe }

func (l *listener) Close() (err error) {
	l.once.Do(func() {
		_ = windows.SetEvent(l.closing)
		l.accepting.Lock()
		defer l.accepting.Unlock()
		err = errors.Join(windows.CloseHandle(l.waiting), windows.CloseHandle(l.closing))
		l.waiting = 0
	})
	return err
}
