//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// guardScript leads the process group and waits for the end of its stdin, which
// only this program holds open. So the group dies with us, after SIGKILL too and
// with no help from the program in it. Pdeathsig would miss grandchildren, and
// fires when the spawning thread exits. A line on its stdin names a program
// that is to be pursued into a group of its own, such as timeout(1) founds.
const guardScript = `trap '' HUP INT TERM; read pid; read _; [ -z "$pid" ] || kill -KILL "-$pid" "$pid"; [ -z "$1" ] || rm -rf -- "$1"; kill -KILL 0`

type group struct {
	guard    *exec.Cmd
	lifeline io.Closer
	pursue   bool

	mu     sync.Mutex
	member *os.Process
	killed bool // after this the group's id may be reused
}

func startInGroup(cmd *exec.Cmd, scratch string, pursue bool) (*group, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript, "deskhost-guard", scratch)
	guard.Env = []string{"PATH=/usr/bin:/bin"}
	guard.Dir = "/"
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting the process guard: %s", err.Error())
	}
	g := &group{guard: guard, lifeline: lifeline, pursue: pursue}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, guard.Process.Pid
	if err := cmd.Start(); err != nil {
		g.close()
		return nil, err
	}
	g.member = cmd.Process
	if pursue {
		_, _ = fmt.Fprintln(lifeline, g.member.Pid)
	}
	return g, nil
}

func (g *group) kill()      { g.signal(syscall.SIGKILL) }
func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) signal(sig syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.killed {
		return
	}
	g.killed = sig == syscall.SIGKILL
	_ = syscall.Kill(-g.guard.Process.Pid, sig)
	if g.member != nil && g.pursue {
		_ = syscall.Kill(-g.member.Pid, sig)
	}
	if g.member != nil && g.killed {
		_ = g.member.Kill() // it may have left the group
	}
}

func (g *group) close() {
	g.kill()
	_ = g.guard.Wait()
	_ = g.lifeline.Close()
}

func explainEnd(err error) error { return err }

// selfPath survives an upgrade that replaces the file under a running host.
func selfPath(name string) string {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	return name
}

// shortTempDir leaves room for Chromium's socket, two directories down, within the 104 bytes of an address.
func shortTempDir() string {
	if dir := os.TempDir(); len(dir) <= 30 {
		return dir
	}
	return "/tmp"
}
