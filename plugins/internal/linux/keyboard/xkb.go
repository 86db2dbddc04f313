package keyboard

import (
	"errors"
	"fmt"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// xgb has no XKEYBOARD binding, and the core protocol neither tells which
// modifiers select a level nor changes one key without rewriting its
// neighbours. This file speaks the few requests that are needed.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
	xkbSetMap         = 9

	coreKeyboard = 0x100

	partTypes  = 1 << 0
	partSyms   = 1 << 1
	partModMap = 1 << 2
)

type xkb struct {
	conn   *xgb.Conn
	opcode byte
}

func openXKB(c *x11.Conn) (xkb, error) {
	ext, err := c.Extension("XKEYBOARD")
	if err != nil {
		return xkb{}, err
	}
	x := xkb{c.X, ext.MajorOpcode}
	req := x.request(xkbUseExtension, 8)
	xgb.Put16(req[4:], 1) // version 1.0
	reply, err := x.ask(req)
	if err != nil {
		return xkb{}, err
	}
	if reply[1] == 0 {
		return xkb{}, errors.New("the display refuses XKEYBOARD 1.0")
	}
	return x, nil
}

func (x xkb) request(minor byte, size int) []byte {
	req := make([]byte, size)
	req[0], req[1] = x.opcode, minor
	xgb.Put16(req[2:], uint16(size/4))
	xgb.Put16(req[4:], coreKeyboard)
	return req
}

func (x xkb) ask(req []byte) ([]byte, error) {
	cookie := x.conn.NewCookie(true, true)
	x.conn.NewRequest(req, cookie)
	reply, err := cookie.Reply()
	if err == nil && len(reply) < 32 {
		err = x11.ErrDisconnected
	}
	return reply, err
}

// state is the keyboard's modifiers, as masks, and its locked group.
type state struct {
	held, latched, locked uint8
	group                 uint8
}

func (x xkb) state() (state, error) {
	r, err := x.ask(x.request(xkbGetState, 8))
	if err != nil {
		return state{}, fmt.Errorf("read the keyboard's state: %w", err)
	}
	return state{held: r[9], latched: r[10], locked: r[11], group: r[13]}, nil
}

// lock sets everything in s but the held modifiers.
func (x xkb) lock(s state) {
	req := x.request(xkbLatchLockState, 16)
	req[6], req[7] = 0xff, s.locked
	req[8], req[9] = 1, s.group
	req[10], req[11] = 0xff, s.latched
	x.conn.NewRequest(req, x.conn.NewCookie(false, false))
}

func (x xkb) keymap() (*keymap, error) {
	req := x.request(xkbGetMap, 28)
	xgb.Put16(req[6:], partTypes|partSyms|partModMap)
	r, err := x.ask(req)
	if err != nil {
		return nil, fmt.Errorf("read the keyboard's layout: %w", err)
	}
	m := &keymap{first: xproto.Keycode(r[10]), last: xproto.Keycode(r[11])}
	nTypes, firstKey, nKeys, nModKeys := int(r[15]), int(r[17]), int(r[20]), int(r[33])
	r = r[40:]
	for range nTypes {
		t := keyType{mask: r[0], levels: int(r[4])}
		entries, preserve := int(r[5]), r[6] != 0
		r = r[8:]
		for range entries {
			if active := r[0] != 0; active {
				t.entries = append(t.entries, typeEntry{mods: r[1], level: int(r[2])})
			}
			r = r[8:]
		}
		if preserve {
			r = r[4*entries:]
		}
		m.types = append(m.types, t)
	}
	for i := range nKeys {
		k := key{types: [4]uint8(r[:4]), groupInfo: r[4], width: r[5]}
		k.syms = make([]desk.Key, xgb.Get16(r[6:]))
		r = r[8:]
		for j := range k.syms {
			k.syms[j], r = desk.Key(xgb.Get32(r)), r[4:]
		}
		m.keys[firstKey+i] = k
	}
	for i := range nModKeys {
		m.mods[r[2*i]] = r[2*i+1]
	}
	return m, nil
}

// setKeys gives the server m's keys from first to last in one request, so that
// every client, the window manager above all, reloads the layout only once.
func (x xkb) setKeys(m *keymap, first, last xproto.Keycode) error {
	keys := m.keys[first : int(last)+1]
	total := 0
	for _, k := range keys {
		total += len(k.syms)
	}
	req := x.request(xkbSetMap, 36+8*len(keys)+4*total)
	xgb.Put16(req[6:], partSyms)
	req[10], req[11] = byte(m.first), byte(m.last)
	req[14], req[15] = byte(first), byte(len(keys))
	xgb.Put16(req[16:], uint16(total))
	w := req[36:]
	for _, k := range keys {
		copy(w, k.types[:])
		w[4], w[5] = k.groupInfo, k.width
		xgb.Put16(w[6:], uint16(len(k.syms)))
		w = w[8:]
		for _, sym := range k.syms {
			xgb.Put32(w, uint32(sym))
			w = w[4:]
		}
	}
	cookie := x.conn.NewCookie(true, false)
	x.conn.NewRequest(req, cookie)
	if err := cookie.Check(); err != nil {
		return fmt.Errorf("change the keyboard's layout: %w", err)
	}
	return nil
}
