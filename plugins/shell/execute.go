package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/sdk"
)

const (
	defaultTimeout = 30 * time.Second
	maxTimeout     = 24 * time.Hour
	// maxCommand is the most that Linux takes in one argument.
	maxCommand = 128<<10 - 1
	// heartbeat keeps clients that give up on a silent call waiting.
	heartbeat = 10 * time.Second
)

type executeArgs struct {
	Command string  `json:"command"`
	Cwd     string  `json:"cwd,omitempty" jsonschema:"working directory"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds, default 30"`
	ufoKey
}

type outcome struct {
	ExitCode  int    `json:"exit_code"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	Truncated bool   `json:"truncated,omitempty"`
	TimedOut  bool   `json:"timed_out,omitempty"`
}

func (s *shell) execute(ctx context.Context, in executeArgs) (sdk.Result, error) {
	cmd, err := s.command(in)
	if err != nil {
		return sdk.Result{}, err
	}
	timeout := defaultTimeout
	if in.Timeout > 0 {
		timeout = time.Duration(in.Timeout * float64(time.Second))
	}
	out, err := run(ctx, cmd, timeout)
	if err != nil || !out.TimedOut {
		return sdk.Result{Structured: out}, err
	}
	sofar, err := json.Marshal(out)
	text := fmt.Sprintf("the command timed out after %s and was killed; raise timeout if it needs longer\n%s", timeout, sofar)
	return sdk.Result{Text: text, Structured: out, IsError: true}, err
}

// command is the one place that decides what runs: the words that pass the allow list are the words that are executed.
func (s *shell) command(in executeArgs) (*exec.Cmd, error) {
	argv := []string{"/bin/sh", "-c", "--", in.Command}
	var err error
	switch {
	case s.Allow == nil && !s.sandboxed:
		return nil, errors.New(`outside a sandbox the shell plugin runs only the programs on its allow list; set config = { allow = ["ls", ...] } in its block`)
	case strings.TrimSpace(in.Command) == "":
		return nil, errors.New("the command is empty")
	case len(in.Command) > maxCommand:
		return nil, errors.New("the command is over 128 KiB; put long input in a file with write_file")
	case strings.ContainsRune(in.Command, 0):
		return nil, errors.New("the command contains a NUL character")
	case s.Allow != nil:
		if argv, err = allow.Split(in.Command); err != nil {
			return nil, err
		}
		if err := s.Allow.Check(argv); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	if in.Cwd == "" {
		return cmd, nil
	}
	if cmd.Dir, err = expandHome(in.Cwd); err != nil {
		return nil, err
	}
	// Without this check a missing directory reads as a missing program.
	if info, err := os.Stat(cmd.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("cwd %.200q is not a directory", in.Cwd)
	}
	return cmd, nil
}

// lateOutput is how long output is awaited after the command's exit, when a background job keeps the pipes open.
const lateOutput = 500 * time.Millisecond

func run(ctx context.Context, cmd *exec.Cmd, timeout time.Duration) (out outcome, err error) {
	var stdout, stderr capture
	group, drained, err := startCaptured(cmd, &stdout, &stderr)
	if err != nil {
		return out, err
	}
	defer group.release()
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says it all
		close(exited)
	}()

	started, deadline, beat := time.Now(), time.After(timeout), time.Tick(heartbeat)
	for running := true; running; {
		select {
		case <-beat:
			sdk.Progress(ctx, time.Since(started).Round(time.Second).Seconds(), timeout.Seconds(), "the command is running")
		case <-ctx.Done():
			group.kill()
			<-exited
			return out, errors.New("the call was cancelled, and the command killed")
		case <-deadline:
			out.TimedOut = true
			group.kill()
		case <-exited:
			running = false
		}
	}
	select {
	case <-drained:
	case <-time.After(lateOutput):
	}
	out.ExitCode = exitCode(cmd.ProcessState)
	var cutOut, cutErr bool
	out.Stdout, cutOut = stdout.text()
	out.Stderr, cutErr = stderr.text()
	out.Truncated = cutOut || cutErr
	return out, nil
}

// startCaptured reads the pipes to their end, past the command's own, so that a background job gets no SIGPIPE.
func startCaptured(cmd *exec.Cmd, stdout, stderr io.Writer) (_ *group, drained <-chan struct{}, _ error) {
	var readers sync.WaitGroup
	for stream, into := range map[*io.Writer]io.Writer{&cmd.Stdout: stdout, &cmd.Stderr: stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, nil, err
		}
		defer w.Close()
		*stream = w
		readers.Go(func() {
			_, _ = io.Copy(into, r)
			_ = r.Close()
		})
	}
	done := make(chan struct{})
	go func() {
		readers.Wait()
		close(done)
	}()
	g, err := startGroup(cmd)
	return g, done, err
}
