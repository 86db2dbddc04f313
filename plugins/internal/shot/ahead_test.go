package shot_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"sync/atomic"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/shot"
)

// recordingScreen keeps the blue of the first pixel that was last read.
type recordingScreen struct {
	desk.Screen
	firstByte atomic.Uint32
}

func (s *recordingScreen) Grab(ctx context.Context, area image.Rectangle, use func(pixels.Frame) error) error {
	return s.Screen.Grab(ctx, area, func(f pixels.Frame) error {
		s.firstByte.Store(uint32(f.Pix[0]))
		return use(f)
	})
}

func TestChangedScreenIsReadAheadAndNeverServedStale(t *testing.T) {
	d := desktest.Start(t, desktest.Options{Screen: "320x200", NoManager: true, NoBus: true})
	screen := &recordingScreen{Screen: newBackend(t).Screen}
	s := shot.New(screen)
	t.Cleanup(s.Release)
	whole := image.Rect(0, 0, 320, 200)
	picture, err := s.Screenshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	// Drawing that comes before the watch has begun is not seen, so it is repeated.
	s.Anticipate(shot.Request{View: picture.View, Area: whole})
	polls := 0
	poll.Until(t, "the screen to be read unasked", func() bool {
		if polls++; polls%20 == 1 {
			d.Fill(t, whole, 0x0000aa)
		}
		return screen.firstByte.Load() == 0xaa
	})

	d.Fill(t, image.Rect(7, 150, 8, 151), 0xff0000)
	if picture, err = s.Screenshot(t.Context()); err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(picture.Data))
	if err != nil {
		t.Fatal(err)
	}
	for p, want := range map[image.Point]color.RGBA{{7, 150}: {0xff, 0, 0, 0xff}, {0, 0}: {0, 0, 0xaa, 0xff}} {
		if got := color.RGBAModel.Convert(decoded.At(p.X, p.Y)); got != want {
			t.Errorf("the pixel at %v is %v, want %v", p, got, want)
		}
	}
}
