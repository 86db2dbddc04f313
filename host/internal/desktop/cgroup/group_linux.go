package cgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/internal/archive"
)

const (
	groupName = "desktop-%d-%d" // the host's process id, and a number
	cpuPeriod = 100_000         // microseconds
)

var lastGroup atomic.Int64

// Group holds the processes of one desktop.
type Group struct {
	dir    *os.File
	limits config.Limits
}

// New makes an empty group. It fails unless the kernel has taken every limit.
func New(limits config.Limits) (*Group, error) {
	parent, err := parentDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(parent, fmt.Sprintf(groupName, os.Getpid(), lastGroup.Add(1)))
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	g := &Group{limits: limits}
	if err = setLimits(dir, limits); err == nil {
		g.dir, err = os.Open(dir)
	}
	if err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	return g, nil
}

func setLimits(dir string, limits config.Limits) error {
	for _, limit := range []struct {
		wanted            bool
		controller, value string
	}{
		{limits.Memory > 0, "memory", strconv.FormatInt(limits.Memory, 10)},
		{limits.Processes > 0, "pids", strconv.Itoa(limits.Processes)},
		{limits.CPUs > 0, "cpu", fmt.Sprint(int(limits.CPUs*cpuPeriod), cpuPeriod)},
	} {
		if !limit.wanted {
			continue
		}
		if err := write(filepath.Dir(dir), "cgroup.subtree_control", "+"+limit.controller); err != nil {
			return fmt.Errorf("the %s controller is not delegated to the host's cgroup: %w", limit.controller, err)
		}
		if err := write(dir, limit.controller+".max", limit.value); err != nil {
			return err
		}
	}
	if limits.Memory == 0 {
		return nil
	}
	if err := write(dir, "memory.swap.max", "0"); err != nil && !errors.Is(err, fs.ErrNotExist) { // a kernel without swap has none
		return err
	}
	return write(dir, "memory.oom.group", "1") // half a desktop would fail in ways that name no cause
}

// Hold makes cmd start in the group, so that it has no moment outside.
func (g *Group) Hold(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.UseCgroupFD, cmd.SysProcAttr.CgroupFD = true, int(g.dir.Fd())
}

// Exceeded names the limit that the group has run into, or is nil. That of the CPU only slows it down.
func (g *Group) Exceeded() error {
	switch {
	case g.limits.Memory > 0 && g.happened("memory.events", "oom"):
		return fmt.Errorf("it ran into its memory limit of %s; do less at once, or raise desktop.memory", archive.Size(g.limits.Memory))
	case g.limits.Processes > 0 && g.happened("pids.events", "max"):
		return fmt.Errorf("it ran into its limit of %d processes and threads; do less at once, or raise desktop.processes", g.limits.Processes)
	}
	return nil
}

func (g *Group) happened(file, event string) bool {
	counts, _ := os.ReadFile(filepath.Join(g.dir.Name(), file))
	for line := range strings.Lines(string(counts)) {
		if name, count, _ := strings.Cut(strings.TrimSpace(line), " "); name == event {
			return count != "0"
		}
	}
	return false
}

// Kill ends the group's processes, where the kernel can (5.14).
func (g *Group) Kill() { _ = write(g.dir.Name(), "cgroup.kill", "1") }

// Remove kills what is left, and removes the group.
func (g *Group) Remove() (err error) {
	defer g.dir.Close()
	g.Kill()
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err = os.Remove(g.dir.Name()); !errors.Is(err, syscall.EBUSY) {
			break
		}
	}
	return err
}
