package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/logqueue"
	"github.com/deskhost/deskhost/host/internal/secret"
)

// errLogged is a failure that is in the log already. Writing it to stderr again could block the exit.
var errLogged = errors.New("see the log")

// hostLog is the log of `host run`. Nothing that writes to it waits for stderr.
type hostLog struct {
	hclog.Logger
	queue    *logqueue.Queue
	json     bool
	scrubber atomic.Pointer[func() *secret.Scrubber]
}

// hide scrubs every later entry with what scrubber then returns.
func (l *hostLog) hide(scrubber func() *secret.Scrubber) { l.scrubber.Store(&scrubber) }

func (l *hostLog) Write(entry []byte) (int, error) {
	scrubbed := entry
	if scrubber := l.scrubber.Load(); scrubber != nil {
		scrubbed = (*scrubber)().JSON(entry)
	}
	_, err := l.queue.Write(scrubbed)
	return len(entry), err
}

func openLog(level, format string) (*hostLog, error) {
	options := hclog.LoggerOptions{Level: hclog.LevelFromString(level), JSONFormat: format == "json"}
	if options.Level == hclog.NoLevel {
		return nil, fmt.Errorf("unknown --log-level %q; use trace, debug, info, warn or error", level)
	}
	if format != "text" && format != "json" {
		return nil, fmt.Errorf("unknown --log-format %q; use text or json", format)
	}
	queue := logqueue.New(os.Stderr, func(dropped uint64) []byte {
		var line bytes.Buffer
		hclog.New(&hclog.LoggerOptions{JSONFormat: format == "json", Output: &line}).Warn("log lines were dropped, because stderr was not read", "lines", dropped)
		return line.Bytes()
	})
	l := &hostLog{queue: queue, json: options.JSONFormat}
	options.Output = l
	l.Logger = hclog.New(&options)
	log.SetFlags(0) // some libraries write to the standard logger
	log.SetOutput(l.StandardWriter(&hclog.StandardLoggerOptions{InferLevels: true}))
	return l, nil
}

// close logs why the host ends, if that is a failure, and gives stderr a moment to take the rest.
func (l *hostLog) close(failure error) error {
	defer l.queue.Flush()
	switch {
	case failure == nil:
		return nil
	case l.json:
		l.Error("the host failed", "error", failure)
	default:
		fmt.Fprintln(l, "error:", failure)
	}
	return errLogged
}
