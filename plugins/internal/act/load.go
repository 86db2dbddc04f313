package act

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

// loadedFor is how long a window must look loaded, under one title. A redirect or a late title is quicker.
const loadedFor = 300 * time.Millisecond

// AwaitLoaded waits until a window that was handed a document shows it, and returns the window as it then is.
func (a *Actor) AwaitLoaded(ctx context.Context, w desk.Window, isPage bool, limit time.Duration) (desk.Window, error) {
	var since time.Time // of the first look in a row that found it loaded
	title := w.Title
	loaded, err := until.True(ctx, max(limit, desk.BriefWait), func() (bool, error) {
		now, err := a.Windows.Get(w.ID)
		if errors.Is(err, desk.ErrWindowGone) { // it only showed the progress
			now, _, err = a.Windows.Active()
			if now.PID != w.PID || now.ID == 0 {
				return false, err
			}
		}
		if err != nil {
			return false, err
		}
		w = now
		titleRead := time.Now() // a look may take longer than loadedFor
		ready, err := a.looksLoaded(ctx, w, isPage)
		switch {
		case !ready:
			since = time.Time{}
			return false, err
		case since.IsZero() || w.Title != title:
			since, title = time.Now(), w.Title
		}
		return titleRead.Sub(since) >= loadedFor, nil
	})
	if err == nil && !loaded {
		err = fmt.Errorf("window %s is still loading; it was left to go on, and wait_for can wait for what you expect", w)
	}
	return w, err
}

func (a *Actor) looksLoaded(ctx context.Context, w desk.Window, isPage bool) (bool, error) {
	if err := a.Windows.Ping(ctx, w, desk.BriefWait); err != nil {
		return false, ctx.Err()
	}
	t, err := a.Reader.ReadNow(ctx, w.ID, desk.ReadOptions{Impatient: true, NoCells: true})
	if err != nil {
		return errors.Is(err, desk.ErrNoTree), ctx.Err() // without a tree there is no more to learn
	}
	if !isPage || w.Type == "dialog" {
		return t.Find(func(n *desk.Node) bool { return n.States.Has(desk.Busy) }) == nil, nil
	}
	page := t.Find(func(n *desk.Node) bool { return n.Is(desk.RoleDocumentWeb) })
	// Until a server answers, a new tab holds a blank page that cannot take the focus.
	if page == nil || !page.States.Has(desk.Focusable) || page.States.Has(desk.Busy) {
		return false, nil
	}
	address, _ := t.Controls.URL(ctx, page) // without one, the page is taken at its word
	if errorPage.MatchString(address) {
		return false, fmt.Errorf("the page did not load: window %s shows %s", w, ui.Quote(ui.PlainText(t.ByRef(page.Ref)), ui.MaxName))
	}
	return address != "about:blank", nil // which may also be what a new tab holds at first
}

// errorPage is the address of what a browser shows in place of a page.
var errorPage = regexp.MustCompile(`^(chrome-error:|about:(neterror|certerror|blocked|httpsonlyerror))`)
