//go:build linux

package qemu

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
)

func settings(disk, network string) config.Desktop {
	return config.Desktop{
		Screen: config.Size{Width: 1280, Height: 800}, Network: network, TempSize: 64 << 20,
		QEMU: config.QEMU{Disk: disk, Memory: 512 << 20, CPUs: 1, Accel: "auto"},
	}
}

// emptyImage makes the named files, with nothing in them, and returns the disk's path.
func emptyImage(t *testing.T, names ...string) string {
	dir := filepath.Join(t.TempDir(), "été, 2 disks")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "desktop.qcow2")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}

func TestNewNamesWhatIsMissing(t *testing.T) {
	for missing, present := range map[string][]string{
		"desktop.qcow2": {"vmlinuz", "initrd"},
		"vmlinuz":       {"desktop.qcow2", "initrd"},
		"initrd":        {"desktop.qcow2", "vmlinuz"},
	} {
		disk := emptyImage(t, present...)
		_, err := New(settings(disk, "none"), hclog.NewNullLogger())
		wantError(t, err, filepath.Join(filepath.Dir(disk), missing), "deploy/build-image")
	}
	t.Setenv("PATH", t.TempDir())
	_, err := New(settings(emptyImage(t), "none"), hclog.NewNullLogger())
	wantError(t, err, "is not on PATH", "apt-get install qemu-system-")
}

// withoutKVM makes QEMU refuse KVM on any machine: inside some virtual machines, using it takes the machine down.
func withoutKVM(t *testing.T) {
	const script = `#!/bin/sh
case " $* " in *" -accel kvm "*) echo "failed to initialize kvm" >&2; exit 1;; esac
PATH=${PATH#*:} exec "${0##*/}" "$@"
`
	dir := t.TempDir()
	for _, program := range []string{"qemu-system-x86_64", "qemu-system-aarch64"} {
		if err := os.WriteFile(filepath.Join(dir, program), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

// QEMU reads the kernel after it has opened the disk, so this also shows that the disk's path got through.
func TestFailedBootQuotesQEMUAndLeavesNothing(t *testing.T) {
	disk := emptyImage(t, "desktop.qcow2", "vmlinuz", "initrd")
	withoutKVM(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for _, network := range []string{"none", "outbound", "host"} {
		var log strings.Builder
		p, err := New(settings(disk, network), hclog.New(&hclog.LoggerOptions{Output: &log}))
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Open(t.Context(), nil)
		// Where a user may not open /dev/net/tun, the network can be the first to fail.
		if network != "outbound" || err == nil || !strings.Contains(err.Error(), "/dev/net/tun") {
			wantError(t, err, "could not load kernel")
		}
		if !strings.Contains(log.String(), "KVM does not work") {
			t.Errorf("no kernel booted, yet the log has no warning: %q", log.String())
		}
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("network %s left %v", network, left)
		}
	}
}
