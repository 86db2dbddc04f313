package serve

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/internal/win32"
)

const (
	// turnWait is how long an earlier link gets to end.
	turnWait = 10 * time.Second
	// removeWait is how long the programs that the host has sent get to end, before which they cannot be deleted.
	removeWait = 2 * time.Second
	retryEvery = 50 * time.Millisecond
)

// Main offers the desktop that this process is on, on standard input and output, until
// the host leaves. What was started on it ends with this process.
func Main() error {
	if windows.GetConsoleMode(windows.Stdin, new(uint32)) == nil {
		return errTerminal
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	programs, err := os.MkdirTemp("", "deskhost-desktop-")
	if err != nil {
		return err
	}
	defer func() {
		for start := time.Now(); os.RemoveAll(programs) != nil && time.Since(start) < removeWait; {
			time.Sleep(retryEvery)
		}
	}()
	return link.Serve(ctx, stdio{os.Stdin, os.Stdout}, func(ctx context.Context, opts link.Options) (link.Inside, error) {
		place, err := Session(opts.View)
		if err == nil {
			err = awaitTurn(ctx)
		}
		return link.Inside{Place: place, Programs: programs}, err
	})
}

type stdio struct {
	io.Reader
	io.WriteCloser
}

// awaitTurn keeps two sessions from sharing the one screen. The turn lasts until this process ends.
func awaitTurn(ctx context.Context) error {
	for start := time.Now(); time.Since(start) < turnWait && ctx.Err() == nil; time.Sleep(retryEvery) {
		event, err := windows.CreateEvent(nil, 0, 0, &win32.UTF16(`Local\deskhost-served`)[0])
		if !errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
			return err
		}
		win32.Close(event)
	}
	return errors.New("this Windows desktop is being served already, and there is only one; set max = 1 in its block, or stop the other host")
}
