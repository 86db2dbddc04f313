package settle

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// film plays frames to a tracker, 20 ms apart on a clock of its own.
type film struct {
	tracker
	frame  pixels.Frame
	now    time.Time
	colour byte
}

func newFilm() *film {
	f := &film{frame: pixels.New(image.Pt(801, 301)), now: time.Unix(0, 0)}
	f.see(f.frame, f.now)
	f.begin(f.now)
	return f
}

// paint gives the areas a new colour, and reports whether that restarts the quiet period.
func (f *film) paint(areas ...image.Rectangle) bool {
	f.colour++
	for _, r := range areas {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				f.frame.Row(y)[4*x] = f.colour
			}
		}
	}
	f.now = f.now.Add(20 * time.Millisecond)
	return f.see(f.frame, f.now).fresh
}

// lastRestart plays 60 frames, and returns how long the tracker waited for them.
func (f *film) lastRestart(area func(frame int) image.Rectangle) (last time.Duration) {
	start := f.now
	for i := range 60 {
		if f.paint(area(i)) {
			last = f.now.Sub(start)
		}
	}
	return last
}

func (f *film) end() Result { return f.result(f.now.Add(-Quiet)) }

var (
	spinner = image.Rect(700, 100, 732, 132)
	letter  = image.Rect(100, 20, 107, 30)
	dialog  = image.Rect(100, 50, 500, 250)
)

func TestACaretIsNoChangeButALetterIs(t *testing.T) {
	f := newFilm()
	for range 5 {
		if f.paint(image.Rect(31, 10, 33, 40)) || f.reacted() || f.end() != (Result{}) {
			t.Error("a fading caret across two cells counted")
		}
	}
	if !f.paint(letter) || !f.reacted() || !f.end().Changed {
		t.Error("a letter did not count")
	}
}

func TestASpinnerIsNotWaitedForAndHidesNothing(t *testing.T) {
	f := newFilm()
	if waited := f.lastRestart(func(int) image.Rectangle { return spinner }); waited > 40*time.Millisecond || f.reacted() {
		t.Errorf("waited %s; taken for a reaction: %t", waited, f.reacted())
	}
	if r := f.end(); r.Changed || !r.Animating {
		t.Errorf("%+v", r)
	}
	if !f.paint(spinner, dialog) || !f.reacted() {
		t.Error("a dialog beside the spinner did not count")
	}
	if r := f.end(); !r.Changed || !dialog.In(r.Area) || r.Area.Overlaps(spinner) {
		t.Errorf("%+v", r)
	}
}

func TestEndlessMovementIsWaitedForAsLongAsATransition(t *testing.T) {
	for name, area := range map[string]func(int) image.Rectangle{
		"video":        func(int) image.Rectangle { return dialog },
		"progress bar": func(i int) image.Rectangle { return image.Rect(12*i, 200, 12*i+12, 210) },
	} {
		f := newFilm()
		if waited := f.lastRestart(area); waited < Transition*3/4 || waited > Transition*5/4 || !f.end().Changed {
			t.Errorf("%s: waited %s, %+v", name, waited, f.end())
		}
	}
}

func TestASmallAnimationThatHasEndedIsAChange(t *testing.T) {
	f := newFilm()
	for range 8 {
		f.paint(spinner)
	}
	for range 5 {
		f.paint()
	}
	if r := f.end(); !r.Changed || r.Animating {
		t.Errorf("%+v", r)
	}
}

func TestAChangeThatIsUndoneIsNone(t *testing.T) {
	f := newFilm()
	f.paint(dialog)
	clear(f.frame.Pix)
	if !f.paint() || f.end().Changed {
		t.Errorf("%+v", f.end())
	}
}

func TestAResizedScreenIsAChange(t *testing.T) {
	f := newFilm()
	f.frame = pixels.New(image.Pt(100, 100))
	if !f.paint() || !f.end().Changed {
		t.Errorf("%+v", f.end())
	}
}

func TestOutlineLocatesAnyOnePixel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		f := pixels.New(image.Pt(1+r.IntN(70), 1+r.IntN(40)))
		var before, after outline
		before.trace(f)
		p, channel := image.Pt(r.IntN(f.Size.X), r.IntN(f.Size.Y)), r.IntN(4)
		f.Row(p.Y)[4*p.X+channel] = 1 << r.IntN(8)
		after.trace(f)
		if area := extent(after.differences(&before)); p.In(area) != (channel < 3) || area.Dx() > 1 {
			t.Fatalf("byte %d of %v in %v: found %v", channel, p, f.Size, area)
		}
	}
}

func BenchmarkLook1080p(b *testing.B) {
	var t tracker
	f := pixels.New(image.Pt(1920, 1080))
	for b.Loop() {
		t.see(f, time.Time{})
	}
}
