package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	logTail       = 2000 // bytes of standard error in a report
	logLimit      = 1 << 20
	logCheckEvery = 10 * time.Second
)

// A process is a started program. It is in a session of its own, and its standard
// error is a nameless file and no pipe, so that it outlives the plugin.
type process struct {
	cmd    *exec.Cmd
	log    *os.File
	exited chan struct{}
}

func start(argv []string) (*process, error) {
	temp, err := os.CreateTemp("", "stderr")
	if err != nil {
		return nil, err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	log, err := os.OpenFile(temp.Name(), os.O_RDWR|os.O_APPEND, 0) // appending lets release empty it
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), log: log, exited: make(chan struct{})}
	p.cmd.Stderr = log
	p.cmd.SysProcAttr = ownSession()
	if err := p.cmd.Start(); err != nil {
		log.Close()
		if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("the program %.80q could not be started: %w", argv[0], cmp.Or(errors.Unwrap(err), err))
		}
		if strings.Contains(argv[0], " ") {
			return nil, fmt.Errorf("there is no program %.80q; command is a list, with the program and each argument as items of their own", argv[0])
		}
		return nil, fmt.Errorf("there is no program %.80q on this desktop", argv[0])
	}
	go func() {
		_ = p.cmd.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()
	return p, nil
}

// release keeps the log small for as long as the program runs.
func (p *process) release() {
	defer p.log.Close()
	tick := time.NewTicker(logCheckEvery)
	defer tick.Stop()
	for {
		select {
		case <-p.exited:
			return
		case <-tick.C:
			if info, err := p.log.Stat(); err == nil && info.Size() > logLimit {
				_ = p.log.Truncate(0) // tried again at the next tick
			}
		}
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// stderr returns the end of the program's standard error.
func (p *process) stderr() string {
	info, err := p.log.Stat()
	if err != nil || info.Size() == 0 {
		return ""
	}
	tail, _ := io.ReadAll(io.NewSectionReader(p.log, max(0, info.Size()-logTail), logTail))
	return strings.ToValidUTF8(strings.TrimSpace(string(tail)), "\ufffd")
}
