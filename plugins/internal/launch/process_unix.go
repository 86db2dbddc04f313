//go:build unix

package launch

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	logTail       = 2000 // bytes of standard error in a report
	logLimit      = 1 << 20
	logCheckEvery = 10 * time.Second
)

// A process is a started program. It is in a session of its own, and its standard
// error is a nameless file and no pipe, so that it outlives the plugin.
type process struct {
	cmd    *exec.Cmd
	log    *os.File
	exited chan struct{}
}

func start(argv []string) (*process, error) {
	temp, err := os.CreateTemp("", "stderr")
	if err != nil {
		return nil, err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	log, err := os.OpenFile(temp.Name(), os.O_RDWR|os.O_APPEND, 0) // appending lets release empty it
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), log: log, exited: make(chan struct{})}
	p.cmd.Stderr = log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		log.Close()
		return nil, startError(argv[0], err)
	}
	go func() {
		_ = p.cmd.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()
	return p, nil
}

// release keeps the log small for as long as the program runs.
func (p *process) release() {
	defer p.log.Close()
	tick := time.NewTicker(logCheckEvery)
	defer tick.Stop()
	for {
		select {
		case <-p.exited:
			return
		case <-tick.C:
			if info, err := p.log.Stat(); err == nil && info.Size() > logLimit {
				_ = p.log.Truncate(0) // tried again at the next tick
			}
		}
	}
}

// stderr returns the end of the program's standard error.
func (p *process) stderr() string {
	info, err := p.log.Stat()
	if err != nil || info.Size() == 0 {
		return ""
	}
	tail, _ := io.ReadAll(io.NewSectionReader(p.log, max(0, info.Size()-logTail), logTail))
	return strings.ToValidUTF8(strings.TrimSpace(string(tail)), "\ufffd")
}

func (p *process) pid() int { return p.cmd.Process.Pid }

// state is how it ended, once it has.
func (p *process) state() *os.ProcessState { return p.cmd.ProcessState }

// owns reports whether a process is the program or one that it started.
func (p *process) owns(pid int) bool {
	session, err := unix.Getsid(pid)
	return pid > 0 && err == nil && session == p.cmd.Process.Pid
}

// hasChildren reports whether something that the program started outlives it.
func (p *process) hasChildren() bool { return unix.Kill(-p.cmd.Process.Pid, 0) == nil }

func lookPath(program string) (string, error) { return exec.LookPath(program) }

// programsFor lists what opens a kind of document, the best first.
func programsFor(k kind) []string {
	if k.name == page.name { // xdg-open would look for the same browsers
		return k.programs
	}
	return append(slices.Clone(k.programs), genericOpener)
}

// genericOpener asks the desktop's own settings. It serves what is of no known kind, or has none of its programs.
const genericOpener = "xdg-open"
