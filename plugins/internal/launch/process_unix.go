//go:build unix

package launch

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// owns reports whether a process is the program or one that it started.
func (p *process) owns(pid int) bool {
	session, err := unix.Getsid(pid)
	return pid > 0 && err == nil && session == p.cmd.Process.Pid
}

// hasChildren reports whether something that the program started outlives it.
func (p *process) hasChildren() bool { return unix.Kill(-p.cmd.Process.Pid, 0) == nil }
