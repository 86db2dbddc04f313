package act

import (
	"context"

	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

// A lastReply is the desktop as a reply has told it to a session.
type lastReply struct {
	owner, session string
	desktop        *ui.Snapshot // nil if that action read no tree
}

// noteReply keeps what the reply that is being made tells, for the next action to compare with.
func (a *Actor) noteReply(ctx context.Context, desktop *ui.Snapshot) {
	caller := sdk.CallerOf(ctx)
	a.last.Store(&lastReply{caller.Owner, caller.Session, desktop})
}

// sinceLastReply is the end of a reply, on what has changed between the action before and this one.
func (a *Actor) sinceLastReply(ctx context.Context, now *ui.Snapshot) string {
	last, caller := a.last.Swap(nil), sdk.CallerOf(ctx)
	if last == nil || last.desktop == nil || now == nil || last.owner != caller.Owner || last.session != caller.Session {
		return ""
	}
	if changes := ui.LateDiff(last.desktop, now); changes != "" {
		return "\nSince the last reply, before this action:\n" + changes
	}
	return ""
}
