package clipboard

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// What we put on the clipboard is also stored on the root window, where it outlives the process.

const (
	storedProperty = "_DESKHOST_CLIPBOARD"
	storedVersion  = 1
	// maxStored is the most content that is stored. The X server holds it in memory.
	maxStored = 4 << 20
)

// The property is a storedHeader, and then for each form a storedForm and its data.
type (
	storedHeader struct {
		Version uint32
		Since   xproto.Timestamp
		Owner   xproto.Window
	}
	storedForm struct {
		Target, Kind xproto.Atom
		Format, Size uint32
	}
)

// store replaces what is stored with contents, on behalf of an offer.
func (b *Board) store(o *Offer, contents map[xproto.Atom]content) {
	if b.selection != Clipboard {
		return
	}
	c, name := o.conn, o.conn.Atom(storedProperty)
	xproto.DeleteProperty(c.X, c.Root, name)
	data, _ := binary.Append(nil, binary.LittleEndian, storedHeader{storedVersion, o.since, o.window})
	for target, form := range contents {
		if len(data)+len(form.data) > maxStored {
			return
		}
		data, _ = binary.Append(data, binary.LittleEndian, storedForm{target, form.kind, uint32(form.format), uint32(len(form.data))})
		data = append(data, form.data...)
	}
	for piece := range slices.Chunk(data, pieceBytes) {
		xproto.ChangeProperty(c.X, xproto.PropModeAppend, c.Root, name, xproto.AtomCardinal, 8, uint32(len(piece)), piece)
	}
	_ = c.Sync() // a lost connection shows at the next use
}

// readStored returns the header, and up to size bytes after it.
func readStored(c *x11.Conn, size int) (h storedHeader, rest []byte, ok bool) {
	words := uint32(binary.Size(h)+size) / 4
	reply, err := xproto.GetProperty(c.X, false, c.Root, c.Atom(storedProperty), xproto.AtomCardinal, 0, words).Reply()
	if err != nil {
		return h, nil, false
	}
	n, err := binary.Decode(reply.Value, binary.LittleEndian, &h)
	return h, reply.Value[n:], err == nil && h.Version == storedVersion
}

// discardStored deletes what was stored for an offer that another program has replaced.
func (b *Board) discardStored(o *Offer) {
	if b.selection != Clipboard || b.lock(context.Background()) != nil {
		return
	}
	defer func() { <-b.busy }()
	if h, _, ok := readStored(o.conn, 0); ok && h.Owner == o.window && h.Since == o.since {
		xproto.DeleteProperty(o.conn.X, o.conn.Root, o.conn.Atom(storedProperty))
	}
}

// Adopt serves what a process that has ended had put on the clipboard, unless something has been
// copied since. If it cannot, the clipboard stays empty.
func (b *Board) Adopt(ctx context.Context) {
	c, err := b.display.Conn()
	if b.selection != Clipboard || err != nil || b.lock(ctx) != nil {
		return
	}
	defer func() { <-b.busy }()
	if owner, err := ownerOf(c, b.selection); err != nil || owner != xproto.WindowNone {
		return
	}
	h, data, ok := readStored(c, 2*maxStored)
	contents := decodeForms(data)
	if !ok || len(contents) == 0 {
		return
	}
	// The server refuses a claim that is dated before the last one.
	if offer, err := b.newOffer(ctx, c, contents, h.Since); err == nil {
		b.offer = offer
		b.store(offer, contents)
	}
}

// decodeForms returns nil for data that was cut short.
func decodeForms(data []byte) map[xproto.Atom]content {
	contents := map[xproto.Atom]content{}
	for len(data) > 0 {
		var form storedForm
		n, err := binary.Decode(data, binary.LittleEndian, &form)
		if err != nil || int(form.Size) > len(data)-n || !slices.Contains([]uint32{8, 16, 32}, form.Format) {
			return nil
		}
		end := n + int(form.Size)
		contents[form.Target], data = content{kind: form.Kind, format: byte(form.Format), data: data[n:end]}, data[end:]
	}
	return contents
}
