// Package act does things on a desktop, on any backend: it reaches and focuses elements, enters text,
// sets values, chooses from menus, and observes what followed. It checks each effect before it reports one.
//
// Clicks are preferred to a toolkit's own actions, since an action that opens a modal dialog leaves
// the application deaf to accessibility until the dialog closes.
package act

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/shot"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/sdk"
)

// EffectTimeout bounds the wait for an application to show the effect of an action. It is spent
// only when the action fails.
const EffectTimeout = 5 * time.Second

// Element is a live element.
type Element = inspect.Element

// An Actor acts on one desktop. It is safe for concurrent use.
type Actor struct {
	*desk.Backend
	Reader *inspect.Reader

	camera  *shot.Camera
	drivers []Driver
	last    atomic.Pointer[lastReply]

	// These are guarded by the input lock.
	actedOn   *Element // by the last action
	lastClick pastClick
}

// New returns an actor that hands what they know to the drivers.
func New(b *desk.Backend, drivers ...Driver) *Actor {
	return &Actor{Backend: b, Reader: &inspect.Reader{Backend: b, Restores: true}, camera: shot.New(b.Screen), drivers: drivers}
}

// A Session is one action, while it holds the input lock.
type Session struct {
	*Actor
	warning string // follows the sentence on what was done
	watch   *watch
	target  Resolved

	previous *Element // that the action before this one was on
	// beforeIsCurrent says that the watch's snapshot was taken after all earlier input, and that nothing has been done since.
	beforeIsCurrent bool
	// replacing says that the field which gets the focus is to lose all its text.
	replacing bool
}

// Do runs one action under the input lock, and adds what it led to, to the sentence that it returns.
// The lock is held through the observation, so the changes reported are this action's own.
func (a *Actor) Do(ctx context.Context, observe Observe, action func(*Session) (string, error)) (sdk.Result, error) {
	unlock, err := a.Input.Lock(ctx)
	if err != nil {
		return sdk.Result{}, err
	}
	defer unlock()
	caughtUp := cmp.Or(observe, ObserveChanges) == ObserveChanges && a.catchesUpPromptly(ctx)
	w, err := a.startWatch(ctx, observe)
	if err != nil {
		return sdk.Result{}, err
	}
	defer w.close()
	session := &Session{Actor: a, watch: w, previous: a.actedOn, beforeIsCurrent: caughtUp}
	a.actedOn = nil
	done, err := action(session)
	if err != nil {
		return sdk.Result{}, w.explain(ctx, err)
	}
	return w.report(ctx, done+session.warning), nil
}

// catchesUpPromptly reports whether the active application has read all input, without waiting long for one that is busy.
func (a *Actor) catchesUpPromptly(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	return a.Input.CatchUp(ctx) == nil && ctx.Err() == nil
}

// keepRef lets an element's ref outlast a name that an action on it has changed. At worst the ref goes stale.
func keepRef(ctx context.Context, e *Element) {
	if e != nil {
		_ = e.Controls().KeepRef(ctx, e.Node)
	}
}

// Await waits up to EffectTimeout for the effect of an action, and returns failure's error if the time
// runs out. An application that does not answer is still handling the action, and gets longer.
func Await(ctx context.Context, done func() (bool, error), failure func() error) error {
	start := time.Now()
	for {
		ok, err := until.True(ctx, EffectTimeout, done)
		switch {
		case ok:
			return nil
		case err == nil:
			return failure()
		case !errors.Is(err, desk.ErrNotResponding):
			return err
		case time.Since(start) > desk.StallLimit/2 || ctx.Err() != nil:
			return desk.OutcomeUnknown(err)
		}
		time.Sleep(EffectTimeout / 50) // a stopped application is given up on at once
	}
}

// awaitBriefly waits for what all can go on without.
func (a *Actor) awaitBriefly(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	if err := a.Windows.Await(ctx, limit, done); !errors.Is(err, desk.ErrTimeout) {
		return err
	}
	return nil
}
