//go:build !unix

package launch

import "syscall"

func ownSession() *syscall.SysProcAttr { return nil }

func (p *process) owns(pid int) bool { return pid == p.cmd.Process.Pid }

func (p *process) hasChildren() bool { return false }
