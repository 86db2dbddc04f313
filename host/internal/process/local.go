package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/internal/socket"
)

// Local is the place in which this program itself runs.
type Local struct {
	Env []string // the base environment; nothing else is inherited
	Dir string   // the default working directory
}

// Dial implements Place.
func (Local) Dial(ctx context.Context, path string) (net.Conn, error) {
	return socket.Dial(ctx, path)
}

// Start implements Place.
func (l Local) Start(ctx context.Context, c Command) (Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cmd, err := l.command(c)
	if err != nil {
		return nil, err
	}
	scratch := ""
	if c.ScratchEnv != "" {
		if scratch, err = os.MkdirTemp(shortTempDir(), "deskhost-plugin-"); err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, c.ScratchEnv+"="+scratch)
		if runtime.GOOS == "windows" {
			cmd.Env = append(cmd.Env, socket.PipesEnv+"=1")
		}
	}
	return start(cmd, scratch, true)
}

func (l Local) command(c Command) (*exec.Cmd, error) {
	cmd := exec.Command(Resolve(c.Path, c.Env), c.Args...)
	if c.Source == Self {
		name, err := os.Executable()
		if err != nil {
			return nil, err
		}
		cmd = &exec.Cmd{Path: selfPath(name), Args: append([]string{name}, c.Args...)}
	}
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("program %q is not on PATH: %w", c.Path, fs.ErrNotExist)
	}
	cmd.Env = append(append([]string{}, l.Env...), c.Env...)
	cmd.Dir = l.Dir
	if c.Dir != "" {
		// Without this check a missing directory reads as a missing program.
		if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("working directory %q does not exist", c.Dir)
		}
		cmd.Dir = c.Dir
	}
	return cmd, nil
}

// Resolve returns the path of a program that is on the PATH which env sets, or else the program as given.
func Resolve(program string, env []string) string {
	if filepath.Base(program) != program {
		return program
	}
	for _, variable := range env {
		list, isPath := strings.CutPrefix(variable, "PATH=")
		if !isPath {
			continue
		}
		for _, dir := range filepath.SplitList(list) {
			if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return program
}

// Spawn starts cmd, whose standard streams must be unset, so that it and its
// process group end with this program, however this program ends. A cmd that leaves
// the group is left to see the end of its stdin and clean up, as a desktop does.
func Spawn(cmd *exec.Cmd) (Process, error) { return start(cmd, "", false) }

type local struct {
	stdin, stdout, stderr *os.File
	pid                   int
	group                 *group
	exited                atomic.Bool
	done                  chan struct{}
	err                   error
}

// lastWords is how long output is still read after the group is dead. A process
// that left the group may hold the pipes open for ever.
const lastWords = time.Second

func start(cmd *exec.Cmd, scratch string, pursue bool) (_ Process, err error) {
	var ours, theirs [3]*os.File
	defer func() {
		for i := range theirs {
			_ = theirs[i].Close()
			if err != nil {
				_ = ours[i].Close()
			}
		}
		if err != nil {
			_ = os.RemoveAll(scratch)
		}
	}()
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]

	g, err := startInGroup(cmd, scratch, pursue)
	if err != nil {
		return nil, err
	}
	p := &local{stdin: ours[0], stdout: ours[1], stderr: ours[2], pid: cmd.Process.Pid, group: g, done: make(chan struct{})}
	go func() {
		p.err = explainEnd(cmd.Wait())
		p.exited.Store(true)
		g.close()
		_ = os.RemoveAll(scratch)
		_ = p.stdin.Close()
		_ = p.stdout.SetReadDeadline(time.Now().Add(lastWords))
		_ = p.stderr.SetReadDeadline(time.Now().Add(lastWords))
		close(p.done)
	}()
	return p, nil
}

func (p *local) Stdin() io.WriteCloser { return p.stdin }
func (p *local) Stdout() io.ReadCloser { return output{p.stdout} }
func (p *local) Stderr() io.ReadCloser { return output{p.stderr} }
func (p *local) Pid() int              { return p.pid }
func (p *local) Done() <-chan struct{} { return p.done }
func (p *local) Kill()                 { p.group.kill() }

func (p *local) Err() error {
	<-p.done
	return p.err
}

// output is a pipe that closes itself at its end.
type output struct{ file *os.File }

func (o output) Close() error { return o.file.Close() }

func (o output) Read(b []byte) (int, error) {
	n, err := o.file.Read(b)
	if err != nil {
		_ = o.file.Close()
		return n, io.EOF
	}
	return n, nil
}
