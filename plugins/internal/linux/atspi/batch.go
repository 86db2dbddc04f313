package atspi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/dbuswire"
)

var (
	// ErrExited means that the application has left the bus.
	ErrExited = errors.New("the application has exited")
	// ErrRefused means that the object is gone, or does not have what was asked for.
	ErrRefused = errors.New("the application refused the request")
)

// How long an application may say nothing.
const (
	// Prompt keeps the answer about a hung application within three seconds.
	Prompt = 2400 * time.Millisecond
	// Patient is for actions. Only an application that is using the processor, and so is probably
	// starting up or starved, gets longer than Prompt.
	Patient = 15 * time.Second

	// Enduring is for an application that has just answered. If it then falls silent it is
	// handling what it was sent, whether it computes or waits for something.
	Enduring = 20 * time.Second

	stoppedPatience = 200 * time.Millisecond
)

// details is what an application is asked once.
type details struct {
	address          string // of its own socket; empty if it has none
	toolkit, version string
}

// Batch is the sole use of a connection to one application. Questions are queued with Ask and go
// out together at Wait. It is for one goroutine.
type Batch struct {
	// Toolkit and Version are as the application states them.
	Toolkit, Version string

	ctx         context.Context
	conn        *dbuswire.Conn
	bus         *Bus
	address     string
	destination string
	patience    dbuswire.Patience
	err         error
}

// Open starts a batch, on the application's own socket if it has one: that halves the system calls
// and takes the bus daemon out of the way. The caller must Close it.
// silence is Prompt, Patient or Enduring.
func (a *App) Open(ctx context.Context, silence time.Duration) (*Batch, error) {
	patience := a.patience(silence)
	d, err := a.introduce(ctx, patience)
	if err != nil {
		return nil, err
	}
	q, err := a.openDirect(ctx, d.address, patience)
	if q == nil && err == nil {
		q, err = a.openOnBus(ctx, patience)
	}
	if err != nil {
		return nil, err
	}
	q.Toolkit, q.Version = d.toolkit, d.version
	return q, nil
}

// openDirect returns nil if the socket is out of reach, as a confined application's is.
func (a *App) openDirect(ctx context.Context, address string, patience dbuswire.Patience) (*Batch, error) {
	if address == "" {
		return nil, nil
	}
	conn := a.bus.take(address)
	if conn == nil {
		var err error
		if conn, err = dbuswire.Dial(ctx, address, patience); errors.Is(err, dbuswire.ErrSilent) || ctx.Err() != nil {
			if conn != nil {
				conn.Close()
			}
			return nil, explain(err, ctx.Err())
		} else if err != nil {
			return nil, nil
		}
	}
	return &Batch{ctx: ctx, conn: conn, bus: a.bus, address: address, patience: patience}, nil
}

func (a *App) openOnBus(ctx context.Context, patience dbuswire.Patience) (*Batch, error) {
	conn, address, err := a.bus.connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("accessibility bus: %w", err)
	}
	return &Batch{ctx: ctx, conn: conn, bus: a.bus, address: address, destination: a.Name, patience: patience}, nil
}

func (a *App) introduce(ctx context.Context, patience dbuswire.Patience) (*details, error) {
	a.bus.mu.Lock()
	d := a.details
	a.bus.mu.Unlock()
	if d != nil {
		return d, nil
	}
	q, err := a.openOnBus(ctx, patience)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	d = new(details)
	Ask(q, Root, stringProperty(application, "ToolkitName"), func(s string) { d.toolkit = s })
	Ask(q, Root, stringProperty(application, "Version"), func(s string) { d.version = s })
	Ask(q, Root, method(application, "GetApplicationBusAddress", args{}, "s", (*reader).String), func(s string) { d.address = s })
	if err := q.Wait(); err != nil {
		return nil, err
	}
	a.bus.mu.Lock()
	a.details = d
	a.bus.mu.Unlock()
	return d, nil
}

func (a *App) patience(limit time.Duration) dbuswire.Patience {
	var lastBusy time.Duration
	return func(silent time.Duration) bool {
		lastBusy = min(lastBusy, silent) // a new silence has begun
		switch processState(a.PID) {
		case 'T', 't':
			return silent < stoppedPatience
		case 'R', 'D':
			lastBusy = silent
		}
		return silent < limit && (limit == Enduring || silent-lastBusy < Prompt)
	}
}

// processState is the state letter of proc(5), or 0 if it cannot be read.
func processState(pid int) byte {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if i := bytes.LastIndexByte(stat, ')'); i >= 0 && i+2 < len(stat) {
		return stat[i+2]
	}
	return 0
}

// Wait sends what is queued and runs the callbacks, which may Ask for more, until all is answered.
// Once it has failed it always fails.
func (q *Batch) Wait() error {
	if q.err == nil {
		if err := q.conn.Wait(q.ctx, q.patience); err != nil {
			q.err = explain(err, q.ctx.Err())
		}
	}
	return q.err
}

func explain(err, ctxErr error) error {
	switch {
	case errors.Is(ctxErr, context.Canceled):
		return ctxErr
	case ctxErr != nil, errors.Is(err, dbuswire.ErrSilent):
		return desk.ErrNotResponding
	}
	return fmt.Errorf("%w (%w)", ErrExited, err)
}

// Close gives the connection back.
func (q *Batch) Close() {
	if q.err != nil || !q.conn.Idle() || !q.bus.keep(q.address, q.conn) {
		q.conn.Close()
	}
}

// Ask queues a question about the object at path. answer runs during Wait, unless it is refused.
func Ask[T any](q *Batch, path string, question Question[T], answer func(T)) {
	Try(q, path, question, func(v T, ok bool) {
		if ok {
			answer(v)
		}
	})
}

// Try is Ask with a callback that also hears of a refusal.
func Try[T any](q *Batch, path string, question Question[T], answer func(v T, ok bool)) {
	if q.err != nil {
		return
	}
	call := dbuswire.Call{Destination: q.destination, Path: path, Interface: question.iface, Member: question.member, Args: question.args}
	q.conn.Send(call, func(r *reader, err error) {
		var v, zero T
		if refusal, ok := errors.AsType[*dbuswire.Error](err); ok {
			if refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || refusal.Name == "org.freedesktop.DBus.Error.NoReply" {
				q.err = ErrExited
			}
		} else if question.signature == "" || r.Signature == question.signature {
			if v = question.decode(r); !r.Failed {
				answer(v, true)
				return
			}
		}
		answer(zero, false)
	})
}

// Get asks one question and waits, for it and for whatever else is queued. Not for callbacks.
func Get[T any](q *Batch, path string, question Question[T]) (T, error) {
	var value T
	var answered bool
	Ask(q, path, question, func(v T) { value, answered = v, true })
	if err := q.Wait(); err != nil {
		return value, err
	}
	if !answered {
		return value, ErrRefused
	}
	return value, nil
}
