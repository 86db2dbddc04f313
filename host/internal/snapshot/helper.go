// Package snapshot moves files and applications between the store and desktops. It starts the
// desktop's own copy of the host for that, so it works with every provider.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/process"
)

// lastWords is how long a helper gets to say why a stream to it broke.
const lastWords = 2 * time.Second

// helper is a `host desktop COMMAND` in a desktop.
type helper struct {
	process.Process
	stderr process.Tail
	ended  chan struct{} // closed when it has exited and stderr is complete
}

// run starts a helper, has talk use its streams, and waits for it to exit. A helper is never
// killed: at the end of its streams it undoes what it has begun, such as closing a browser.
func run(ctx context.Context, place process.Place, args []string, talk func(in io.WriteCloser, out io.Reader) error) error {
	p, err := place.Start(ctx, process.Command{Source: process.Self, Args: append([]string{"desktop"}, args...)})
	if err != nil {
		return err
	}
	h := &helper{Process: p, ended: make(chan struct{})}
	go func() {
		_, _ = io.Copy(&h.stderr, p.Stderr())
		<-p.Done()
		close(h.ended)
	}()
	hangUp := func() { _, _ = p.Stdin().Close(), p.Stdout().Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	out := &watchedReader{Reader: p.Stdout()}
	in := &watchedWriter{WriteCloser: p.Stdin()}
	err = talk(in, out)
	var overdue <-chan time.Time
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !in.broken && !out.ended:
		return err // it is the host's own
	case err != nil:
		overdue = time.After(lastWords)
	}
	_ = p.Stdin().Close()
	select {
	case <-h.ended:
		if p.Err() != nil {
			return h.failure()
		}
	case <-overdue:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return err
}

// failure is why the helper failed, in its own words if it left any.
func (h *helper) failure() error {
	said := link.Printable(strings.TrimPrefix(h.stderr.String(), "error: "))
	switch {
	case strings.HasPrefix(said, "unknown command"):
		return errors.New("the desktop's copy of Deskhost is too old for this; build its image again, or update it there")
	case said != "":
		return errors.New(said)
	}
	return fmt.Errorf("the desktop broke off: %w", h.Err())
}

type watchedReader struct {
	io.Reader
	ended bool
}

func (w *watchedReader) Read(p []byte) (n int, err error) {
	n, err = w.Reader.Read(p)
	w.ended = w.ended || err != nil
	return n, err
}

type watchedWriter struct {
	io.WriteCloser
	broken bool
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	n, err = w.WriteCloser.Write(p)
	w.broken = w.broken || err != nil
	return n, err
}
