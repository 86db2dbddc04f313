package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/login"
	"github.com/deskhost/deskhost/host/internal/plugin/mount"
	"github.com/deskhost/deskhost/host/internal/plugin/native"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

// Conn is the connection to one instance.
type Conn interface {
	tool.Conn
	Pid() int   // 0 if it has no process
	Err() error // how it ended, once Done is closed
	// Exited reports whether its process has ended, which is known before Done is closed.
	Exited() bool
}

// Launch is all that it takes to connect to one instance.
type Launch struct {
	Config         config.Plugin
	Place          process.Place
	Log            hclog.Logger
	Stderr         io.Writer
	Hide           func(string) string // takes secrets out of the plugin's words
	OnToolsChanged func()
	Shared         bool       // by all sessions
	First          *tool.Call // the call for which it is started, or nil
	Watchers       *mount.Watchers
}

// Dialer starts an instance, or connects to one; ctx bounds the start alone.
type Dialer func(ctx context.Context, l Launch) (Conn, error)

// transport is one way to reach a plugin's instances, with what the supervisor must know of it.
type transport struct {
	dial Dialer
	// source names where the plugin comes from, without arguments or the parts of a URL that may hold a secret.
	source string
	// remote means that the server is not our process: it cannot be seen to die, and may come back at any time.
	remote bool
	// confirmsCancel means that a cancelled call is answered once it has stopped. MCP tells a server not to answer.
	confirmsCancel bool
	// lenient means that the tools read null as an absent argument, and a number or a truth value as a string.
	lenient bool
}

// transportOf is the one place that tells the kinds of declaration apart.
func transportOf(c config.Plugin) transport {
	switch {
	case c.URL != "":
		return transport{dial: dialHTTP, source: urlSource(c.URL), remote: true}
	case len(c.Command) > 0:
		return transport{dial: dialStdio, source: "command:" + c.Command[0]}
	case c.Builtin != "":
		return transport{dial: dialBuiltin, source: "builtin:" + c.Builtin, confirmsCancel: true, lenient: true}
	}
	return transport{dial: dialSDK, source: "path:" + c.Path, confirmsCancel: true, lenient: true}
}

func urlSource(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "url"
	}
	return "url:" + u.Scheme + "://" + u.Host
}

func dialHTTP(ctx context.Context, l Launch) (Conn, error) {
	o := l.mountOptions()
	if saved, err := login.For(l.Config.URL); err == nil { // a host without a state directory has no logins
		o.Login = saved
	}
	return mount.HTTP(ctx, l.Config.URL, l.Config.Headers, o)
}

func dialStdio(ctx context.Context, l Launch) (Conn, error) {
	c := l.Config
	cmd := process.Command{Source: process.HostFile, Path: c.Command[0], Args: slices.Concat(c.Command[1:], c.Args)}
	if !isPath(cmd.Path) {
		cmd.Source = process.Installed
	}
	// Or each session would leave files behind, such as a browser's profile with its cookies.
	if _, given := c.Env["TMPDIR"]; c.Scope == config.ScopeSession && !given {
		cmd.ScratchEnv = "TMPDIR"
	}
	if err := configure(&cmd, c); err != nil {
		return nil, err
	}
	if c.Config != "" {
		cmd.Env = append(cmd.Env, wire.ConfigVariable+"="+c.Config)
	}
	return mount.Stdio(ctx, l.Place, cmd, l.mountOptions())
}

func dialBuiltin(ctx context.Context, l Launch) (Conn, error) {
	return startNative(ctx, l, process.Command{Source: process.Self, Args: []string{"plugin", "serve", l.Config.Builtin}})
}

func dialSDK(ctx context.Context, l Launch) (Conn, error) {
	return startNative(ctx, l, process.Command{Source: process.HostFile, Path: l.Config.Path, Args: l.Config.Args})
}

func startNative(ctx context.Context, l Launch, cmd process.Command) (Conn, error) {
	if err := configure(&cmd, l.Config); err != nil {
		return nil, err
	}
	return native.Start(ctx, l.Place, cmd, native.Options{Config: l.Config.Config, Log: l.Log, Stderr: l.Stderr, Hide: l.Hide})
}

func (l Launch) mountOptions() mount.Options {
	return mount.Options{
		Log: l.Log, Config: []byte(l.Config.Config), Stderr: l.Stderr, OnToolsChanged: l.OnToolsChanged, Shared: l.Shared, First: l.First, Watchers: l.Watchers,
	}
}

// configure gives a command the declared directory and environment, and checks its program against the pin.
func configure(cmd *process.Command, c config.Plugin) (err error) {
	cmd.Dir = c.Cwd
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		cmd.Env = append(cmd.Env, name+"="+c.Env[name])
	}
	if c.SHA256 == "" {
		return nil
	}
	cmd.Source = process.HostFile // the file that is checked, not its namesake in a desktop
	cmd.Path, err = verify(process.Resolve(cmd.Path, cmd.Env), c.SHA256)
	return err
}

func isPath(program string) bool {
	return slices.ContainsFunc([]byte(program), os.IsPathSeparator)
}

// verify checks a program against its pin, at every start, and returns its path.
func verify(program, want string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("checking sha256: %s", err.Error())
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return "", fmt.Errorf("%s has sha256 %s, but the configuration pins %s; if the new file is right, update the pin", path, got, want)
	}
	return path, nil
}

// Environment returns the part of this process's environment that any program needs to run.
// A plugin gets this and its own env, and so neither the host's secrets nor its display.
func Environment() []string {
	var env []string
	for _, name := range []string{
		"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR",
		"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
