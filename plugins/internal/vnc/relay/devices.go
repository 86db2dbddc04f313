package relay

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

const (
	// wheel is the bits of the buttons that stand for the wheel.
	wheel = 0b0111_1000
	// SpareKeys is how many different characters beyond ASCII a server is trusted to keep a key for.
	// x11vnc binds each to an unused key, and drops the rest without a word.
	SpareKeys = 12
)

// An X11 window manager sees each click before the application does, and keys go past it. It cannot be asked
// whether it has caught up, so it is given time.
const (
	passTime = 300 * time.Millisecond // to pass a click on. Busy cores make that over 80 ms.
	// keymapTime is for each key that the server binds, after which it reads the whole keymap. Openbox takes 40 ms on an idle machine.
	keymapTime  = 200 * time.Millisecond
	keymapLimit = 3 * time.Second // for all such keys together
)

// Devices is the keyboard and the pointer as our own events have left them. A server tells nothing of them.
type Devices struct {
	Pointer   image.Point
	Placed    bool // Pointer is known
	Buttons   byte
	PressedAt image.Point // where the latest button went down
	Held      []desk.Key
	// Rare is the characters beyond ASCII that have been sent as keys.
	Rare map[desk.Key]bool
	// ClickedAt is when the latest button went down, and KeymapReadAt when the window manager should be done with new keys.
	ClickedAt, KeymapReadAt time.Time
}

// KeyDelay is how long keys must still wait so as not to overtake the latest click.
func (d *Devices) KeyDelay() time.Duration { return left(d.ClickedAt.Add(passTime), passTime) }

// KeymapDelay is how much longer the window manager may hold a click back because of new keys.
func (d *Devices) KeymapDelay() time.Duration { return left(d.KeymapReadAt, keymapLimit) }

func left(until time.Time, limit time.Duration) time.Duration {
	return min(max(time.Until(until), 0), limit)
}

// HasShortcutModifier reports whether a key is held that makes a command of a character.
func (d *Devices) HasShortcutModifier() bool {
	return slices.ContainsFunc(d.Held, func(k desk.Key) bool { return k.IsModifier() && !IsShift(k) && k != desk.AltGr })
}

// IsShift reports whether k is either Shift key.
func IsShift(k desk.Key) bool { return k == desk.Shift || k == desk.Shift+1 }

// Note follows an event, and returns the buttons that it presses.
func (d *Devices) Note(e rfb.Event) (pressed byte) {
	key := desk.Key(e.Key)
	if key == 0 {
		if pressed = e.Buttons &^ d.Buttons &^ wheel; pressed != 0 {
			d.PressedAt, d.ClickedAt = e.At, time.Now()
		}
		d.Pointer, d.Placed, d.Buttons = e.At, true, e.Buttons
		return pressed
	}
	d.Held = slices.DeleteFunc(d.Held, func(k desk.Key) bool { return k == key })
	if !e.Down {
		return 0
	}
	d.Held = append(d.Held, key)
	if key.IsCharacter() && key > '~' {
		if !d.Rare[key] || len(d.Rare) > SpareKeys { // beyond those, a server takes older keys back
			d.KeymapReadAt = time.Now().Add(min(d.KeymapDelay()+keymapTime, keymapLimit))
		}
		if d.Rare == nil {
			d.Rare = map[desk.Key]bool{}
		}
		d.Rare[key] = true
	}
	return 0
}

// Releases returns the events that let go of all that is held, with the pointer at a place.
func (d *Devices) Releases(at image.Point) (events []rfb.Event) {
	if d.Buttons != 0 {
		events = append(events, rfb.Event{At: at, Buttons: d.Buttons}, rfb.Event{At: at})
	}
	for _, key := range slices.Backward(d.Held) {
		events = append(events, rfb.Event{Key: uint32(key)})
	}
	return events
}

type devices struct {
	Devices
	sender *peer // of the latest events
	link   *link // that they went over
	sentAt time.Time
	// lostButton means that a link broke while a button was down, and that nobody has been told.
	lostButton bool
}

// forgetRare follows x11vnc, which every five minutes frees the keys that it has bound, if they are eight or more and nobody types.
func (d *devices) forgetRare() {
	if len(d.Rare) >= 8 && time.Since(d.sentAt) > 6*time.Minute {
		d.Rare = nil
	}
}

func (r *relay) takeLock(ctx context.Context) error {
	select {
	case r.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tidy calls releaseLeftovers as soon as nobody holds the lock.
func (r *relay) tidy(ctx context.Context) {
	if r.takeLock(ctx) == nil {
		r.releaseLeftovers(r.latest())
		<-r.lock
	}
}

// releaseLeftovers lets go of what a plugin that has ended, or a link that has broken, left down. A button comes
// up where it went down, so that nothing is dropped half way. The caller holds the input lock.
func (r *relay) releaseLeftovers(l *link) {
	d := &r.devices
	if d.sender == nil || d.sender.life.Err() == nil && d.link == l {
		return
	}
	events := d.Releases(d.PressedAt)
	if d.link != l && d.Buttons != 0 {
		events = slices.Delete(events, 0, 1) // on a new link that would be a second press
		d.lostButton = true
	}
	if d.link != l && len(d.Held) > 0 {
		// wayvnc gives each link a keyboard of its own, and drops the release of a key that is not down on that one.
		// Any key tells the window anew what is held, and ends its repeating.
		events = append(events, rfb.Event{Key: uint32(desk.Ctrl), Down: true}, rfb.Event{Key: uint32(desk.Ctrl)})
	}
	if l.Send(events...) != nil {
		return
	}
	for _, e := range events {
		d.Note(e)
	}
	d.sender = nil
}

// releaseAtEnd leaves nothing down when the desktop is closed, or the host has died.
func (r *relay) releaseAtEnd() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	r.tidy(ctx)
	_ = r.latest().Sync(ctx)
}
