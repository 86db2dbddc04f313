package linux

import (
	"fmt"
	"image"

	"github.com/jezek/xgb/xproto"
)

// The X server keeps a button or key down after the program that pressed it has died. So a process
// that holds one says so in a property of the root window, and owns a selection of the same name,
// which ends with it. A property without an owner tells the next process to release everything.
const heldName = "_DESKHOST_HELD"

// noteHeld announces that buttons or keys may be down from now on. dragFrom is the start of a drag under way, or nil.
func (in *input) noteHeld(dragFrom *image.Point) {
	c, name := in.conn, in.conn.Atom(heldName)
	if in.holder == 0 {
		in.holder, _ = c.NewWindow() // fails only on a lost connection, as the input then does
	}
	var point []byte
	if dragFrom != nil {
		point = fmt.Append(nil, dragFrom.X, dragFrom.Y)
	}
	xproto.SetSelectionOwner(c.X, in.holder, name, xproto.TimeCurrentTime)
	xproto.ChangeProperty(c.X, xproto.PropModeReplace, c.Root, name, xproto.AtomString, 8, uint32(len(point)), point)
}

// releaseLeftovers ends what a dead process held. A drag ends where it began, so that nothing is dropped half way.
// It can fail only on a lost connection, which the input that follows reports.
func (in *input) releaseLeftovers() {
	c, name := in.conn, in.conn.Atom(heldName)
	owner, err := xproto.GetSelectionOwner(c.X, name).Reply()
	if err != nil || owner.Owner != xproto.WindowNone {
		return
	}
	note, err := xproto.GetProperty(c.X, true, c.Root, name, xproto.AtomString, 0, 8).Reply()
	if err != nil || note.Type == xproto.AtomNone {
		return
	}
	var dragFrom image.Point
	if _, err := fmt.Sscan(string(note.Value), &dragFrom.X, &dragFrom.Y); err == nil {
		_ = in.Move(dragFrom)
	}
	_ = in.ReleaseAll()
}
