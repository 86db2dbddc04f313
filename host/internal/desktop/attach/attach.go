// Package attach provides the desktop that the host itself runs in: its DISPLAY and its
// session bus, or on Windows its user's screen. Nothing is isolated, and the desktop is never destroyed.
package attach

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/process"
)

type provider struct {
	view config.Size
	log  hclog.Logger
}

// New returns a provider of the host's own desktop. The pool must ask for one at a time.
func New(cfg config.Desktop, log hclog.Logger) desktop.Provider {
	return provider{view: cfg.View, log: log}
}

func (p provider) Open(ctx context.Context, _ func(string)) (desktop.Desktop, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p.attach()
}

func newAttached(place process.Local) *attached {
	return &attached{Local: place, running: map[process.Process]bool{}, done: make(chan struct{})}
}

type attached struct {
	process.Local
	done chan struct{}

	mu      sync.Mutex
	running map[process.Process]bool
	err     error // once set, nothing joins running
}

func (d *attached) Start(ctx context.Context, cmd process.Command) (process.Process, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	p, err := d.Local.Start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	if err = d.err; err == nil {
		d.running[p] = true
	}
	d.mu.Unlock()
	if err != nil {
		p.Kill()
		return nil, errors.Join(err, p.Stdout().Close(), p.Stderr().Close())
	}
	go func() {
		<-p.Done()
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.running, p)
	}()
	return p, nil
}

// end admits no more processes, and returns those that are running.
func (d *attached) end(err error) (running []process.Process) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.err = err
		close(d.done)
	}
	for p := range d.running {
		running = append(running, p)
	}
	return running
}

func (d *attached) Done() <-chan struct{} { return d.done }

func (d *attached) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// Close ends the processes that were started here, and leaves the desktop as it is.
func (d *attached) Close() error {
	running := d.end(errors.New("the desktop was released"))
	for _, p := range running {
		p.Kill()
	}
	for _, p := range running {
		<-p.Done()
	}
	return nil
}
