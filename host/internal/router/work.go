package router

import (
	"context"
	"errors"
	"time"

	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/host/internal/toolset"
)

// deathNotice is how long a call that lost its plugin waits to learn that the whole desktop died.
const deathNotice = 300 * time.Millisecond

// Work is a hold on one toolset of one session, for one call or for many.
// It is an active task of the session until End.
type Work struct {
	// Patient makes a wait for a desktop go on past acquire_timeout. Set it before the first call.
	Patient bool
	// Unattended says that no caller is waiting for this work. If it loses its desktop,
	// the owner's next call is then still told so. Set it before the first call.
	Unattended bool

	router  *Router
	caller  Caller
	key     toolset.Key
	session *session.Session
	toolset *toolset.Toolset
	ctx     context.Context
	release func()
	leave   func()
}

// Begin admits a longer piece of work. Shutdown waits for it within the grace, and its calls go on meanwhile.
func (r *Router) Begin(ctx context.Context, c Caller) (*Work, error) {
	key, err := r.key(c)
	if err != nil {
		return nil, err
	}
	ctx, leave, err := r.admitted.Enter(ctx)
	if err != nil {
		return nil, err
	}
	w, err := r.begin(ctx, c, key)
	if err != nil {
		leave()
		return nil, err
	}
	w.leave = leave
	return w, nil
}

// begin is Begin for work that has been admitted.
func (r *Router) begin(ctx context.Context, c Caller, key toolset.Key) (*Work, error) {
	s, ctx, release, err := r.sessions.Hold(ctx, c.SessionID(), c.Use())
	if err != nil {
		return nil, err
	}
	t, made, err := s.Toolsets.Use(key)
	if err != nil {
		release()
		return nil, err
	}
	if made {
		r.noteFallback(c)
	}
	c.Session = s.ID.Name
	return &Work{router: r, caller: c, key: key, session: s, toolset: t, ctx: ctx, release: release, leave: func() {}}, nil
}

// End lets go of the session. It is called once, after the last call.
func (w *Work) End() {
	w.toolset.Done()
	w.release()
	w.leave()
}

// Context ends when the work's own context does, the session ends or the grace of a shutdown is over.
// Its cause says which.
func (w *Work) Context() context.Context { return w.ctx }

// Tools returns the plugin tools that the toolset has now. The caller must not change the slice.
func (w *Work) Tools() ([]plugin.Tool, error) {
	t, err := w.router.table(w.key)
	if err != nil {
		return nil, err
	}
	return t.Tools, nil
}

// Call runs a plugin's tool in this toolset. ctx must descend from the work's Context.
func (w *Work) Call(ctx context.Context, req Request) *tool.Result {
	c := newCall(w.caller, req, nil)
	c.work = w
	result, _ := w.router.run(ctx, c)
	return result
}

// TakeDesktop waits until the session has a desktop.
func (w *Work) TakeDesktop(ctx context.Context, report func(string)) error {
	_, err := w.desktop(ctx, report)
	return err
}

func (w *Work) desktop(ctx context.Context, report func(string)) (desktop.Desktop, error) {
	d, err := w.session.Desktop(ctx, w.Patient, report)
	if err != nil {
		return nil, w.blame(err)
	}
	return d, nil
}

// Drive admits the host's own work to the session's desktop, as it would a call: after any person who has taken that over.
func (w *Work) Drive(ctx context.Context, report func(string)) (_ context.Context, d desktop.Desktop, leave func(), err error) {
	if d, err = w.desktop(ctx, report); err != nil {
		return nil, nil, nil, err
	}
	ctx, leave, err = w.session.Drive(ctx, w.router.execution.Timeout, report)
	return ctx, d, leave, err
}

// Session returns the session that the work holds.
func (w *Work) Session() *session.Session { return w.session }

// blame gives the end of the session as the reason for a failure, if that is what happened.
func (w *Work) blame(err error) error {
	if errors.Is(err, plugin.ErrLost) && w.HasDesktop() {
		select {
		case <-w.session.Ended():
		case <-time.After(deathNotice):
		}
	}
	reason := w.session.Err()
	if reason == nil {
		return err
	}
	if !w.Unattended {
		w.session.Told()
	}
	return reason
}

// BeforeCleanup adds a short wait to Cleanup, for work that needs a last moment with the desktop.
// It is called before the first call is served.
func (r *Router) BeforeCleanup(wait func(context.Context, session.ID)) {
	r.beforeCleanup = append(r.beforeCleanup, wait)
}

// Cleanup ends the caller's session, and reports whether there was one.
func (r *Router) Cleanup(ctx context.Context, c Caller, how string) bool {
	for _, wait := range r.beforeCleanup {
		wait(ctx, c.SessionID())
	}
	return r.sessions.Cleanup(ctx, c.SessionID(), how)
}

// HasDesktop reports whether the work's session has taken a desktop.
func (w *Work) HasDesktop() bool { return w.session.CurrentDesktop() != nil }

// Secrets describes those that the work can have typed.
func (w *Work) Secrets() []SecretInfo { return w.router.Secrets(w.caller) }
