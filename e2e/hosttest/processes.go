package hosttest

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
)

// Process is a process as /proc shows it.
type Process struct {
	Pid, Parent int
	Command     string // its arguments, with spaces between
	started     string // tells it from a later process with the same id
}

// statOf returns the fields of a process's stat file that follow its name.
func statOf(pid int) ([]string, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	return fields, err == nil && len(fields) >= 20
}

// ProcessorTime is how much of it some processes have had.
func ProcessorTime(t testing.TB, pids ...int) (sum time.Duration) {
	t.Helper()
	for _, pid := range pids {
		fields, ok := statOf(pid)
		if !ok {
			t.Fatalf("process %d has ended", pid)
		}
		for _, field := range fields[11:13] { // user, system
			ticks, _ := strconv.Atoi(field)
			sum += time.Duration(ticks) * time.Second / 100
		}
	}
	return sum
}

// Find returns a live process. A zombie does not count.
func Find(pid int) (Process, bool) {
	fields, ok := statOf(pid)
	if !ok || fields[0] == "Z" {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return Process{Pid: pid, Parent: parent, Command: strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " ")), started: fields[19]}, true
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.Pid)
	return ok && now.started == p.started
}

// Descendants returns the processes below pid.
func Descendants(pid int) []Process {
	children := map[int][]Process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := Find(id); ok {
				children[p.Parent] = append(children[p.Parent], p)
			}
		}
	}
	found := children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].Pid]...)
	}
	return found
}

// Processes returns the host's descendants whose command, without its directory, starts with the given text.
func (h *Host) Processes(command string) (found []Process) {
	for _, p := range Descendants(h.Pid()) {
		if first, _, _ := strings.Cut(p.Command, " "); strings.HasPrefix(p.Command[strings.LastIndex(first, "/")+1:], command) {
			found = append(found, p)
		}
	}
	return found
}

// Descriptors returns how many files the host has open.
func (h *Host) Descriptors() int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", h.Pid()))
	return len(entries)
}

// WaitGone waits until none of the processes runs.
func WaitGone(t testing.TB, processes ...Process) {
	t.Helper()
	for _, p := range processes {
		poll.Until(t, "this process is gone: "+p.Command, func() bool { return !p.Alive() })
	}
}
