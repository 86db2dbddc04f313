package link

import (
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/deskhost/deskhost/host/internal/process"
)

// killGrace is how long the desktop gets to confirm that a process has been killed.
const killGrace = 10 * time.Second

// Start implements process.Place.
func (c *Client) Start(ctx context.Context, cmd process.Command) (process.Process, error) {
	req := &startRequest{Command: cmd}
	var upload io.Reader
	if cmd.Source == process.HostFile {
		file, prog, err := openProgram(cmd.Path, c.os, c.arch)
		if err != nil {
			return nil, err
		}
		if file != nil {
			defer file.Close()
			req.Program, upload = prog, io.NewSectionReader(file, 0, prog.Size)
		}
	}
	status, started, err := c.ask(ctx, request{Start: req}, upload)
	if err != nil {
		return nil, err
	}

	p := &farProcess{status: status, pid: started.Pid, done: make(chan struct{})}
	var group errgroup.Group
	for fd := range p.pipes {
		group.Go(func() (err error) {
			p.pipes[fd], _, err = c.ask(ctx, request{Pipe: &pipeRequest{Process: status.StreamID(), FD: fd}}, nil)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		for _, s := range append(p.pipes[:], status) {
			if s != nil {
				_ = s.Close()
			}
		}
		return nil, err
	}
	go p.wait(c)
	return p, nil
}

// farProcess is a process in the desktop.
type farProcess struct {
	status  *conn
	pipes   [3]*conn
	pid     int
	killing sync.Once
	done    chan struct{}
	err     error
}

func (p *farProcess) wait(c *Client) {
	var exit reply
	if err := receive(p.status, maxReply, &exit); err != nil {
		p.err = c.broken(err)
	} else {
		p.err = exit.err()
	}
	_ = p.status.Close()
	_ = p.pipes[0].Close()
	// The output ends by itself, unless the desktop misbehaves.
	for _, output := range p.pipes[1:] {
		_ = output.SetReadDeadline(time.Now().Add(killGrace))
	}
	close(p.done)
}

func (p *farProcess) Stdin() io.WriteCloser { return p.pipes[0] }
func (p *farProcess) Stdout() io.ReadCloser { return output{p.pipes[1]} }
func (p *farProcess) Stderr() io.ReadCloser { return output{p.pipes[2]} }
func (p *farProcess) Pid() int              { return p.pid }
func (p *farProcess) Done() <-chan struct{} { return p.done }

func (p *farProcess) Err() error {
	<-p.done
	return p.err
}

func (p *farProcess) Kill() {
	p.killing.Do(func() {
		_ = p.status.SetReadDeadline(time.Now().Add(killGrace))
		go func() { _ = p.status.Stream.Close() }()
	})
}

// output is a stream that closes itself at its end.
type output struct{ conn *conn }

func (o output) Close() error { return o.conn.Close() }

func (o output) Read(p []byte) (int, error) {
	n, err := o.conn.Read(p)
	if err != nil {
		_ = o.conn.Close()
		return n, io.EOF
	}
	return n, nil
}
