package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/host/internal/drain"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// startTimeout bounds a launch with its handshake. A package runner may have to download first.
const startTimeout = 30 * time.Second

// instance is one running process of a plugin, or one connection to it.
type instance struct {
	conn    Conn
	stderr  process.Tail
	secrets *secret.Scrubber
	calls   drain.Gate
	stop    context.CancelFunc // ends it
	gone    chan struct{}      // closed when it has ended
}

// launch starts an instance that lives as long as the slot. first is the call that waits for it, or nil.
// The caller runs among the plugin's workers.
func (s *Slot) launch(first *tool.Call) (*instance, error) {
	p := s.plugin
	ctx, stop := context.WithCancel(s.life)
	in := &instance{secrets: p.secrets, stop: stop, gone: make(chan struct{})}
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	l := Launch{
		Config: p.Config, Place: s.place, Log: p.log, Stderr: &in.stderr, Hide: p.secrets.Replace, OnToolsChanged: p.relistShared,
		Shared: s == p.shared, First: first, Watchers: &s.watchers,
	}
	conn, err := p.transport.dial(starting, l)
	if err != nil {
		if errors.Is(starting.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("it did not answer within %s", startTimeout)
		}
		in.stop()
		return nil, in.quote(fmt.Errorf("plugin %q did not start: %w", p.Config.Name, err))
	}
	in.conn = conn
	p.mu.Lock()
	p.instances[in], p.failing = struct{}{}, false
	p.mu.Unlock()

	p.workers.Go(func() {
		defer close(in.gone)
		defer in.stop()
		select {
		case <-ctx.Done():
		case <-conn.Done():
			if ctx.Err() == nil {
				s.crashed(in)
			}
		}
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.instances, in)
	})
	return in, nil
}

// lost reports whether the connection is gone.
func (in *instance) lost() bool {
	select {
	case <-in.conn.Done():
		return true
	default:
		return false
	}
}

// death says how a lost instance ended.
func (in *instance) death(name string) error {
	how := "it exited"
	if err := in.conn.Err(); err != nil {
		how = err.Error()
	}
	if in.conn.Pid() == 0 {
		return fmt.Errorf("the connection to plugin %q was lost (%s)", name, how)
	}
	return fmt.Errorf("plugin %q crashed (%s)", name, how)
}
