package router

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// Viewer is a person's way to one session's desktop, as far as the tools of their agents reach.
// Its calls take no desktop, are no activity of the session, do not wait for a take-over,
// and reach neither the log nor the observers.
type Viewer struct {
	router  *Router
	caller  Caller
	session *session.Session
}

// Viewer returns the caller's viewer of s. Its plugin starts on a desktop when that is first watched.
func (r *Router) Viewer(c Caller, s *session.Session) Viewer { return Viewer{r, c, s} }

// Call runs a tool of the console's plugin. A failure of the tool is an error.
func (v Viewer) Call(ctx context.Context, name string, arguments any) (*tool.Result, error) {
	raw, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	result, err := v.router.run(ctx, &call{
		purpose: forPerson, caller: v.caller, session: v.session, request: Request{Name: name, Arguments: raw}, progress: newReporter(nil),
	})
	if err == nil && result.IsError {
		text, _ := result.Split()
		return nil, errors.New(text)
	}
	return result, err
}

// Scrub takes the secrets out of a text from the desktop.
func (v Viewer) Scrub(text string) string { return v.router.Scrubber().Replace(text) }

// TakeOver gives the desktop to the person until handBack is called. See session.Session.TakeOver.
func (v Viewer) TakeOver(ctx context.Context) (handBack func(), err error) {
	if v.session.CurrentDesktop() == nil {
		return nil, ErrNoDesktop
	}
	if err := v.router.Permit(v.caller, manifest.Screen|manifest.Input); err != nil {
		return nil, err
	}
	release, err := v.session.TakeOver(ctx)
	if err != nil {
		return nil, err
	}
	v.router.note(Note{Kind: TakenOver, Session: v.session.ID, By: v.caller.Owner})
	return func() {
		release()
		v.router.note(Note{Kind: HandedBack, Session: v.session.ID, By: v.caller.Owner})
		v.router.inbox.HandedBack(v.session.ID.Owner, v.session.ID.Name, v.caller.Owner)
	}, nil
}
