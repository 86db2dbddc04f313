package x11

import (
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
)

// Drawing tells when a look at the screen is worth its cost. The DAMAGE extension also reports
// drawing that changes nothing, so only pixels decide what has changed. It is for one goroutine.
type Drawing struct {
	conn   *Conn
	id     damage.Damage
	events *Subscription // nil if the server lacks the extension, which leaves polling
}

// WatchDrawing watches the whole screen, until Close.
func (c *Conn) WatchDrawing() *Drawing { return c.WatchDrawingIn(c.Root) }

// WatchDrawingIn watches one window. The first report comes at once.
func (c *Conn) WatchDrawingIn(w xproto.Window) *Drawing {
	d := &Drawing{conn: c}
	extension, err := c.Extension("DAMAGE")
	if err != nil {
		return d
	}
	if d.id, err = c.newDamageID(); err != nil {
		return d
	}
	d.events = c.Subscribe(func(e xgb.Event) bool {
		raw, ok := e.(RawEvent)
		return ok && raw.Code() == extension.FirstEvent+damage.Notify && xgb.Get32(raw[8:]) == uint32(d.id)
	})
	damage.QueryVersion(c.X, 1, 1) // the server refuses other requests before this one
	damage.Create(c.X, d.id, xproto.Drawable(w), damage.ReportLevelNonEmpty)
	return d
}

// newDamageID reuses ids. A connection has some two million, which xgb never hands
// out twice: one for each frame would use them up in a day of watching.
func (c *Conn) newDamageID() (damage.Damage, error) {
	if spare, ok := c.spareDamage.Get().(*damage.Damage); ok {
		return *spare, nil
	}
	return damage.NewDamageId(c.X)
}

// Rearm asks for one report of the next drawing.
func (d *Drawing) Rearm() {
	if d.events != nil {
		d.events.Take()
		damage.Subtract(d.conn.X, d.id, 0, 0)
	}
}

// Drawn receives if something may have been drawn since Rearm.
func (d *Drawing) Drawn() <-chan struct{} {
	if d.events != nil {
		return d.events.Ready()
	}
	always := make(chan struct{})
	close(always)
	return always
}

// Done is closed when the connection has ended.
func (d *Drawing) Done() <-chan struct{} { return d.conn.Done() }

// Err says why it has.
func (d *Drawing) Err() error { return d.conn.Err() }

// Close ends the watch. It may be called again.
func (d *Drawing) Close() {
	if d.events != nil {
		d.events.Close()
		damage.Destroy(d.conn.X, d.id)
		d.events = nil
		d.conn.spareDamage.Put(new(d.id))
	}
}
