// Package clipboard reads and sets an X selection, and can put back everything
// that it held.
//
// X stores no clipboard: the program that copied keeps the data and hands it to
// each one that pastes. So what is set here is served for as long as the
// connection lasts, and then by the next process that calls Adopt.
package clipboard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Selection names one of X's clipboards.
type Selection string

const (
	Clipboard Selection = "CLIPBOARD" // what copy and paste use
	Primary   Selection = "PRIMARY"   // the selected text, which the middle button pastes
)

// MaxBytes is the most that is read from a selection, or set.
const MaxBytes = 32 << 20

var (
	// ErrNotText means that the selection holds something else, such as an image.
	ErrNotText = errors.New("the clipboard holds no text")
	// ErrTooLarge means that the content is over MaxBytes.
	ErrTooLarge = fmt.Errorf("the clipboard's content is over the limit of %d MiB; use a file instead", MaxBytes>>20)
)

// Board is one selection of a display. It is safe for concurrent use.
type Board struct {
	display   *x11.Display
	selection Selection

	busy  chan struct{} // held while the selection is being taken or given up
	offer *Offer        // the last one made; guarded by busy

	overdue overdue
}

// New returns a Board that has not yet connected.
func New(display *x11.Display, selection Selection) *Board {
	return &Board{display: display, selection: selection, busy: make(chan struct{}, 1)}
}

// content is a selection's data in one form.
type content struct {
	kind   xproto.Atom
	format byte // bits in an item: 8, 16 or 32
	data   []byte
}

// Text returns the selection's text, which is empty if nothing has been copied.
func (b *Board) Text(ctx context.Context) (string, error) {
	b.Adopt(ctx)
	r, err := b.newReader()
	if r == nil {
		return "", err
	}
	defer r.close()
	targets, err := r.targets(ctx)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"UTF8_STRING", "text/plain;charset=utf-8", "STRING", "text/plain"} {
		target := r.conn.Atom(name)
		// Some owners answer any request with whatever they hold, so ask only for what they list.
		if len(targets) > 0 && !slices.Contains(targets, target) {
			continue
		}
		got, err := r.fetch(ctx, target, MaxBytes)
		if errors.Is(err, errRefused) {
			continue
		} else if err != nil {
			return "", err
		}
		if got.kind == xproto.AtomString {
			return charmap.ISO8859_1.NewDecoder().String(string(got.data))
		}
		return strings.ToValidUTF8(string(got.data), "\uFFFD"), nil
	}
	if forms := r.forms(targets); len(forms) > 0 {
		names := make([]string, min(len(forms), 6))
		for i := range names {
			names[i] = forms[i].name
		}
		return "", fmt.Errorf("%w, only %s", ErrNotText, strings.Join(names, ", "))
	}
	return "", ErrNotText
}

// Stamp names the selection's owner and the time at which that took it. It is empty if there is none.
func (b *Board) Stamp(ctx context.Context) (string, error) {
	r, err := b.newReader()
	if r == nil {
		return "", err
	}
	defer r.close()
	since, err := r.fetch(ctx, r.conn.Atom("TIMESTAMP"), 8)
	if err != nil && !errors.Is(err, errRefused) && !errors.Is(err, ErrTooLarge) {
		return "", err
	}
	owner, err := ownerOf(r.conn, b.selection)
	return fmt.Sprintf("%d %x", owner, since.data), err
}

// SetText takes the selection, and serves text until another program takes it.
func (b *Board) SetText(ctx context.Context, text string) (*Offer, error) {
	return b.setText(ctx, text, nil)
}

// Lend is SetText for a text that is to give way to saved again. It is saved that outlives the process.
func (b *Board) Lend(ctx context.Context, text string, saved *Saved) (*Offer, error) {
	return b.setText(ctx, text, saved)
}

func (b *Board) setText(ctx context.Context, text string, replaced *Saved) (*Offer, error) {
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	c, err := b.display.Conn()
	if err != nil {
		return nil, err
	}
	contents := map[xproto.Atom]content{}
	add := func(target, kind string, data []byte) {
		contents[c.Atom(target)] = content{kind: c.Atom(kind), format: 8, data: data}
	}
	utf8 := []byte(text)
	add("UTF8_STRING", "UTF8_STRING", utf8)
	add("TEXT", "UTF8_STRING", utf8)
	add("text/plain;charset=utf-8", "text/plain;charset=utf-8", utf8)
	// The older forms are offered only where they lose nothing.
	if latin1, err := charmap.ISO8859_1.NewEncoder().Bytes(utf8); err == nil {
		add("STRING", "STRING", latin1)
		if len(latin1) == len(utf8) {
			add("text/plain", "text/plain", utf8)
		}
	}
	if err := b.lock(ctx); err != nil {
		return nil, err
	}
	defer func() { <-b.busy }()
	lasting := contents
	if replaced != nil {
		lasting = replaced.contents
	}
	return b.own(ctx, c, contents, lasting)
}

// Saved is what a selection held, in every form that its owner gave.
type Saved struct {
	conn     *x11.Conn
	contents map[xproto.Atom]content
	// Partial means that some forms were left out, for their size or because
	// the owner was too slow with them.
	Partial bool
}

// Save copies the selection, for Restore.
func (b *Board) Save(ctx context.Context) (*Saved, error) {
	r, err := b.newReader()
	if err != nil {
		return nil, err
	} else if r == nil {
		return &Saved{}, nil
	}
	defer r.close()
	return r.everything(ctx)
}

// Restore replaces what SetText offered with saved; an empty selection becomes
// empty again. If another program has taken the selection since, that is newer,
// and stays.
func (b *Board) Restore(ctx context.Context, saved *Saved) error {
	if err := b.lock(ctx); err != nil {
		return err
	}
	defer func() { <-b.busy }()
	if b.offer == nil {
		return nil
	}
	c := b.offer.conn
	if owner, err := ownerOf(c, b.selection); err != nil || owner != b.offer.window {
		return err
	}
	if len(saved.contents) == 0 && b.overdue.any() {
		_, err := b.own(ctx, c, emptyText(c), nil) // someone has to be there to answer
		return err
	}
	if len(saved.contents) == 0 {
		xproto.SetSelectionOwner(c.X, xproto.WindowNone, c.Atom(string(b.selection)), b.offer.since)
		b.offer.withdraw()
		b.offer = nil
		return c.Sync()
	}
	if saved.conn != c {
		return x11.ErrDisconnected // its atoms may be another server's
	}
	_, err := b.own(ctx, c, saved.contents, saved.contents)
	return err
}

func emptyText(c *x11.Conn) map[xproto.Atom]content {
	return map[xproto.Atom]content{c.Atom("UTF8_STRING"): {kind: c.Atom("UTF8_STRING"), format: 8}}
}

func (b *Board) lock(ctx context.Context) error {
	select {
	case b.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// own takes the selection for contents, and stores lasting for Adopt. It needs the lock.
func (b *Board) own(ctx context.Context, c *x11.Conn, contents, lasting map[xproto.Atom]content) (*Offer, error) {
	offer, err := b.newOffer(ctx, c, contents, xproto.TimeCurrentTime)
	if err != nil {
		return nil, err
	}
	if b.offer != nil {
		b.offer.withdraw() // X tells no client that it has replaced itself
	}
	b.offer = offer
	b.store(offer, lasting)
	return offer, nil
}

func ownerOf(c *x11.Conn, selection Selection) (xproto.Window, error) {
	reply, err := xproto.GetSelectionOwner(c.X, c.Atom(string(selection))).Reply()
	if err != nil {
		return 0, c.Explain(err)
	}
	return reply.Owner, nil
}

// IsOwnedBy reports whether the application of a window owns the selection.
func (b *Board) IsOwnedBy(w desk.WindowID) bool {
	c, err := b.display.Conn()
	if err != nil {
		return false
	}
	owner, err := ownerOf(c, b.selection)
	return err == nil && owner != xproto.WindowNone && c.SameClient(owner, xproto.Window(w))
}
