package capture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

func TestChangedScreenIsReadAheadAndNeverServedStale(t *testing.T) {
	d := desktest.Start(t, desktest.Options{Screen: "320x200", NoManager: true, NoBus: true})
	display := new(x11.Display)
	t.Cleanup(display.Close)
	s := New(display)
	t.Cleanup(s.Release)
	whole := image.Rect(0, 0, 320, 200)
	shot, err := s.Screenshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	hasRead := func(blue byte) bool {
		if err := s.takeTurn(t.Context()); err != nil {
			t.Fatal(err)
		}
		defer s.endTurn()
		return s.segment.memory[0] == blue
	}

	// Drawing that comes before the watch has begun is not seen, so it is repeated.
	s.Anticipate(Request{View: shot.View, Area: whole})
	polls := 0
	poll.Until(t, "the screen to be read unasked", func() bool {
		if polls++; polls%20 == 1 {
			d.Fill(t, whole, 0x0000aa)
		}
		return hasRead(0xaa)
	})

	d.Fill(t, image.Rect(7, 150, 8, 151), 0xff0000)
	if shot, err = s.Screenshot(t.Context()); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		t.Fatal(err)
	}
	for p, want := range map[image.Point]color.RGBA{{7, 150}: {0xff, 0, 0, 0xff}, {0, 0}: {0, 0, 0xaa, 0xff}} {
		if got := color.RGBAModel.Convert(picture.At(p.X, p.Y)); got != want {
			t.Errorf("the pixel at %v is %v, want %v", p, got, want)
		}
	}
}
