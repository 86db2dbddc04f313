package socket

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"
)

// busyPause is the wait for a listener that has just accepted another client.
const busyPause = 5 * time.Millisecond

// A pipe is the named pipe that stands for a path. It is a net.Addr.
type pipe struct {
	path string
	name *uint16
	user *windows.SID
}

func (pipe) Network() string  { return "pipe" }
func (p pipe) String() string { return p.path }

func pipeFor(path string) (pipe, error) {
	token, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return pipe{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return pipe{}, err
	}
	sum := sha256.Sum256([]byte(token.User.Sid.String() + " " + strings.ToLower(longName(path))))
	name, err := windows.UTF16PtrFromString(fmt.Sprintf(`\\.\pipe\deskhost-%x`, sum[:16]))
	return pipe{path, name, token.User.Sid}, err
}

// longName gives one spelling to a directory that also has a short name, as TEMP often does.
func longName(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// Dial connects to whoever listens at path. Anyone can take a pipe's name first, so it checks the owner.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	p, err := pipeFor(path)
	if err != nil {
		return nil, err
	}
	handle, err := p.open(ctx)
	if err == nil {
		if err = checkOwner(handle, p.user); err == nil {
			return p.conn(handle), nil
		}
		_ = windows.CloseHandle(handle)
	}
	return nil, &fs.PathError{Op: "dial", Path: path, Err: err}
}

func (p pipe) open(ctx context.Context) (windows.Handle, error) {
	const flags = windows.FILE_FLAG_OVERLAPPED | windows.SECURITY_SQOS_PRESENT | windows.SECURITY_ANONYMOUS // the listener cannot act as us
	for ; ctx.Err() == nil; time.Sleep(busyPause) {
		handle, err := windows.CreateFile(p.name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, flags, 0)
		if !errors.Is(err, windows.ERROR_PIPE_BUSY) {
			return handle, err
		}
	}
	return 0, ctx.Err()
}

func checkOwner(handle windows.Handle, user *windows.SID) error {
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := security.Owner()
	if err == nil && (owner == nil || !owner.Equals(user)) {
		return errors.New("its pipe belongs to another user")
	}
	return err
}

// conn is one end of a pipe. Go gives a file with overlapped I/O its deadlines.
type conn struct {
	*os.File
	address pipe
}

func (p pipe) conn(handle windows.Handle) conn { return conn{os.NewFile(uintptr(handle), p.path), p} }

func (c conn) LocalAddr() net.Addr  { return c.address }
func (c conn) RemoteAddr() net.Addr { return c.address }

// Read gives a time-out as a net.Error, which net/http looks for.
func (c conn) Read(b []byte) (int, error) {
	n, err := c.File.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}
