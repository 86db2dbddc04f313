// Package process starts programs that cannot outlive their starter, and names
// the two things that any place offers to a plugin: start a process, reach a socket.
package process

import (
	"context"
	"io"
	"net"
	"runtime"
)

// Source says where a command's program comes from.
type Source int

const (
	// Installed is a program of the place itself: Path is looked up there.
	Installed Source = iota
	// Self is the place's copy of the host's executable. Path is not used.
	Self
	// HostFile is a file on the host's machine. A place that cannot see Path gets a copy;
	// when the host has no such file, Path is looked up in the place.
	HostFile
)

// Command describes a process to start.
type Command struct {
	Source Source
	Path   string
	Args   []string // without the program's name
	Env    []string // KEY=VALUE, on top of the place's own base environment
	Dir    string   // empty for the place's default
	// ScratchEnv, if set, names a variable that gets the path of a private directory,
	// short enough for a socket, which is removed when the process ends.
	ScratchEnv string
}

// Process is a running program with everything that it started.
// The caller reads Stdout and Stderr to their end, which comes soon after Done.
type Process interface {
	Stdin() io.WriteCloser
	Stdout() io.ReadCloser
	Stderr() io.ReadCloser
	// Pid is the id of the process in its own place.
	Pid() int
	// Done is closed when the program has exited and its process group has been killed.
	Done() <-chan struct{}
	// Err says how it ended, once Done is closed: nil for status 0.
	Err() error
	// Kill ends the process group at once. It does not wait, and may be called again.
	Kill()
}

// Terminate asks a process and its group to end. One in another place, which takes no such request, is killed.
func Terminate(p Process) {
	if here, ok := p.(*local); ok {
		here.group.terminate()
		return
	}
	p.Kill()
}

// Exited reports whether the program is known to have exited, which may be a moment before Done.
func Exited(p Process) bool {
	if here, ok := p.(*local); ok {
		return here.exited.Load()
	}
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

// Place is somewhere for processes to run: this machine, or a desktop.
type Place interface {
	// Start starts a process; ctx bounds the start alone.
	// The error matches fs.ErrNotExist when there is no such program.
	Start(ctx context.Context, cmd Command) (Process, error)
	// Dial connects to a socket, or on Windows a pipe, by its path in that place.
	Dial(ctx context.Context, socket string) (net.Conn, error)
}

// OS returns the system of a place, as GOOS names it. One on another machine has a method that says so.
func OS(p Place) string {
	if far, ok := p.(interface{ OS() string }); ok {
		return far.OS()
	}
	return runtime.GOOS
}
