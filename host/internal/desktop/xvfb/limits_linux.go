package xvfb

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/desktop/cgroup"
)

// watchEvery is well within the time that a failed call waits to learn that its desktop has died.
const watchEvery = 100 * time.Millisecond

// CheckLimits says why the block's limits cannot be enforced on this machine, or is nil.
func CheckLimits(cfg config.Desktop) error {
	if cfg.Limits == (config.Limits{}) {
		return nil
	}
	group, err := cgroup.New(cfg.Limits)
	if err == nil {
		trial := exec.Command("/bin/sh", "-c", ":") // an old kernel or a container's filter may refuse this way to start
		group.Hold(trial)
		err = errors.Join(trial.Run(), group.Remove())
	}
	if err != nil {
		return fmt.Errorf("the limits of desktop %q (memory, processes, cpus) cannot be enforced: %w; mend that, or remove them", cfg.Name, err)
	}
	return nil
}

// openLimited has open start a desktop in a cgroup of its own.
func openLimited(limits config.Limits, open func(confine func(*exec.Cmd)) (desktop.Desktop, error)) (desktop.Desktop, error) {
	if limits == (config.Limits{}) {
		return open(func(*exec.Cmd) {})
	}
	group, err := cgroup.New(limits)
	if err != nil {
		return nil, err
	}
	d, err := open(group.Hold)
	if err != nil {
		return nil, errors.Join(cmp.Or(group.Exceeded(), err), group.Remove())
	}
	l := &limited{Desktop: d, done: make(chan struct{}), remove: sync.OnceValue(group.Remove)}
	go l.watch(group)
	return l, nil
}

// limited is a desktop that ends at a limit, and says which. The kernel ends it for its memory.
// For its processes it would only refuse new ones, which programs answer with crashes that name no cause.
type limited struct {
	desktop.Desktop
	done   chan struct{}
	err    error // set before done is closed
	remove func() error
}

func (l *limited) watch(group *cgroup.Group) {
	defer close(l.done)
	for l.err == nil {
		select {
		case <-l.Desktop.Done():
			l.err = cmp.Or(group.Exceeded(), l.Desktop.Err())
			return
		case <-time.After(watchEvery):
			l.err = group.Exceeded()
		}
	}
	group.Kill()
}

func (l *limited) Done() <-chan struct{} { return l.done }

func (l *limited) Err() error {
	select {
	case <-l.done:
		return l.err
	default:
		return nil
	}
}

func (l *limited) Close() error {
	err := l.Desktop.Close()
	<-l.done
	return errors.Join(err, l.remove())
}
