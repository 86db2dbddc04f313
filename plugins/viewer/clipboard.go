package viewer

import (
	"context"
	"errors"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
)

// A browser asks for the text several times for one paste, from a process that answers no ping, and nothing says
// which time is the last. So later input waits for the screen to react, for showLimit at most, and the text stays
// on the clipboard until the next paste or the hand-back, and for loanTime at least.
const (
	showLimit = 3 * time.Second
	loanTime  = 2 * time.Second
)

// clipboard pastes a person's text, and takes it off the desktop's clipboard before an agent can read it there.
type clipboard struct {
	desktop *desk.Backend
	loan    desk.Loan // of the last paste, until it is restored
	lentAt  time.Time
	stamp   string // the clipboard's, when the person came to the desktop or last pasted
	stamped bool
}

// note makes what the clipboard holds now count as old.
func (c *clipboard) note(ctx context.Context) {
	c.stamp, c.stamped = c.read(ctx)
}

func (c *clipboard) read(ctx context.Context) (stamp string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, desk.BriefWait)
	defer cancel()
	stamp, err := c.desktop.Clipboard.Stamp(ctx)
	return stamp, err == nil
}

// copiedThere reports whether something has been copied since note.
func (c *clipboard) copiedThere(ctx context.Context) bool {
	if !c.stamped || c.desktop.Input.CatchUp(ctx) != nil {
		return false
	}
	stamp, ok := c.read(ctx)
	return ok && stamp != c.stamp
}

func (c *clipboard) paste(ctx context.Context, text string) error {
	if err := errors.Join(c.restore(ctx), c.desktop.Input.Flush(ctx)); err != nil {
		return err
	}
	window, ok, err := c.desktop.Windows.Active()
	if err != nil {
		return err
	} else if !ok {
		return errors.New("nothing was pasted, since no window has the keyboard; click on one first")
	}
	screen, err := settle.Arm(ctx, c.desktop)
	if err != nil {
		return err
	}
	defer screen.Close()
	defer c.note(ctx)
	err = act.Paste(ctx, c.desktop, act.PasteRequest{
		Text: text, Window: window, Terminal: !window.CanPing || window.SeemsTerminal(),
		Landed: func(ctx context.Context) {
			_, _ = screen.Wait(ctx, settle.Options{FirstChange: showLimit, Deadline: showLimit})
		},
		Keep: func(loan desk.Loan) { c.loan, c.lentAt = loan, time.Now() },
	})
	if errors.Is(err, act.ErrNotPasted) {
		return errors.New("the application has not taken the paste; if it is stalled, it will when it goes on, and if not, click into a field and try again")
	}
	return err
}

// restore puts back what the clipboard held before the last paste, even if ctx has ended.
func (c *clipboard) restore(ctx context.Context) error {
	loan := c.loan
	if c.loan = nil; loan == nil {
		return nil
	}
	time.Sleep(time.Until(c.lentAt.Add(loanTime)))
	return loan.Restore(context.WithoutCancel(ctx))
}
