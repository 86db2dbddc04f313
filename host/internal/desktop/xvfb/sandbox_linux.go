package xvfb

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/desktop/serve"
	"github.com/deskhost/deskhost/host/internal/process"
)

// nobody is the real user and group of a desktop whose host is root.
const nobody = 65534

func (p *provider) openSandboxed(ctx context.Context, opts link.Options, confine func(*exec.Cmd)) (desktop.Desktop, error) {
	for _, m := range p.cfg.Mounts {
		if err := checkMount(m); err != nil {
			return nil, err
		}
	}
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	sandbox, err := p.startSandbox(infoWriter, confine)
	_ = infoWriter.Close()
	if err != nil {
		return nil, err
	}

	online := outbound(p.cfg)
	if err := Offline(p.cfg); err != nil {
		online = false
		p.warnOffline.Do(func() { p.log.Warn(err.Error()) })
	}
	var greeted bool
	var first struct {
		Pid int `json:"child-pid"`
	}
	var slirp *network
	var slirpErr error
	opts.Isolated, opts.OwnIPC, opts.Home, opts.WorkDir = true, true, homeDir, workDir
	// No sooner: bubblewrap fails if the loopback interface is up before it has configured it.
	opts.Greeted = func() {
		greeted = true
		if err := json.NewDecoder(info).Decode(&first); err != nil {
			slirpErr = fmt.Errorf("reading bubblewrap's report: %w", err)
		} else if online {
			slirp, slirpErr = startNetwork(first.Pid)
		}
	}
	client, err := link.Launch(ctx, "bubblewrap", sandbox, opts)
	switch {
	case err != nil && !greeted && ctx.Err() == nil:
		return nil, cannotSandbox(err)
	case err != nil:
		slirp.stop()
		return nil, err
	case !online:
		return withShortcut(client, first.Pid), nil
	}
	if slirpErr == nil {
		slirpErr = slirp.await(ctx)
	}
	if slirpErr != nil {
		slirp.stop()
		_ = client.Close()
		return nil, fmt.Errorf("the desktop's network did not come up: %w; to do without it, %s", slirpErr, withoutNetwork)
	}
	return withShortcut(slirp.serve(client), first.Pid), nil
}

func checkMount(m config.Mount) error {
	if _, err := os.Stat(m.Source); err != nil {
		return fmt.Errorf("the source of the mount at %s: %w", m.Target, err)
	}
	if err := unix.Access(m.Source, unix.W_OK); m.Writable && err != nil {
		return fmt.Errorf("the mount at %s is to be writable, but the host cannot write to %s: %w", m.Target, m.Source, err)
	}
	return nil
}

// startSandbox starts bubblewrap, which writes the id of the sandbox's first process to info.
func (p *provider) startSandbox(info *os.File, confine func(*exec.Cmd)) (process.Process, error) {
	executable, err := p.executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("bwrap",
		"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--uid", userID, "--gid", userID, "--hostname", hostName,
		"--as-pid-1", "--new-session", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--chdir", "/")
	cmd.Env, cmd.Dir = append(inherit("TZ"), "PATH="+serve.SystemPath), "/"
	pass := func(file *os.File) string {
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
		return strconv.Itoa(2 + len(cmd.ExtraFiles))
	}
	server := "/proc/self/fd/" + pass(executable)
	cmd.Args = append(cmd.Args, "--info-fd", pass(info))
	if p.cfg.Network != "host" {
		cmd.Args = append(cmd.Args, "--unshare-net")
	}
	size := p.cfg.TempSize
	if !p.boundsTemp() {
		size = 0
	}
	cmd.Args = slices.Concat(cmd.Args, systemArgs(), scratchArgs(size))

	id := make([]byte, 16)
	_, _ = rand.Read(id)
	for path, contents := range etcFiles(p.cfg.Network, hex.EncodeToString(id)) {
		file, err := memoryFile(contents)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		cmd.Args = append(cmd.Args, "--perms", "0644", "--file", pass(file), path)
	}

	return startFromOwnThread(func() (process.Process, error) {
		mounts := p.cfg.Mounts
		if os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			if mounts, err = stageMounts(mounts); err != nil {
				return nil, err
			}
		}
		cover, seal := maskArgs(mounts)
		cmd.Args = slices.Concat(cmd.Args, cover, mountArgs(mounts), seal,
			[]string{"--remount-ro", "/dev", "--remount-ro", "/", "--", server, "desktop", "serve"})
		confine(cmd)
		sandbox, err := process.Spawn(cmd)
		if err != nil {
			return nil, cannotSandbox(err)
		}
		return sandbox, nil
	})
}

func memoryFile(contents string) (*os.File, error) {
	fd, err := unix.MemfdCreate("etc", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "etc")
	if _, err := file.WriteAt([]byte(contents), 0); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// startFromOwnThread calls start on a thread that ends with the process, and no sooner.
// --die-with-parent watches the thread that forked, and start may change that thread for good.
func startFromOwnThread(start func() (process.Process, error)) (process.Process, error) {
	var p process.Process
	var err error
	started := make(chan struct{})
	var run func()
	run = func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The main thread never ends. While we hold it, the next try gets another.
			go run()
			<-started
			runtime.UnlockOSThread()
			return
		}
		p, err = start()
		close(started)
		if err == nil {
			<-p.Done()
		}
	}
	go run()
	<-started
	return p, err
}

// probeSizeOption reports whether bubblewrap can bound a tmpfs.
func (p *provider) probeSizeOption() bool {
	text, err := exec.Command("bwrap", "--help").Output()
	if err == nil && !bytes.Contains(text, []byte("--size")) {
		p.log.Warn("this bubblewrap is older than 0.7 and cannot bound a desktop's temporary space")
		return false
	}
	return true
}

// cannotSandbox adds the likely cause, and the way round it, to a failure of bubblewrap.
func cannotSandbox(err error) error {
	setting := func(name string) string {
		text, _ := os.ReadFile("/proc/sys/" + name)
		return strings.TrimSpace(string(text))
	}
	return fmt.Errorf("the sandbox cannot start: %w. %s; or %s", err, diagnose(err.Error(), setting), withoutSandbox)
}

func diagnose(failure string, setting func(name string) string) string {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(failure, word) })
	}
	switch {
	case mentions("source path", "Can't mkdir", "Can't create file"):
		return "Check the mount blocks: a source must be readable, and a new target cannot lie under /usr or a read-only mount"
	case !mentions("namespace", "ermission", "not permitted"):
		return "Mend that"
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces here, as on Ubuntu since 23.10: give bwrap a profile that allows userns " +
			"(see docs/desktops.md), or run sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "User namespaces are switched off: run sysctl kernel.unprivileged_userns_clone=1"
	case setting("user/max_user_namespaces") == "0":
		return "User namespaces are switched off: run sysctl user.max_user_namespaces=15000"
	}
	return "bubblewrap needs user namespaces and a /proc of its own, which containers forbid by default: " +
		"for Docker, add --security-opt with each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined"
}
