package x11

import (
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

// Atom interns name. On a dead connection it returns 0, and the request that
// uses it reports the failure.
func (c *Conn) Atom(name string) xproto.Atom {
	c.mu.Lock()
	atom, ok := c.atoms[name]
	c.mu.Unlock()
	if ok {
		return atom
	}
	reply, err := xproto.InternAtom(c.X, false, uint16(len(name)), name).Reply()
	if err != nil {
		return xproto.AtomNone
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.atoms[name] = reply.Atom
	return reply.Atom
}

// maxPropertyWords bounds what a window's property can make us read: 64 KiB.
const maxPropertyWords = 1 << 14

// pendingProperty is a request on its way, so that many share one round trip.
// A missing property, or window, reads as empty.
type pendingProperty struct{ cookie xproto.GetPropertyCookie }

func (c *Conn) property(w xproto.Window, name string) pendingProperty {
	return pendingProperty{xproto.GetProperty(c.X, false, w, c.Atom(name), xproto.GetPropertyTypeAny, 0, maxPropertyWords)}
}

// words is nil for a missing property, and empty for an empty one.
func (p pendingProperty) words() []uint32 {
	reply, err := p.cookie.Reply()
	if err != nil || reply.Format != 32 {
		return nil
	}
	words := make([]uint32, len(reply.Value)/4)
	for i := range words {
		words[i] = xgb.Get32(reply.Value[4*i:])
	}
	return words
}

func (p pendingProperty) word() uint32 {
	if words := p.words(); len(words) > 0 {
		return words[0]
	}
	return 0
}

func (p pendingProperty) text() (text string, kind xproto.Atom) {
	reply, err := p.cookie.Reply()
	if err != nil || reply.Format != 8 {
		return "", xproto.AtomNone
	}
	text = string(reply.Value)
	if reply.Type == xproto.AtomString {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // every byte is valid Latin-1
	}
	return strings.ToValidUTF8(text, "\uFFFD"), reply.Type
}
