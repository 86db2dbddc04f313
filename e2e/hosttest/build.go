// Package hosttest runs the real host binary for end-to-end tests, and talks to it
// as users do: through its commands and through the official MCP client.
package hosttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
)

// builds holds a func() (string, error) for each package, so that a test binary builds it once.
var builds sync.Map

// Root returns the checkout's directory.
func Root() string { return root }

// root is found before any test changes the working directory. The source's own path is lost under -trimpath.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Binary returns the host, built with the race detector if the test is.
func Binary(t testing.TB) string {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return build(t, "./host", "race", "-race")
	}
	return Build(t, "./host")
}

// Fixture returns a plugin with tools that sleep, crash and tell about their process.
// As a `command` it is an ordinary stdio MCP server.
func Fixture(t testing.TB) string { return Build(t, "./e2e/hosttest/fixture") }

// Build builds a package of this module, such as ./examples/shout, and returns the program's path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	return build(t, pkg, "plain")
}

func build(t testing.TB, pkg, variant string, flags ...string) string {
	t.Helper()
	out := filepath.Join(Root(), ".cache", "test", variant, filepath.Base(pkg))
	once, _ := builds.LoadOrStore(out, sync.OnceValue(func() error {
		if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
			return err
		}
		// The lock keeps the test binaries of several packages from linking the same file at once.
		cmd := exec.Command("flock", slices.Concat([]string{out + ".lock", "go", "build", "-o", out}, flags, []string{pkg})...)
		cmd.Dir = Root()
		if variant == "plain" {
			cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as released, and as scripts/demo has left it in the build cache
		}
		if text, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", pkg, err, text)
		}
		return nil
	}))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return out
}
