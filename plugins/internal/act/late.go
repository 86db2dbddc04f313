package act

import (
	"context"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/sdk"
)

// A reply goes out once the application has reacted, and a timer of the application's may bring more.
// The next reply tells that. An action that follows at once, as in a script, also allows for it.

// lateAnswer is how long after an action the rest of its outcome is reckoned with.
const lateAnswer = 300 * time.Millisecond

// A lastReply is the desktop as a reply has told it to a session. The zero value is none.
type lastReply struct {
	caller  sdk.Caller
	desktop *ui.Snapshot
	atRest  *ui.Snapshot // the same, or the one before the action if the screen was still moving
	at      time.Time
	pressed bool // a button, a link or a menu item
}

// noteReply keeps what the reply that is being made tells.
func (w *watch) noteReply(ctx context.Context, desktop *ui.Snapshot, moving bool) {
	last := &lastReply{caller: sdk.CallerOf(ctx), desktop: desktop, atRest: desktop, at: time.Now(), pressed: w.wasPress()}
	if moving {
		last.atRest = w.before
	}
	w.last.Store(last)
}

// takeLastReply returns the last reply, if it went to this session and told of changes.
func (a *Actor) takeLastReply(ctx context.Context) lastReply {
	last, caller := a.last.Swap(nil), sdk.CallerOf(ctx)
	if last == nil || last.caller.Owner != caller.Owner || last.caller.Session != caller.Session {
		return lastReply{}
	}
	return *last
}

// changesUntil is the end of a reply, on what has changed between the action before and this one.
func (last lastReply) changesUntil(now *ui.Snapshot) string {
	if last.desktop == nil || now == nil {
		return ""
	}
	if changes := ui.LateDiff(last.desktop, now); changes != "" {
		return "\nSince the last reply, before this action:\n" + changes
	}
	return ""
}

// grace is how much longer the action before may yet bring up, or enable, what this one needs.
func (s *Session) grace() time.Duration { return time.Until(s.watch.earlier.at.Add(lateAnswer)) }

// withGrace tries again after a failure, for as long as there is grace.
func (s *Session) withGrace(ctx context.Context, try func() error) error {
	for {
		left := s.grace()
		if err := try(); err == nil || left <= 0 {
			return err
		}
		if err := until.Sleep(ctx, min(left, lateAnswer/10)); err != nil {
			return err
		}
	}
}

// awaitNewcomer lets an element that a page has just shown come to rest. While it slides or grows into
// place, a click that is aimed at it may hit its neighbour. Neither its box nor a still screen proves
// rest: a browser tells the box late, and on a busy machine it draws no frame for a while.
// It waits once in an action, and reports whether it has.
func (s *Session) awaitNewcomer(ctx context.Context, e *Element) (waited bool, err error) {
	last := s.watch.earlier
	lacks := func(earlier *ui.Snapshot, ref string) bool {
		known := earlier.Look(e.Tree.Window).Tree
		return known != nil && known.ByRef(ref) == nil
	}
	switch {
	case last.atRest == nil, !e.Traits().Scripted, e.Node.Offscreen, !lacks(last.atRest, e.Ref):
		return false, nil
	case lacks(last.atRest, e.Node.Page().Ref): // a new page, where most things come without moving
		_, err = settle.Still(ctx, s.Backend)
	case lacks(last.desktop, e.Ref):
		err = until.Sleep(ctx, settle.Transition)
	default:
		err = until.Sleep(ctx, time.Until(last.at.Add(settle.Transition)))
	}
	s.watch.earlier.atRest = nil
	return true, err
}

// AwaitLateFocus keeps keys without a target from overtaking a dialog that the last action has called for.
func (s *Session) AwaitLateFocus(ctx context.Context) error {
	if !s.watch.earlier.pressed || s.grace() <= 0 {
		return nil
	}
	if err := until.Sleep(ctx, s.grace()); err != nil {
		return err
	}
	return s.Input.CatchUp(ctx)
}

// AwaitReadyFor keeps an Enter from overtaking a dialog's check of what the last action has entered.
func (s *Session) AwaitReadyFor(ctx context.Context, chord desk.Chord) error {
	if s.grace() <= 0 || !slices.Contains(chord, desk.Return) {
		return nil
	}
	return s.awaitDialogButtons(ctx)
}

// awaitDialogButtons serves an Enter that closely follows text. A dialog may disable its default button
// until it has checked the text, as GTK's Save As does for 150 ms, and drops Enter meanwhile.
func (s *Session) awaitDialogButtons(ctx context.Context) error {
	w, ok, err := s.Windows.KeyWindow()
	if err != nil || !ok || w.Type != "dialog" {
		return err
	}
	most := 0
	_, err = until.True(ctx, 2*lateAnswer, func() (bool, error) {
		t, _ := s.Reader.ReadNow(ctx, w.ID, desk.ReadOptions{Impatient: true, NoWait: true, NoCells: true})
		if t == nil {
			return true, nil
		}
		disabled := len(ui.Filter(ui.Items(t), func(it *ui.Item) bool { return it.Role == "button" && it.Node.IsDisabled() }))
		most = max(most, disabled)
		return disabled == 0 || disabled < most, nil
	})
	return err
}
