package serve

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
)

// pipeSize trades a few wake-ups for each image against the kernel's allowance
// of 64 MiB for all of one user's pipes.
const pipeSize = 256 << 10

// Main serves one desktop on standard input and output, until the host leaves or
// the desktop dies. It waits for every child of this process, so nothing else in
// the process may start one.
func Main() error {
	stream, err := takeStdio()
	if err != nil {
		return err
	}
	defer stream.Close()
	// Whoever started us may kill our process group when the host dies. We learn
	// of that death from the end of the stream, and must live to clear up.
	_, _ = unix.Setsid()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()

	if os.Getenv("PATH") == "" { // as for the first process of a machine
		_ = os.Setenv("PATH", SystemPath)
	}
	family, err := newFamily()
	if err != nil {
		return err
	}
	d := &desk{family: family}
	defer d.close()
	return link.Serve(ctx, stream, d.open)
}

type stdio struct{ in, out *os.File }

func (s stdio) Read(p []byte) (int, error)  { return s.in.Read(p) }
func (s stdio) Write(p []byte) (int, error) { return s.out.Write(p) }
func (s stdio) Close() error                { return errors.Join(s.in.Close(), s.out.Close()) }

// takeStdio copies the standard streams to descriptors that Go polls, which is
// faster than a blocked thread, and on which a broken pipe is only an error.
func takeStdio() (stdio, error) {
	if mode, err := unix.IoctlGetTermios(0, unix.TCGETS); err == nil && mode.Lflag&unix.ICANON != 0 {
		return stdio{}, errTerminal
	}
	// What we inherited, such as our own executable, is not for our children.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	var files [2]*os.File
	for i := range files {
		fd, err := unix.FcntlInt(uintptr(i), unix.F_DUPFD_CLOEXEC, 3)
		if err == nil {
			err = unix.SetNonblock(fd, true)
		}
		if err != nil {
			return stdio{}, os.NewSyscallError("fcntl", err)
		}
		files[i] = os.NewFile(uintptr(fd), "link")
	}
	_, _ = unix.FcntlInt(1, unix.F_SETPIPE_SZ, pipeSize) // it may not be a pipe
	return stdio{in: files[0], out: files[1]}, nil
}
