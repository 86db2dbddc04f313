package cgroup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	mountPoint = "/sys/fs/cgroup"
	// leaf takes the processes of the parent, since a cgroup that hands controllers down can have none of its own.
	leaf = "deskhost"
)

var parent struct {
	sync.Mutex
	dir string
}

// parentDir returns the cgroup below which the host makes its desktops'. The first call moves the host.
func parentDir() (string, error) {
	parent.Lock()
	defer parent.Unlock()
	if parent.dir != "" {
		return parent.dir, nil
	}
	dir, err := delegatedDir()
	if err == nil {
		err = vacate(dir)
	}
	if err != nil {
		return "", err
	}
	removeStale(dir)
	parent.dir = dir
	return dir, nil
}

// ownDir returns the host's cgroup, or the parent of the leaf that an earlier host has left its starter in.
func ownDir() (string, error) {
	var fs unix.Statfs_t
	if unix.Statfs(mountPoint, &fs) != nil || fs.Type != unix.CGROUP2_SUPER_MAGIC {
		return "", errors.New("there is no cgroup v2 at " + mountPoint)
	}
	text, err := os.ReadFile("/proc/self/cgroup")
	_, own, _ := strings.Cut(string(text), "0::")
	return filepath.Join(mountPoint, strings.TrimSuffix(strings.TrimSpace(own), "/"+leaf)), err
}

// delegatedDir returns a cgroup that no service manager will change.
func delegatedDir() (string, error) {
	dir, err := ownDir()
	if err != nil {
		return "", err
	}
	_, noSystemd := os.Stat("/run/systemd/system")
	_, notMarked := unix.Getxattr(dir, "user.delegate", nil)
	mayWrite := unix.Access(dir, unix.W_OK) == nil
	isService := os.Getenv("SYSTEMD_EXEC_PID") == strconv.Itoa(os.Getpid())
	switch {
	case noSystemd != nil && !mayWrite:
		return "", fmt.Errorf("the host may not write to its cgroup, %s", dir)
	case noSystemd != nil, mayWrite && notMarked == nil:
		return dir, nil
	case isService && mayWrite && os.Geteuid() != 0: // systemd marks nothing before version 251
		return dir, nil
	case isService: // in a scope it would escape its unit's own limits
		return "", errors.New("the host's systemd unit needs Delegate=yes")
	}
	return enterScope()
}

// enterScope has systemd move the host to a scope of its own.
func enterScope() (string, error) {
	manager, unit := "--user", fmt.Sprintf("deskhost-%d.scope", os.Getpid())
	if os.Geteuid() == 0 {
		manager = "--system"
	}
	said, err := exec.Command("busctl", manager, "call", "org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
		"StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", "2", "PIDs", "au", "1", strconv.Itoa(os.Getpid()), "Delegate", "b", "true", "0").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("systemd gave the host no cgroup (%w: %s); log in with a systemd user session, or use a unit with Delegate=yes", err, strings.TrimSpace(string(said)))
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if dir, err := ownDir(); err != nil || filepath.Base(dir) == unit {
			return dir, err
		}
	}
	return "", fmt.Errorf("systemd did not move the host to %s", unit)
}

// vacate moves a cgroup's processes to its leaf.
func vacate(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "cgroup.type")); err != nil {
		return nil // the machine's root, which may keep them
	}
	if err := os.MkdirAll(filepath.Join(dir, leaf), 0o755); err != nil {
		return err
	}
	for range 100 { // they may be forking
		pids, err := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
		if err != nil || len(pids) == 0 {
			return err
		}
		for pid := range strings.FieldsSeq(string(pids)) {
			if err := write(filepath.Join(dir, leaf), "cgroup.procs", pid); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
		}
	}
	return fmt.Errorf("the processes in %s cannot all be moved", dir)
}

// removeStale removes the groups of hosts that were killed. The kernel refuses one that is in use.
func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var host, number int
		if _, err := fmt.Sscanf(entry.Name(), groupName, &host, &number); err == nil && (host == os.Getpid() || errors.Is(unix.Kill(host, 0), unix.ESRCH)) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// write sets a file that the kernel has made.
func write(dir, name, value string) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return errors.Join(err, file.Close())
}
