package settle

import (
	"image"
	"slices"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

const (
	// A caret fits in this box, measured in whole cells' heights.
	caretWidth, caretHeight = 3, 5 * cellHeight
	// smallCells is the most that spinners and progress bars change at once.
	smallCells = 48
	// A cell that has changed this often is taken to be animated.
	repeats = 3
	// Transition is the longest that a slide, a fade or a smooth scroll takes.
	// What moves for longer is not expected to stop.
	Transition = 500 * time.Millisecond
)

// tracker decides from a series of frames which changes are a reaction worth
// waiting for, and which are a caret or an animation.
type tracker struct {
	first, last, spare *outline

	cells     map[image.Point]history
	lastLarge time.Time // of the last large change, or the start of the wait
	resized   bool
}

type history struct {
	changes     int
	first, last time.Time
	area        image.Rectangle // of the last change
}

func (t *tracker) begin(now time.Time) { t.lastLarge = now }

// movement is how a frame differs from the one before.
type movement struct {
	some  bool // in more than a caret
	fresh bool // in a way that restarts the quiet period
	large bool // and in more than a button or a line of text
}

// see takes the next frame.
func (t *tracker) see(f pixels.Frame, now time.Time) movement {
	if t.first == nil || t.first.size != f.Size {
		t.resized = t.first != nil
		t.first, t.spare, t.cells = new(outline), new(outline), map[image.Point]history{}
		t.first.trace(f)
		t.last = &outline{size: f.Size, columns: slices.Clone(t.first.columns)}
		return movement{t.resized, t.resized, t.resized}
	}
	t.spare.trace(f)
	changes := t.spare.differences(t.last)
	t.last, t.spare = t.spare, t.last

	small, some := len(changes) <= smallCells, !negligible(extent(changes))
	fresh := slices.DeleteFunc(changes, func(c change) bool {
		h := t.cells[c.cell]
		if h.changes == 0 {
			h.first = now
		}
		h.changes, h.last, h.area = h.changes+1, now, c.area
		t.cells[c.cell] = h
		return h.changes >= repeats && (small || now.Sub(h.first) > Transition)
	})
	if len(fresh) > smallCells {
		t.lastLarge = now
		return movement{true, true, true}
	}
	// A small thing that travels, such as a progress bar's edge, keeps finding fresh cells.
	return movement{some: some, fresh: !negligible(extent(fresh)) && now.Sub(t.lastLarge) <= Transition}
}

// differs reports whether the last frame differs from the first in more than a caret.
func (t *tracker) differs() bool { return !negligible(extent(t.last.differences(t.first))) }

// reacted reports whether more has changed than what might have moved anyway.
func (t *tracker) reacted() bool {
	changes := t.last.differences(t.first)
	if t.resized || len(changes) > smallCells {
		return true
	}
	return !negligible(extent(slices.DeleteFunc(changes, func(c change) bool { return t.cells[c.cell].changes >= repeats })))
}

// result compares the last frame with the first. What has moved since recently is still moving.
func (t *tracker) result(recently time.Time) Result {
	if t.resized {
		return Result{Changed: true, Area: image.Rectangle{Max: t.last.size}}
	}
	var moving []image.Point
	var moved image.Rectangle
	for cell, h := range t.cells {
		if h.changes >= repeats && h.last.After(recently) {
			moving, moved = append(moving, cell), moved.Union(h.area)
		}
	}
	changes := t.last.differences(t.first)
	if len(moving) <= smallCells {
		// A spinner's rim rests in some cells while it turns in their neighbours.
		changes = slices.DeleteFunc(changes, func(c change) bool {
			around := image.Rect(-1, -1, 2, 2).Add(c.cell)
			return t.cells[c.cell].changes >= repeats && slices.ContainsFunc(moving, func(m image.Point) bool { return m.In(around) })
		})
	}
	r := Result{Animating: !negligible(moved)} // GTK 4 fades its caret
	if area := extent(changes); !negligible(area) {
		r.Changed, r.Area = true, area
	}
	return r
}

func extent(changes []change) (area image.Rectangle) {
	for _, c := range changes {
		area = area.Union(c.area)
	}
	return area
}

// negligible reports whether area is empty or could be a caret.
func negligible(area image.Rectangle) bool {
	return area.Dx() <= caretWidth && area.Dy() <= caretHeight
}
