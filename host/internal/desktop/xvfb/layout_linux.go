package xvfb

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
)

// The desktop's user and its directories, as they appear inside the sandbox.
const (
	userName = "agent"
	userID   = "1000"
	hostName = "desktop"
	homeDir  = config.SandboxHome
	workDir  = "/run/desktop"
)

// workSize has room for copies of plugins. The directory is apart from /tmp
// and HOME, so that plugins still start when an application has filled those.
const workSize = 2 << 30

// systemPaths are the patterns of all that a sandbox sees of the host, read-only.
// /etc is named piece by piece, because it also holds keys, passwords and tokens.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
		"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/os-release", "/etc/debian_version",
		"/etc/bash.bashrc", "/etc/inputrc", "/etc/mime.types", "/etc/papersize", "/etc/protocols", "/etc/services",
		"/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/crypto-policies",
		"/etc/pki/ca-trust", "/etc/pki/tls/certs",
		"/etc/fonts", "/etc/X11", "/etc/xdg", "/etc/gtk-[0-9]*", "/etc/dconf", "/etc/glvnd",
		"/etc/chromium", "/etc/chromium.d", "/etc/firefox*", "/etc/libreoffice", "/etc/gimp", "/etc/ImageMagick-*",
		"/etc/java-*", "/etc/python3*", "/etc/perl", "/etc/vim",
		"/opt/google/chrome", "/opt/libreoffice*",
		"/var/cache/fontconfig", "/var/lib/libreoffice", "/var/spool/libreoffice", "/var/lib/ghostscript", "/var/lib/dictionaries-common",
		"/sys/devices/system/cpu",
	}
}

// systemArgs show the host's programs and their settings.
func systemArgs() (args []string) {
	for _, pattern := range systemPaths() {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if target, err := os.Readlink(path); err == nil && (filepath.Dir(path) == "/" || path == "/etc/localtime") {
				args = append(args, "--symlink", target, path) // the zone's name is read from the link
			} else {
				args = append(args, "--ro-bind-try", path, path)
			}
		}
	}
	return args
}

// maskArgs hide the parts of /usr where people keep projects and settings, not programs.
// Mounts go between cover and seal, so that one can have its target there.
func maskArgs(mounts []config.Mount) (cover, seal []string) {
	for _, path := range []string{"/usr/src", "/usr/local/src", "/usr/local/etc"} {
		replaced := slices.ContainsFunc(mounts, func(m config.Mount) bool { return strings.HasPrefix(path+"/", m.Target+"/") })
		if info, err := os.Lstat(path); err == nil && info.IsDir() && !replaced {
			cover, seal = append(cover, "--tmpfs", path), append(seal, "--remount-ro", path)
		}
	}
	return cover, seal
}

// scratchArgs make every place where the desktop can write. A size of zero sets no bound.
func scratchArgs(size int64) (args []string) {
	tmpfs := func(path, mode string, bytes int64) {
		if size > 0 {
			args = append(args, "--size", strconv.FormatInt(bytes, 10))
		}
		args = append(args, "--perms", mode, "--tmpfs", path)
	}
	tmpfs("/tmp", "1777", size)
	tmpfs("/dev/shm", "1777", size)
	tmpfs(homeDir, "0700", size)
	tmpfs(workDir, "0700", workSize)
	return append(args, "--perms", "1777", "--dir", "/tmp/.X11-unix", "--symlink", "/tmp", "/var/tmp", "--symlink", "/run", "/var/run")
}

// etcFiles are the files that stand in for the host's own, by path.
func etcFiles(network, machineID string) map[string]string {
	files := map[string]string{
		"/etc/passwd": fmt.Sprintf("%s:x:%s:%[2]s::%s:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n", userName, userID, homeDir),
		"/etc/group":  fmt.Sprintf("%s:x:%s:\nnogroup:x:65534:\n", userName, userID),
		"/etc/hosts":  "127.0.0.1 localhost " + hostName + "\n::1 localhost\n",

		"/etc/hostname":      hostName + "\n",
		"/etc/machine-id":    machineID + "\n",
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
		"/etc/resolv.conf":   "nameserver " + slirpDNS + "\n",
	}
	if network == "host" {
		resolvers, _ := os.ReadFile("/etc/resolv.conf")
		hosts, _ := os.ReadFile("/etc/hosts")
		files["/etc/resolv.conf"] = string(resolvers)
		files["/etc/hosts"] += string(hosts)
	}
	return files
}

func mountArgs(mounts []config.Mount) (args []string) {
	for _, m := range mounts {
		option := "--ro-bind"
		if m.Writable {
			option = "--bind"
		}
		args = append(args, option, m.Source, m.Target)
	}
	return args
}
