// Package install tests scripts/setup and the Debian package's scripts, on scratch roots.
// Stand-ins take the place of the programs that would change this machine.
package install

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

const (
	restriction = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
	profile     = "etc/apparmor.d/deskhost-bwrap"
	logsItself  = "#!/bin/sh\necho \"${0##*/} $*\" >>\"$DPKG_ROOT/calls\"\n"
)

// A root is a directory laid out as a machine is.
type root string

func goOfVersion(version, toolchain string) string {
	return "#!/bin/sh\n[ $2 = GOVERSION ] && echo " + version + " || echo " + toolchain + "\n"
}

// ubuntu makes a root like a new Ubuntu 24.04, with some files replaced.
func ubuntu(t *testing.T, replaced map[string]string) root {
	r := root(t.TempDir())
	for _, files := range []map[string]string{{
		restriction:            "1\n",
		"etc/os-release":       "ID=ubuntu\n",
		"etc/apparmor.d/other": "profile other /usr/bin/other {\n  /usr/bin/bwrap ix,\n}\n",
		"sbin/apparmor_parser": logsItself,
		"sbin/apt-get":         logsItself,
		"sbin/sudo":            "#!/bin/sh\nexec \"$@\"\n",
		"sbin/dpkg-query":      "#!/bin/sh\necho 'installed xvfb, '; echo 'installed openbox2, openbox (= 2)'; echo 'config-files dbus, '\n",
		"sbin/go":              goOfVersion("go1.99.1", "local"),
	}, replaced} {
		for name, content := range files {
			if err := errors.Join(os.MkdirAll(filepath.Dir(r.path(name)), 0o755), os.WriteFile(r.path(name), []byte(content), 0o755)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return r
}

func (r root) path(name string) string { return filepath.Join(string(r), name) }

func (r root) read(name string) string {
	content, _ := os.ReadFile(r.path(name))
	return string(content)
}

func (r root) run(script string, arguments ...string) (string, error) {
	cmd := exec.Command(filepath.Join(hosttest.Root(), script), arguments...)
	cmd.Env = []string{"DPKG_ROOT=" + string(r), "PATH=" + r.path("sbin") + ":/usr/bin:/bin"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r root) mustRun(t *testing.T, script string, arguments ...string) string {
	t.Helper()
	out, err := r.run(script, arguments...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func (r root) wantNoProfile(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(r.path(profile)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the profile is there (%v)", err)
	}
}

func TestSetupLoadsTheProfileOnce(t *testing.T) {
	r := ubuntu(t, nil)
	r.mustRun(t, "scripts/setup", "desktop")
	r.mustRun(t, "scripts/setup", "desktop")
	hosttest.Contains(t, r.read(profile), "/usr/bin/bwrap", "userns,")
	if calls := r.read("calls"); strings.Count(calls, "apparmor_parser --replace") != 1 {
		t.Errorf("the calls:\n%s", calls)
	}
}

func TestSetupLeavesAppArmorAloneWhereNoProfileIsNeeded(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"no restriction":   {restriction: "0\n"},
		"a named profile":  {"etc/apparmor.d/bwrap-userns-restrict": "profile bwrap /usr/bin/bwrap flags=(attach_disconnected) {\n}\n"},
		"a path's profile": {"etc/apparmor.d/usr.bin.bwrap": "/{usr/,}bin/bwrap {\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ubuntu(t, files)
			r.mustRun(t, "scripts/setup", "desktop")
			r.wantNoProfile(t)
		})
	}
}

func TestProfileThatDoesNotLoadIsNotLeftBehind(t *testing.T) {
	r := ubuntu(t, map[string]string{"sbin/apparmor_parser": "#!/bin/sh\nexit 1\n"})
	if out, err := r.run("scripts/setup", "desktop"); err == nil || !strings.Contains(out, "did not take the profile") {
		t.Errorf("setup: %v\n%s", err, out)
	}
	r.wantNoProfile(t)
}

func TestPackageKeepsTheProfileUntilItIsRemoved(t *testing.T) {
	r := ubuntu(t, nil)
	if err := os.CopyFS(r.path("usr/share/deskhost/apparmor"), os.DirFS(filepath.Join(hosttest.Root(), "deploy/apparmor"))); err != nil {
		t.Fatal(err)
	}
	r.mustRun(t, "deploy/debian/postinst", "configure")
	r.mustRun(t, "deploy/debian/prerm", "upgrade")
	hosttest.Contains(t, r.read(profile), "userns,")
	r.mustRun(t, "deploy/debian/prerm", "remove")
	r.wantNoProfile(t)
	hosttest.Contains(t, r.read("calls"), "apparmor_parser --replace", "apparmor_parser --remove")
}

func TestSetupInstallsOnlyWhatIsMissingAndNoSnap(t *testing.T) {
	r := ubuntu(t, nil)
	hosttest.Contains(t, r.mustRun(t, "scripts/setup", "desktop", "test"), "Leaving out chromium")
	calls := r.read("calls")
	hosttest.Contains(t, calls, " bubblewrap ", " dbus ")
	for _, unwanted := range []string{" xvfb", " openbox", " chromium"} {
		if strings.Contains(calls, unwanted) {
			t.Errorf("%s is among the calls:\n%s", unwanted, calls)
		}
	}
}

func TestSetupRefusesAnOldGo(t *testing.T) {
	for script, want := range map[string]string{
		goOfVersion("go1.24.4", "local"): "GOTOOLCHAIN=auto",
		goOfVersion("go1.9", ""):         "Go 1.9 is too old",
		"#!/bin/sh\nexit 1\n":            "could not fetch",
	} {
		r := ubuntu(t, map[string]string{"sbin/go": script})
		if out, err := r.run("scripts/setup", "desktop"); err == nil || !strings.Contains(out, want) || r.read("calls") != "" {
			t.Errorf("want %q and no call, got %v\n%s%s", want, err, out, r.read("calls"))
		}
	}
}
