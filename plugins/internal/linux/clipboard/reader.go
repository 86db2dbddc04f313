package clipboard

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

const (
	// answerDeadline is how long the other program gets for each step of a transfer.
	answerDeadline = 5 * time.Second
	// saveDeadline is when Save stops asking for further forms: an office
	// suite renders each of its dozens on demand.
	saveDeadline = 3 * time.Second
)

var (
	// ErrNoAnswer means that the selection's owner is frozen.
	ErrNoAnswer = errors.New("the application that holds the clipboard does not answer; try again, or replace its content with set_clipboard")
	errRefused  = errors.New("the clipboard's owner refused this form")
)

// reader fetches from a selection's owner. It has a window of its own, so a
// late answer to an earlier reader cannot be taken for one of its.
type reader struct {
	conn      *x11.Conn
	selection xproto.Atom
	window    xproto.Window
	events    *x11.Subscription
}

// newReader returns nil if the selection has no owner.
func (b *Board) newReader() (*reader, error) {
	c, err := b.display.Conn()
	if err != nil {
		return nil, err
	}
	if owner, err := ownerOf(c, b.selection); owner == xproto.WindowNone {
		return nil, err
	}
	window, err := c.NewWindow()
	if err != nil {
		return nil, err
	}
	return &reader{conn: c, selection: c.Atom(string(b.selection)), window: window, events: c.Subscribe(func(e xgb.Event) bool {
		switch e := e.(type) {
		case xproto.SelectionNotifyEvent:
			return e.Requestor == window
		case xproto.PropertyNotifyEvent:
			return e.Window == window && e.State == xproto.PropertyNewValue
		}
		return false
	})}, nil
}

func (r *reader) close() {
	r.events.Close()
	xproto.DestroyWindow(r.conn.X, r.window)
}

// targets lists the forms on offer. It is empty if the owner will not say.
func (r *reader) targets(ctx context.Context) ([]xproto.Atom, error) {
	got, err := r.fetch(ctx, r.conn.Atom("TARGETS"), 1<<16)
	if errors.Is(err, errRefused) || err == nil && got.format != 32 {
		return nil, nil
	}
	targets := make([]xproto.Atom, len(got.data)/4)
	for i := range targets {
		targets[i] = xproto.Atom(xgb.Get32(got.data[4*i:]))
	}
	return targets, err
}

type form struct {
	target xproto.Atom
	name   string
}

// forms names the targets that are data. The others are questions about the
// selection, handles that die with their owner, or orders such as DELETE.
func (r *reader) forms(targets []xproto.Atom) (forms []form) {
	for _, target := range targets {
		reply, err := xproto.GetAtomName(r.conn.X, target).Reply()
		if err != nil {
			continue
		}
		switch reply.Name {
		case "TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY", "INCR", "PIXMAP", "BITMAP", "DRAWABLE", "COLORMAP":
		case "GTK_TEXT_BUFFER_CONTENTS": // a pointer into the owner's memory
		default:
			forms = append(forms, form{target, reply.Name})
		}
	}
	return forms
}

func (r *reader) everything(ctx context.Context) (*Saved, error) {
	targets, err := r.targets(ctx)
	if err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		targets = []xproto.Atom{r.conn.Atom("UTF8_STRING"), xproto.AtomString}
	}
	forms := r.forms(targets)
	slices.SortStableFunc(forms, func(a, b form) int { return a.rank() - b.rank() })
	saved := &Saved{conn: r.conn, contents: map[xproto.Atom]content{}}
	room, stop := MaxBytes, time.Now().Add(saveDeadline)
	for _, f := range forms {
		if len(saved.contents) > 0 && time.Now().After(stop) {
			saved.Partial = true
			break
		}
		got, err := r.fetch(ctx, f.target, room)
		switch {
		case err == nil:
			saved.contents[f.target] = got
			room -= len(got.data)
		case errors.Is(err, errRefused):
		case len(saved.contents) > 0 && (errors.Is(err, ErrTooLarge) || errors.Is(err, ErrNoAnswer)):
			saved.Partial = true
			return saved, nil
		default:
			return nil, err
		}
	}
	return saved, nil
}

// rank puts first the forms whose loss would hurt most.
func (f form) rank() int {
	switch {
	case f.name == "UTF8_STRING":
		return 0
	case strings.HasPrefix(f.name, "text/"), f.name == "STRING", f.name == "image/png":
		return 1
	case strings.HasPrefix(f.name, "image/"):
		return 3
	}
	return 2
}

// fetch asks for one form, of at most limit bytes.
func (r *reader) fetch(ctx context.Context, target xproto.Atom, limit int) (content, error) {
	property := r.conn.Atom("DESKHOST_SELECTION")
	xproto.ConvertSelection(r.conn.X, r.window, r.selection, target, property, xproto.TimeCurrentTime)
	answer, err := await[xproto.SelectionNotifyEvent](ctx, r.events)
	if err != nil {
		return content{}, err
	}
	if answer.Property == xproto.AtomNone {
		return content{}, errRefused
	}
	got, err := r.take(answer.Property, limit)
	if err != nil || got.kind != r.conn.Atom("INCR") {
		return got, err
	}
	// Large data comes in pieces: taking one asks for the next, and an empty one is the last.
	var whole []byte
	for {
		if _, err := await[xproto.PropertyNotifyEvent](ctx, r.events); err != nil {
			return content{}, err
		}
		piece, err := r.take(answer.Property, limit-len(whole))
		if errors.Is(err, errRefused) {
			continue // taken already, on an earlier event
		}
		if err != nil || len(piece.data) == 0 {
			piece.data = whole
			return piece, err
		}
		whole = append(whole, piece.data...)
	}
}

// take reads and deletes a property of the reader's window.
func (r *reader) take(property xproto.Atom, limit int) (content, error) {
	reply, err := xproto.GetProperty(r.conn.X, true, r.window, property, xproto.GetPropertyTypeAny, 0, uint32(limit/4+1)).Reply()
	switch {
	case err != nil:
		return content{}, r.conn.Explain(err)
	case reply.Type == xproto.AtomNone:
		return content{}, errRefused
	case len(reply.Value) > limit:
		return content{}, ErrTooLarge
	}
	return content{kind: reply.Type, format: reply.Format, data: reply.Value}, nil
}

// await returns the next event of type E, and drops those before it.
func await[E xgb.Event](ctx context.Context, events *x11.Subscription) (E, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerDeadline, ErrNoAnswer)
	defer cancel()
	for {
		event, err := events.Next(ctx)
		if e, ok := event.(E); ok || err != nil {
			return e, err
		}
	}
}
