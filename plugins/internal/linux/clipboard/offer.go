package clipboard

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// pieceBytes is the most that goes into one request, whose limit is 256 KiB.
const pieceBytes = 240 << 10

// wakeAfter is the time that a requestor gets to take an answer by itself.
const wakeAfter = 5 * time.Millisecond

// ErrReplaced means that something else was copied before the offer was fetched.
var ErrReplaced = errors.New("the clipboard was replaced before the text was pasted")

// Offer is content that we serve as a selection's owner.
type Offer struct {
	board    *Board
	conn     *x11.Conn
	window   xproto.Window
	since    xproto.Timestamp
	made     time.Time // since, by our own clock
	contents map[xproto.Atom]content
	ended    chan struct{} // closed once nothing more will be served

	mu       sync.Mutex
	fetchers map[uint32]bool // the X clients that have had the data
	fetched  chan struct{}   // closed and replaced at each fetch
}

// newOffer takes the selection as of since, or of now for TimeCurrentTime.
func (b *Board) newOffer(ctx context.Context, c *x11.Conn, contents map[xproto.Atom]content, since xproto.Timestamp) (*Offer, error) {
	window, err := c.NewWindow()
	if err != nil {
		return nil, err
	}
	o := &Offer{board: b, since: since, conn: c, window: window, contents: contents, ended: make(chan struct{}), fetchers: map[uint32]bool{}, fetched: make(chan struct{})}
	events := c.Subscribe(func(e xgb.Event) bool {
		switch e := e.(type) {
		case xproto.SelectionRequestEvent:
			return e.Owner == window
		case xproto.SelectionClearEvent:
			return e.Owner == window
		case xproto.PropertyNotifyEvent:
			return e.Window == window
		}
		return false
	})
	if err := o.claim(ctx, events, b.selection); err != nil {
		events.Close()
		xproto.DestroyWindow(c.X, window)
		return nil, err
	}
	go o.serve(events)
	return o, nil
}

// withdraw ends an offer that no longer owns the selection. The word goes
// through the server, so that it arrives after every request for this offer.
func (o *Offer) withdraw() {
	xproto.SendEvent(o.conn.X, false, o.window, xproto.EventMaskNoEvent, string(xproto.SelectionClearEvent{Owner: o.window}.Bytes()))
}

func (o *Offer) claim(ctx context.Context, events *x11.Subscription, selection Selection) error {
	if o.since == xproto.TimeCurrentTime {
		// Toolkits tell one copy from the next by its time, and the server tells
		// its time only in events.
		xproto.ChangeProperty(o.conn.X, xproto.PropModeAppend, o.window, xproto.AtomWmName, xproto.AtomString, 8, 0, nil)
		change, err := await[xproto.PropertyNotifyEvent](ctx, events)
		if err != nil {
			return err
		}
		o.since = change.Time
	}
	o.made = time.Now()
	xproto.SetSelectionOwner(o.conn.X, o.window, o.conn.Atom(string(selection)), o.since)
	owner, err := ownerOf(o.conn, selection)
	if err == nil && owner != o.window {
		err = errors.New("another application took the clipboard at the same moment; try again")
	}
	return err
}

// serve answers until the selection is lost or withdrawn. Requests that were
// made before then, and transfers under way, are still completed.
func (o *Offer) serve(events *x11.Subscription) {
	var transfers sync.WaitGroup
	for {
		event, err := events.Next(context.Background())
		if _, lost := event.(xproto.SelectionClearEvent); lost || err != nil {
			break
		}
		if request, ok := event.(xproto.SelectionRequestEvent); ok {
			o.answer(request, &transfers)
		}
	}
	events.Close()
	o.board.discardStored(o)
	transfers.Wait()
	xproto.DestroyWindow(o.conn.X, o.window)
	close(o.ended)
}

// answer replies at once, so that pastes arrive in their order. Only a transfer in pieces goes on beside it.
func (o *Offer) answer(r xproto.SelectionRequestEvent, transfers *sync.WaitGroup) {
	if r.Property == xproto.AtomNone {
		r.Property = r.Target // the custom of the oldest clients
	}
	contents, late := o.board.overdue.contentsFor(r)
	if !late {
		contents = o.contents
	}
	data, isData := contents[r.Target]
	switch {
	case r.Target == o.conn.Atom("TARGETS"):
		targets := append(slices.Sorted(maps.Keys(contents)), r.Target, o.conn.Atom("TIMESTAMP"))
		data = words(xproto.AtomAtom, targets...)
	case r.Target == o.conn.Atom("TIMESTAMP"):
		data = words(xproto.AtomInteger, o.since)
	case !isData:
		r.Property = xproto.AtomNone
		_ = o.notify(r) // fails only if the requestor has gone
		return
	}
	sent := func(err error) {
		if err == nil && isData && !late {
			o.noteFetch(r.Requestor)
		}
	}
	if len(data.data) > pieceBytes {
		transfers.Go(func() { sent(o.sendInPieces(r, data)) })
		return
	}
	o.put(r, data)
	sent(o.notify(r))
}

func (o *Offer) noteFetch(by xproto.Window) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fetchers[o.client(by)] = true
	close(o.fetched)
	o.fetched = make(chan struct{})
}

// sendInPieces is the INCR protocol: the requestor deletes the property to ask for each piece.
func (o *Offer) sendInPieces(r xproto.SelectionRequestEvent, data content) error {
	deletions := o.conn.Subscribe(func(e xgb.Event) bool {
		change, ok := e.(xproto.PropertyNotifyEvent)
		return ok && change.Window == r.Requestor && change.Atom == r.Property && change.State == xproto.PropertyDelete
	})
	defer deletions.Close()
	xproto.ChangeWindowAttributes(o.conn.X, r.Requestor, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	o.put(r, words(o.conn.Atom("INCR"), uint32(len(data.data))))
	if err := o.notify(r); err != nil {
		return err
	}
	for rest := data.data; ; {
		if _, err := await[xproto.PropertyNotifyEvent](context.Background(), deletions); err != nil {
			return err
		}
		n := min(len(rest), pieceBytes)
		data.data, rest = rest[:n], rest[n:]
		o.put(r, data)
		if n == 0 {
			return o.conn.Sync()
		}
	}
}

func (o *Offer) put(r xproto.SelectionRequestEvent, c content) {
	xproto.ChangeProperty(o.conn.X, xproto.PropModeReplace, r.Requestor, r.Property, c.kind, c.format, uint32(len(c.data)/int(c.format/8)), c.data)
}

// notify returns once the server has passed the answer on.
func (o *Offer) notify(r xproto.SelectionRequestEvent) error {
	time.AfterFunc(wakeAfter, func() { o.wake(r.Requestor) })
	event := xproto.SelectionNotifyEvent{Time: r.Time, Requestor: r.Requestor, Selection: r.Selection, Target: r.Target, Property: r.Property}
	return xproto.SendEventChecked(o.conn.X, false, r.Requestor, xproto.EventMaskNoEvent, string(event.Bytes())).Check()
}

// wake sends an event that means nothing. Chromium may queue a quick answer without looking at it,
// and then sleeps until the next event, which can be seconds away.
func (o *Offer) wake(w xproto.Window) {
	event := xproto.ClientMessageEvent{Format: 32, Window: w, Type: o.conn.Atom("_DESKHOST_WAKE"), Data: xproto.ClientMessageDataUnionData32New(make([]uint32, 5))}
	xproto.SendEvent(o.conn.X, false, w, xproto.EventMaskNoEvent, string(event.Bytes()))
}

func words[W ~uint32](kind xproto.Atom, values ...W) content {
	c := content{kind: kind, format: 32}
	for _, v := range values {
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(v))
	}
	return c
}

// client is the part of a window's id that names the connection which made it.
func (o *Offer) client(w xproto.Window) uint32 { return uint32(w) &^ o.conn.Setup.ResourceIdMask }

// WaitFetched returns once the data itself, and not just the list of its
// forms, has been handed to the application that owns the window by. With 0 any
// program counts, a clipboard manager too. It fails with ErrReplaced.
func (o *Offer) WaitFetched(ctx context.Context, by desk.WindowID) error {
	for ended := false; ; {
		o.mu.Lock()
		done, next := o.fetchers[o.client(xproto.Window(by))] || by == 0 && len(o.fetchers) > 0, o.fetched
		o.mu.Unlock()
		switch {
		case done:
			return nil
		case o.conn.Err() != nil:
			return o.conn.Err()
		case ended:
			return ErrReplaced
		}
		select {
		case <-next:
		case <-o.ended:
			ended = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
