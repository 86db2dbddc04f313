package vnc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/settle"
	"github.com/deskhost/deskhost/plugins/internal/until"
	"github.com/deskhost/deskhost/plugins/internal/vnc/relay"
)

// How long a paste may take to show on the screen.
const (
	showLimit     = 3 * time.Second  // once an application has asked for the text
	unprovenLimit = 10 * time.Second // where the screen is the only sign of that
)

var errUnseen = fmt.Errorf("nothing shows the paste after %s: the application is stalled, hides the text, or takes no Shift+Insert; "+
	"take a screenshot before you send it again", unprovenLimit)

// clipboard is desk.Clipboard.
type clipboard struct {
	relay   *relay.Client
	input   *input
	backend *desk.Backend
}

func (c *clipboard) Text(ctx context.Context) (string, error) { return c.relay.Text(ctx) }

func (c *clipboard) SetText(ctx context.Context, text string) error {
	if text == "" {
		return fmt.Errorf("emptying the clipboard is %w on a VNC desktop, as servers ignore it; set it to a space", desk.ErrUnsupported)
	}
	_, err := c.relay.Offer(ctx, text)
	return err
}

func (c *clipboard) Stamp(ctx context.Context) (string, error) {
	state, err := c.relay.Clipboard(ctx)
	return fmt.Sprint(state.Link, state.Copies), err
}

// HasSelection is false, since Lend sees to selected text itself.
func (c *clipboard) HasSelection(desk.Window) bool { return false }

// Lend needs the extended clipboard. With the old kind a server may ignore the text, and the paste key would then enter another.
func (c *clipboard) Lend(ctx context.Context, text string, _ desk.Window, _ bool) (desk.Loan, error) {
	if !c.input.grant.Extended {
		return nil, fmt.Errorf("pasting is %w by this VNC server, which has no extended clipboard; send the text as keys", desk.ErrUnsupported)
	}
	l := &loan{clipboard: c}
	l.saved, _ = c.Text(ctx) // what the server has not told of is lost
	err := c.prepareField(ctx)
	if err != nil {
		return nil, err
	}
	if l.lent, err = c.relay.Offer(ctx, text); err != nil {
		return nil, err
	}
	if l.screen, err = settle.Arm(ctx, c.backend); err != nil {
		return nil, errors.Join(err, l.putBack(context.WithoutCancel(ctx)))
	}
	return l, nil
}

// prepareField types a character and deletes it. That removes selected text, which would only be unselected
// when the server takes X11's primary selection. And once both show, the application has read the earlier keys.
func (c *clipboard) prepareField(ctx context.Context) error {
	const backspace = 0xff08
	uncancelled := context.WithoutCancel(ctx) // the character must not stay
	for _, key := range []desk.Key{'_', backspace} {
		screen, err := settle.Arm(uncancelled, c.backend)
		if err != nil {
			return err
		}
		if _, err = c.input.Press(uncancelled, []desk.Chord{{key}}); err == nil {
			_, err = screen.Wait(uncancelled, settle.Options{FirstChange: desk.BriefWait, Deadline: desk.BriefWait})
		}
		if screen.Close(); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

type loan struct {
	*clipboard
	saved  string
	lent   relay.Clipboard
	screen *settle.Watch
	// overdue means that the paste key was sent, and nothing shows that the application has dealt with it.
	overdue bool
}

func (l *loan) PasteKey() desk.Chord { return desk.Chord{desk.Shift, desk.Insert} }

// AwaitFetched waits for the server to ask for the text, and then for the screen: some ask before any application has.
func (l *loan) AwaitFetched(ctx context.Context) error {
	l.overdue = true
	fetched, err := until.True(ctx, unprovenLimit, func() (bool, error) {
		now, err := l.relay.Clipboard(ctx)
		if err == nil && now.Link != l.lent.Link {
			err = errors.New("the link to the VNC server broke during the paste; take a screenshot before you go on")
		}
		return now.Fetched, err
	})
	if !fetched {
		return cmp.Or(err, errUnseen)
	}
	limit, askedEarly := showLimit, l.lent.Fetched
	if askedEarly {
		limit = unprovenLimit
	}
	shown, err := l.screen.Wait(ctx, settle.Options{FirstChange: limit, Deadline: limit})
	if err == nil && askedEarly && !shown.Changed {
		err = errUnseen
	}
	l.overdue = err != nil
	return err
}

// Restore always takes the text away, since it may be a person's password.
func (l *loan) Restore(ctx context.Context) error {
	l.screen.Close()
	if l.overdue {
		l.saved = "" // or else a stalled application would paste that when it goes on
	}
	return l.putBack(ctx)
}

func (l *loan) putBack(ctx context.Context) error {
	now, err := l.relay.Clipboard(ctx)
	if err != nil || now.Link == l.lent.Link && now.Copies != l.lent.Copies {
		return err
	}
	_, err = l.relay.Offer(ctx, cmp.Or(l.saved, " ")) // servers ignore an empty text
	return err
}
