package desk

import (
	"context"
	"fmt"
	"time"
)

// Launcher starts programs on a desktop. It sends no input, so it needs no lock.
type Launcher interface {
	// Launch starts a program, which outlives the plugin, and waits for its window. It is an
	// error if the program fails first, or still runs without a window after the timeout.
	Launch(ctx context.Context, argv []string, timeout time.Duration) (Launched, error)
}

// Launched is a program that has started.
type Launched struct {
	Name string // without its directory
	PID  int
	// Window is nil if the program exited with status 0 and no window opened.
	Window *Window
	// HandedOver means that the program has exited, and that Window is another process's.
	HandedOver bool
	// Stderr is the end of what it has written to its standard error so far.
	Stderr string
}

// StderrNote quotes Stderr on a line of its own, to close a message with. It is empty if Stderr is.
func (l Launched) StderrNote() string {
	if l.Stderr == "" {
		return ""
	}
	return fmt.Sprintf("\nIts standard error: %q", l.Stderr)
}
