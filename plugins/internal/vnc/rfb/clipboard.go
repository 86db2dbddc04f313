package rfb

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	// maxClipboard bounds, in bytes, a text that is read. A longer one is passed over.
	maxClipboard = 8 << 20
	// maxOffer is the most that TigerVNC takes by default. It drops a longer text without a word.
	maxOffer = 256<<10 - 1024
	// fetchLimit is how long the application that has copied gets to hand its text over.
	fetchLimit = 5 * time.Second
)

// The flags of the extended clipboard.
const (
	formatText    uint32 = 1 << 0
	actionCaps    uint32 = 1 << 24
	actionRequest uint32 = 1 << 25
	actionPeek    uint32 = 1 << 26
	actionNotify  uint32 = 1 << 27
	actionProvide uint32 = 1 << 28
)

var (
	errUntold   = errors.New("the VNC server has not told what the clipboard holds: it tells only of what is copied while the host is connected, so copy it again")
	errTooLarge = fmt.Errorf("the clipboard holds more than %d MiB", maxClipboard>>20)
)

// A board is what is known of the server's clipboard.
type board struct {
	Clipboard
	text    string
	err     error // why the text cannot be had
	unread  bool  // the server has only announced it
	ours    bool  // it is our offer
	changed chan struct{}
}

// Clipboard is the state of a server's clipboard.
type Clipboard struct {
	// Extended means that it takes any text, and asks for what it is offered. The old kind takes Latin-1, and confirms nothing.
	Extended bool
	Copies   int  // counts what either side has copied
	Fetched  bool // the server has asked for our latest offer
}

// change calls do under the lock, and wakes those who wait.
func (c *Conn) change(do func(b *board)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do(&c.board)
	close(c.board.changed)
	c.board.changed = make(chan struct{})
}

func (c *Conn) boardNow() board {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.board
}

func (b *board) copied(text string, err error) {
	b.text, b.err, b.unread, b.ours = text, err, false, false
	b.Copies++
}

// readClipboard reads a ServerCutText message after its type.
func (c *Conn) readClipboard(r *reader) {
	r.skip(3)
	signed := int64(int32(r.u32()))
	length := max(signed, -signed)
	switch {
	case length > 1<<30:
		r.fail("a clipboard of %d bytes", length)
	case length > maxClipboard:
		r.skip(int(length))
		c.change(func(b *board) { b.copied("", errTooLarge) })
	case signed >= 0:
		data := r.bytes(int(length))
		if !utf8.Valid(data) { // it should be Latin-1, but some servers pass UTF-8 on
			data, _ = charmap.ISO8859_1.NewDecoder().Bytes(data)
		}
		c.change(func(b *board) { b.copied(string(data), r.err) })
	case length < 4:
		r.fail("a clipboard message without flags")
	default:
		if flags, data := r.u32(), r.bytes(int(length)-4); r.err == nil {
			c.handleExtended(flags, data)
		}
	}
}

func extended(flags uint32, data []byte) []byte {
	return pack(clientCutText, [3]byte{}, int32(-4-len(data)), flags, data)
}

func (c *Conn) handleExtended(flags uint32, data []byte) {
	const needed = formatText | actionNotify | actionProvide
	now, hasText := c.boardNow(), flags&formatText != 0
	switch {
	case flags&actionCaps != 0:
		// With a limit of 0 the server announces a copy, and sends it only when it is asked.
		c.write(extended(actionCaps|needed|actionRequest|actionPeek, pack(uint32(0))))
		c.change(func(b *board) { b.Extended = flags&needed == needed })
	case flags&actionNotify != 0 && (hasText || !now.ours): // it may announce that its own text has given way to ours
		c.change(func(b *board) {
			b.copied("", nil)
			b.unread = hasText
		})
	case flags&actionProvide != 0 && hasText:
		text, err := inflateText(data)
		c.change(func(b *board) {
			if !b.unread {
				b.copied(text, err)
			}
			b.text, b.err, b.unread = text, err, false
		})
	case flags&actionRequest != 0 && hasText && now.ours:
		c.write(extended(actionProvide|formatText, deflateText(now.text)))
		c.change(func(b *board) { b.Fetched = b.Copies == now.Copies })
	case flags&actionPeek != 0 && now.ours:
		c.write(extended(actionNotify|formatText, nil))
	case flags&actionPeek != 0:
		c.write(extended(actionNotify, nil))
	}
}

func inflateText(data []byte) (string, error) {
	inflated, err := zlib.NewReader(bytes.NewReader(data))
	r := newReader(inflated)
	r.err = err
	length := r.u32()
	if length > maxClipboard {
		return "", errTooLarge
	}
	text, _, _ := bytes.Cut(r.bytes(int(length)), []byte{0})
	if r.err != nil {
		return "", fmt.Errorf("the VNC server's clipboard does not decode: %w", r.err)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), "\r\n", "\n"), "\ufffd"), nil
}

func deflateText(text string) []byte {
	text = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text) + "\x00"
	var data bytes.Buffer
	w := zlib.NewWriter(&data)
	_, _ = w.Write(pack(uint32(len(text)), []byte(text)))
	_ = w.Flush() // the stream is left open, as TigerVNC's own viewer leaves it
	return data.Bytes()
}

// Clipboard returns the clipboard's state.
func (c *Conn) Clipboard() Clipboard { return c.boardNow().Clipboard }

// Text returns the clipboard's text, which it asks the server for if need be.
func (c *Conn) Text(ctx context.Context) (string, error) {
	timeout, asked := time.After(fetchLimit), 0
	for {
		b := c.boardNow()
		switch {
		case b.Copies == 0:
			return "", errUntold
		case !b.unread:
			return b.text, b.err
		case asked != b.Copies:
			asked = b.Copies
			c.write(extended(actionRequest|formatText, nil))
		}
		select {
		case <-b.changed:
		case <-timeout:
			return "", errors.New("the VNC server does not hand over the clipboard's text; the application that copied it may be busy or gone")
		case <-c.Done():
			return "", c.Err()
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// Offer puts text on the server's clipboard. A server asks for it at once, or when an application pastes.
func (c *Conn) Offer(ctx context.Context, text string) error {
	message, err := c.offerMessage(text)
	if err != nil {
		return err
	}
	c.change(func(b *board) {
		b.copied(text, nil)
		b.ours, b.Fetched = true, false
	})
	c.write(message)
	if err := c.Sync(ctx); err != nil || !c.Clipboard().Fetched {
		return err
	}
	return c.Sync(ctx) // now for the text itself
}

func (c *Conn) offerMessage(text string) ([]byte, error) {
	switch {
	case len(text)+strings.Count(text, "\n") > maxOffer:
		return nil, fmt.Errorf("the text has %d bytes, and a VNC server's clipboard takes %d at most", len(text), maxOffer)
	case strings.ContainsRune(text, 0):
		return nil, errors.New("a VNC server's clipboard takes no NUL character")
	case c.Clipboard().Extended:
		return extended(actionNotify|formatText, nil), nil
	case c.apple:
		return nil, errors.New("macOS shares its clipboard only with Apple's own viewer; use type_text")
	}
	latin1, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, errors.New("this VNC server's clipboard takes only Latin-1, and the text has other characters")
	}
	return pack(clientCutText, [3]byte{}, uint32(len(latin1)), latin1), nil
}
