package vnc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/plugins"
	relay "github.com/deskhost/deskhost/plugins/vnc"
)

// exitWait is how long a relay gets to release the keys that are down, before it is killed.
const exitWait = 2 * time.Second

var errNothingRuns = errors.New("a VNC desktop shares only its screen, keyboard, pointer and clipboard, so no program runs on it and its files cannot be reached")

// A screen is one desktop.
type screen struct {
	process.Local
	relay   process.Process
	release func() // of its address

	life    context.Context
	end     context.CancelCauseFunc
	mu      sync.Mutex // orders additions to running before the end of life
	running sync.WaitGroup
}

// open starts a relay. That gets the password on its stdin, where no other process sees it.
func open(ctx context.Context, settings relay.Settings, view config.Size, log hclog.Logger, release func()) (*screen, error) {
	s := &screen{Local: process.Local{Env: plugin.Environment()}, release: sync.OnceFunc(release)}
	p, err := s.Local.Start(ctx, process.Command{Source: process.Self, Args: []string{"desktop", "vnc"}})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.Kill)()
	lastWords := make(chan error, 1)
	go func() { lastWords <- failureOf(p) }()
	_ = json.NewEncoder(p.Stdin()).Encode(settings) // a relay that has failed says why
	lines := bufio.NewScanner(p.Stdout())
	if !lines.Scan() {
		err := <-lastWords
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
	s.relay, s.Env = p, append(s.Env, relay.Variable+"="+lines.Text())
	if view != (config.Size{}) {
		s.Env = append(s.Env, fmt.Sprintf("DESKHOST_VIEW=%dx%d", view.Width, view.Height))
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	go func() {
		for lines.Scan() {
			log.Warn("VNC: " + link.Printable(lines.Text()))
		}
		s.end(fmt.Errorf("the VNC server at %s: %w", settings.Address, <-lastWords))
	}()
	return s, nil
}

// failureOf waits for a relay's end, and says why it came.
func failureOf(p process.Process) error {
	var tail process.Tail
	_, _ = io.Copy(&tail, p.Stderr())
	status := p.Err()
	if said, ok := strings.CutPrefix(tail.String(), "error: "); ok {
		return errors.New(link.Printable(said))
	}
	if status == nil {
		return errors.New("the connection was closed")
	}
	return fmt.Errorf("its connection's process ended (%w) %s", status, link.Printable(tail.String()))
}

// isRemotePlugin reports whether cmd is a bundled plugin that does nothing to the machine which it runs on.
func isRemotePlugin(cmd process.Command) bool {
	isPlugin := cmd.Source == process.Self && len(cmd.Args) == 3 && slices.Equal(cmd.Args[:2], []string{"plugin", "serve"})
	return isPlugin && plugins.Find(cmd.Args[2]).Remote
}

// Start refuses all else, which would act on the host's own machine in the desktop's name.
func (s *screen) Start(ctx context.Context, cmd process.Command) (process.Process, error) {
	if isHelper := cmd.Source == process.Self && len(cmd.Args) > 0 && cmd.Args[0] == "desktop"; isHelper {
		return nil, errNothingRuns
	} else if !isRemotePlugin(cmd) {
		return nil, fmt.Errorf(`%w; a plugin that is meant for the host's own machine needs scope = "session"`, errNothingRuns)
	}
	s.mu.Lock()
	err := s.Err()
	if err == nil {
		s.running.Add(1)
	}
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	p, err := s.Local.Start(ctx, cmd)
	if err != nil {
		s.running.Done()
		return nil, err
	}
	go func() {
		defer s.running.Done()
		defer context.AfterFunc(s.life, p.Kill)()
		<-p.Done()
	}()
	return p, nil
}

func (s *screen) Done() <-chan struct{} { return s.life.Done() }
func (s *screen) Err() error            { return context.Cause(s.life) }

// Close disconnects, and leaves the machine as it is.
func (s *screen) Close() error {
	s.mu.Lock()
	s.end(errors.New("the desktop was released"))
	s.mu.Unlock()
	s.running.Wait()
	_ = s.relay.Stdin().Close()
	defer time.AfterFunc(exitWait, s.relay.Kill).Stop()
	<-s.relay.Done()
	s.release()
	return nil
}
