package apps

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lookEvery is how often a wait looks at processes, which are not our children and so send no signal.
const lookEvery = 20 * time.Millisecond

// Process is one process of an application.
type Process struct {
	PID, Parent, Session int
	Name                 string // its first 15 bytes
	state                byte
}

// Processes returns the live processes below a desktop's server, parents first, other than the
// desktop's services and plugins. Those share the server's session; each application has its own.
func Processes(server int) (found []Process) {
	children := map[int][]Process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if p, ok := readProcess(entry.Name()); ok && p.state != 'Z' {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	own, _ := unix.Getsid(server)
	for queue := children[server]; len(queue) > 0; queue = append(queue[1:], children[queue[0].PID]...) {
		if queue[0].Session != own {
			found = append(found, queue[0])
		}
	}
	return found
}

func readProcess(id string) (p Process, ok bool) {
	// The line is "pid (name) state parent group session ...", and the name may hold anything.
	stat, _ := os.ReadFile("/proc/" + id + "/stat")
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if open < 0 || end < open {
		return p, false
	}
	var group int
	var err error
	p.Name = string(stat[open+1 : end])
	if p.PID, err = strconv.Atoi(id); err == nil {
		_, err = fmt.Sscanf(string(stat[end+1:]), " %c %d %d %d", &p.state, &p.Parent, &group, &p.Session)
	}
	return p, err == nil
}

// App returns the process's own command line and directory.
func (p Process) App() App {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.PID))
	app := App{Command: strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")}
	if len(app.Command) == 1 && strings.Contains(app.Command[0], " -") { // it has rewritten that as a title
		app.Command = strings.Fields(app.Command[0])
	}
	app.Dir, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", p.PID))
	return app
}

// Interrupt sends SIGINT if the process has a handler for it, and reports whether it did.
// Chromium handles only the first; a second would end it without a word.
func (p Process) Interrupt() bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID))
	_, rest, _ := strings.Cut(string(status), "SigCgt:")
	var caught uint64
	_, _ = fmt.Sscanf(rest, "%x", &caught)
	return caught&(1<<(syscall.SIGINT-1)) != 0 && syscall.Kill(p.PID, syscall.SIGINT) == nil
}

// Await waits until done, which is given the applications' processes, says true. It reports false after limit.
func Await(server int, limit time.Duration, done func([]Process) bool) bool {
	overdue, look := time.After(limit), time.Tick(lookEvery)
	for !done(Processes(server)) {
		select {
		case <-look:
		case <-overdue:
			return false
		}
	}
	return true
}

// Close asks every application to end, and gives them limit to do so. Only a program's first
// process is asked, which ends its helpers in the right order; what it leaves behind is asked next.
func Close(server int, limit time.Duration) {
	asked, browsers := map[int]bool{}, map[int]bool{} // by process, and by session
	Await(server, limit, func(all []Process) bool {
		sessions := map[int]int{}
		for _, p := range all {
			sessions[p.PID] = p.Session
			if !browsers[p.Session] && HabitsOf(p.Name).WritesAtInterrupt {
				browsers[p.Session] = p.Interrupt()
			}
		}
		for _, p := range all {
			isFirst := sessions[p.Parent] != p.Session
			if isFirst && !asked[p.PID] && !browsers[p.Session] {
				asked[p.PID] = true
				_ = syscall.Kill(p.PID, syscall.SIGTERM)
			}
		}
		return len(all) == 0
	})
}

// resumeScript lets processes go on at the end of its stdin, and so also if we are killed.
const resumeScript = `read _; kill -s CONT "$@"`

// Pause stops the applications until resume is called, so that their files stand still.
// Parents stop first and go on last, or a shell would take its job for suspended.
func Pause(server int) (resume func(), err error) {
	running := slices.DeleteFunc(Processes(server), func(p Process) bool { return p.state == 'T' })
	if len(running) == 0 {
		return func() {}, nil
	}
	guard := exec.Command("/bin/sh", "-c", resumeScript, "deskhost-resume")
	for _, p := range slices.Backward(running) {
		guard.Args = append(guard.Args, strconv.Itoa(p.PID))
	}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("pausing the applications: %w", err)
	}
	for _, p := range running {
		_ = syscall.Kill(p.PID, syscall.SIGSTOP)
	}
	// A process stops only after the write that it is in.
	Await(server, time.Second, func(all []Process) bool {
		return !slices.ContainsFunc(all, func(p Process) bool { return p.state == 'R' || p.state == 'D' })
	})
	return func() {
		_ = lifeline.Close()
		_ = guard.Wait() // it fails for a process that has ended meanwhile
	}, nil
}
